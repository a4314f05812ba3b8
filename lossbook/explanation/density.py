"""From a loss back to its assumption: exp(−loss), if that can be normalised."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lossbook.contract import DOUBLE, Array, Loss, as_numbers
from lossbook.contract.inputs import UNBOUNDED
from lossbook.contract.links import sigmoid
from lossbook.explanation.bench import TOLERANCE, Kind
from lossbook.explanation.probe import Probe
from lossbook.explanation.shape import Tail, tails_of

_MOST_COUNTS, _MOST_POINTS = 2000, 50_000
_NEGLIGIBLE = 1e-6  # As a share of the whole area.
_NEAREST, _ROUNDS = 1e-12, 10
_UNKNOWN = np.full(1, np.nan)


@dataclass(frozen=True)
class Density:
    """exp(−loss), divided by its total over the values that y can take."""

    support: Kind
    with_zero: bool  # Whether y can be 0: a count can, and so can Tweedie's amounts.
    probe: Probe = field(repr=False)
    log_total: float = field(repr=False)

    @np.errstate(all="ignore")
    def __call__(self, y: ArrayLike, at: ArrayLike = 0.0) -> Array:
        loss = self.probe.loss
        if self.support is Kind.CLASS:
            y, at = loss.output.check(y, at)
            soft = self.probe.multiclass and y.shape == at.shape
            return np.exp(-(loss if soft else self.probe)(y, at) - self.log_total)
        y = as_numbers("y", y, UNBOUNDED)
        possible = self.support.holds(y) | ((y == 0) & self.with_zero)
        possible &= (y == np.floor(y)) | (self.support is not Kind.COUNT)
        y = np.where(possible, y, self.probe.ordinary[0])
        costs = np.fmin(self.probe(y, loss.output.check_values(at)), np.inf)
        return np.where(possible, np.exp(-costs - self.log_total), 0)[()]


@np.errstate(all="ignore")
def implied_noise(loss: Loss) -> Callable[..., Array]:
    """The distribution of which `loss` is the negative log-likelihood.

    It is exp(−loss) divided by its total over y. That is a likelihood only if the total
    is finite, and the same whatever the model outputs.

    Returns:
        A function ``density(y, at=0)`` that gives the density of y when the model
        outputs ``at``, or its probability if y is a count or a class. So ``density(r)``
        is the density of a residual r. A loss that repeats is normalised over one
        period. Where amounts have a lump at 0, ``density(0, at)`` is its probability.

    Raises:
        ValueError: If there is no such distribution. The message says why.

    Examples:
        >>> from lossbook.losses import absolute
        >>> implied_noise(absolute)([0, 1]).round(3)
        array([0.5  , 0.184])
    """
    probe = Probe(loss)
    noise = noise_of(probe, tails_of(probe))
    if isinstance(noise, str):
        raise ValueError(f"As written, this loss has no noise model: {noise}.")
    return noise


def noise_of(probe: Probe, tails: list[Tail]) -> Density | str:
    """Claim: exp(−loss) has one finite total at every output. Or else, why not."""
    if probe.kind is Kind.RESIDUAL and any(tail.cut_short for tail in tails):
        return "floating point overflows before exp(-loss) dies away"
    # Over a few classes, any small enough loss has a nearly constant total.
    size = min(probe.unit, 1) if probe.kind is Kind.CLASS else 1
    for support, with_zero, totals in _log_totals(probe):
        if np.ptp(totals) < TOLERANCE * size + probe.doubt(totals).min():
            return Density(support, with_zero, probe, np.median(totals))
    if np.inf in totals and not np.isfinite(totals).any():
        return "the area under exp(-loss) is infinite"
    if np.isnan(totals).all():
        return "exp(-loss) dies away too slowly to be totalled"
    return "the total of exp(-loss) changes with the model's output"


def _log_totals(probe: Probe) -> Iterator[tuple[Kind, bool, Array]]:
    """Each set that y may range over, and its log totals at outputs of many sizes."""
    if probe.period:
        turn = np.linspace(0, probe.period, 20_000, endpoint=False)
        yield Kind.REAL, False, np.logaddexp.reduce(np.log(turn[1]) - probe(turn, 0.0))
    if probe.kind is Kind.CLASS:
        logits = np.random.default_rng(0).uniform(-1, 1, (200, probe.classes))
        logits *= np.geomspace(0.05, 6, 200)[:, None]
        costs = probe.predicting(probe.ordinary[:, None], logits)
        yield Kind.CLASS, False, np.logaddexp.reduce(-costs)
    # No formula says whether it is meant for counts or for amounts.
    if probe.kind in (Kind.COUNT, Kind.POSITIVE):
        means = np.geomspace(0.01, _MOST_COUNTS / 2, 12)
        costs = np.fmin(probe.predicting(np.c_[:_MOST_COUNTS], means), np.inf)
        totals = np.logaddexp.reduce(-costs)
        died_away = -costs[-1] < totals + np.log(_NEGLIGIBLE / _MOST_COUNTS)
        yield Kind.COUNT, True, totals[died_away] if died_away.sum() > 2 else _UNKNOWN
    if probe.kind in (Kind.CLASS, Kind.COUNT):
        return
    guesses = np.unique(probe.targets(12))
    # Past this size, rounding would swamp noise of an everyday width.
    guesses = guesses[abs(guesses) * probe.precision < TOLERANCE / 10]
    totals = np.array([_log_area(probe, guess) for guess in guesses])
    if probe.kind is Kind.POSITIVE:
        lumps = -probe.predicting(0, guesses)
        yield Kind.POSITIVE, lumps.max() > -np.inf, np.logaddexp(totals, lumps)
    yield probe.kind, False, totals


def _log_area(probe: Probe, guess: Array) -> float:
    """The log of the area under exp(−loss) over y, at `guess`, or NaN if in doubt."""

    def log_height(t: Array) -> Array:
        """Along an axis t that is stretched so that a power of y falls straight."""
        y = guess + probe.centre + _NEAREST * np.sinh(t)
        stretch = _NEAREST * np.cosh(t)
        if probe.kind is Kind.POSITIVE:
            y = stretch = guess * np.exp(t)
        if probe.kind is Kind.SHARE:
            y = sigmoid(t + np.log(guess / (1 - guess)))
            stretch = y * (1 - y)
        return np.fmax(np.log(stretch) - probe.predicting(y, guess), -np.inf)

    reach = 16 if probe.kind is Kind.SHARE else 70  # A float32 can still square that.
    reach = 160 if probe.kind is Kind.RESIDUAL and probe.precision == DOUBLE else reach
    # Beyond each end we carry straight on, since a heavy tail still has mass there.
    last, before, earlier = log_height(np.outer([1, 0.95, 0.9], [-reach, reach]))
    fall, bend = (before - last) / (0.05 * reach), (earlier - before) / (before - last)
    beyond = (last - np.log(np.fmax(fall.round(9), 0)))[last > -np.inf]
    guessed = beyond + np.log(abs(bend - 1))[last > -np.inf]  # If it is not straight.
    t = np.linspace(-reach, reach, 64 * reach + 1)
    for _ in range(_ROUNDS):
        logs = np.nan_to_num(log_height(t), posinf=-np.inf, neginf=-np.inf)
        heights = np.exp(logs - logs.max())
        area = np.trapezoid(heights, t)
        # Split the cells that are steep, or beside a peak that may be far higher.
        split = abs(np.diff(heights)) * np.diff(t) > _NEGLIGIBLE * area
        peak = (logs > np.roll(logs, 1)) & (logs > np.roll(logs, -1))
        split |= peak[1:] | peak[:-1]
        if len(t) > _MOST_POINTS or np.inf in beyond:
            break
        t = np.union1d(t, np.linspace(t[:-1][split], t[1:][split], 9))
    total = np.logaddexp.reduce([logs.max() + np.log(area), *beyond])
    return np.nan if (guessed > total + np.log(TOLERANCE / 10)).any() else total
