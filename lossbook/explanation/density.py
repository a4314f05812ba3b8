"""From a loss back to its assumption: exp(−loss), if that can be normalised."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from lossbook.contract import DOUBLE, Array, Loss, as_numbers
from lossbook.contract.inputs import UNBOUNDED
from lossbook.contract.links import sigmoid
from lossbook.explanation.evidence import TOLERANCE, draw_scales, spread
from lossbook.explanation.probe import Kind, Probe
from lossbook.explanation.shape import Growth, Tail, tails_of

_MOST_COUNTS = 2000
_OUTPUTS_TRIED = 24
_EDGE, _PACE = 16, 4  # Shares are followed to logits of ±16, amounts to logs of ±64.
_NEAREST = 1e-12
NEGLIGIBLE = 1e-6  # As a share of the whole area.
_CELLS, _MOST_ROUNDS = 1600, 16
# A cell has eight steps, and a point beyond each end to show a peak at its edge.
_POINTS = np.arange(-1, 10) / 8
_SIMPSON = np.array([1, 4, 2, 4, 2, 4, 2, 4, 1]) / 24
_COARSER = np.array([1, 0, 4, 0, 2, 0, 4, 0, 1]) / 12


class Obstacle(Enum):
    """Why a loss is no negative log-likelihood."""

    INFINITE = "the area under exp(-loss) is infinite"
    OVERFLOW = "floating point overflows before exp(-loss) dies away"
    CHANGING = "the total of exp(-loss) changes with the model's output"


@dataclass(frozen=True)
class Density:
    """exp(−loss), divided by its total over the values that y can take."""

    support: Kind
    with_zero: bool  # Whether amounts have a lump of probability at 0, as Tweedie's do.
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
        possible = {
            Kind.POSITIVE: (y > 0) | ((y == 0) & self.with_zero),
            Kind.COUNT: (y >= 0) & (y == np.floor(y)),
            Kind.SHARE: (y > 0) & (y < 1),
        }.get(self.support, np.isfinite(y))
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
    if isinstance(noise, Obstacle):
        raise ValueError(f"As written, this loss has no noise model: {noise.value}.")
    return noise


def noise_of(probe: Probe, tails: list[Tail]) -> Density | Obstacle:
    """Claim: exp(−loss) has a finite total over y, the same at every output."""
    if probe.kind is Kind.RESIDUAL:
        return _residual_noise(probe, tails)
    # Over a few classes, any small enough loss has a nearly constant total.
    size = min(probe.unit, 1) if probe.kind is Kind.CLASS else 1
    for support, with_zero, totals in _log_totals(probe):
        slack = TOLERANCE * size + probe.doubt(totals).min(initial=np.inf)
        if totals.size > 2 and np.isfinite(totals).all() and spread(totals) < slack:
            return Density(support, with_zero, probe, float(np.median(totals)))
    endless = totals.size and (totals == np.inf).all()
    return Obstacle.INFINITE if endless else Obstacle.CHANGING


def _residual_noise(probe: Probe, tails: list[Tail]) -> Density | Obstacle:
    """Moving the output only slides the curve along, so one total is enough."""
    if probe.period:
        turn = np.linspace(0, probe.period, 20_000, endpoint=False)
        total = np.logaddexp.reduce(-probe(turn, 0.0)) + np.log(turn[1])
        return Density(Kind.REAL, False, probe, total)
    (total,) = log_areas(lambda _, r: probe(probe.centre + r, 0.0), 1, probe.precision)
    if np.isinf(total) or {Growth.LEVEL, Growth.FALLING} & {t.growth for t in tails}:
        return Obstacle.INFINITE
    edges = 0.99 * np.array([tail.overflow or np.nan for tail in tails])
    left_out = np.log(edges) - probe.missing(probe.ordinary, edges * [-1, 1])
    if np.isnan(total) or (left_out > total + np.log(NEGLIGIBLE)).any():
        return Obstacle.OVERFLOW
    return Density(Kind.REAL, False, probe, total)


def _log_totals(probe: Probe) -> Iterator[tuple[Kind, bool, Array]]:
    """Each set that y may range over, and its log totals at outputs of many sizes."""
    if probe.kind is Kind.CLASS:
        logits = np.random.default_rng(0).uniform(-1, 1, (200, probe.classes))
        logits *= draw_scales(200, 0.01, 6)[:, None]
        costs = probe.predicting(probe.ordinary[:, None], logits)
        yield Kind.CLASS, False, np.logaddexp.reduce(-costs)
    # No formula says whether it is meant for counts or for amounts.
    if probe.kind in (Kind.COUNT, Kind.POSITIVE):
        means = draw_scales(8, 0.01, _MOST_COUNTS / 2)[:, None]
        costs = np.fmin(probe.predicting(np.arange(_MOST_COUNTS), means), np.inf)
        totals = np.logaddexp.reduce(-costs, axis=1)
        died_away = -costs[:, -1] < totals + np.log(NEGLIGIBLE / _MOST_COUNTS)
        yield Kind.COUNT, False, totals[died_away]
    if probe.kind in (Kind.CLASS, Kind.COUNT):
        return
    guesses = probe.draw_targets(_OUTPUTS_TRIED)
    # Past this size, rounding would swamp noise of an everyday width.
    guesses = guesses[abs(guesses) * probe.precision < TOLERANCE / 10]

    def stretched(row: Array, t: Array) -> Array:
        y = guesses[row] * np.exp(_PACE * t)
        stretch = _PACE * y
        if probe.kind is Kind.SHARE:
            y = sigmoid(t + np.log(guesses[row] / (1 - guesses[row])))
            stretch = y * (1 - y)
        return probe.predicting(y, guesses[row]) - np.log(stretch)

    def cost(row: Array, t: Array) -> Array:
        """The loss along the whole line of t, which stretches amounts and shares."""
        if probe.kind is Kind.REAL:
            return probe.predicting(guesses[row] + t, guesses[row])
        # Floats run out where a U-shaped density still has mass. So past an edge we
        # carry straight on, which is exact for a power of y or of 1 - y.
        edge = t.clip(-_EDGE, _EDGE)
        here, before = stretched(row, edge), stretched(row, edge - np.sign(edge))
        beyond = here + (here - before).round(9) * abs(t - edge)
        return np.where(t == edge, here, beyond)

    totals = log_areas(cost, len(guesses), probe.precision)
    if probe.kind is Kind.POSITIVE:
        lumps = -probe.predicting(0, guesses)
        yield Kind.POSITIVE, lumps.max() > -np.inf, np.logaddexp(totals, lumps)
    yield probe.kind, False, totals


def log_areas(cost: Callable[[Array, Array], Array], curves: int, eps: float) -> Array:
    """The log of the area under exp(−cost(k, t)) over all t, for each curve k.

    Cells widen with their distance from 0. One is split for as long as two rules
    disagree about its area, or it shows a peak that falls between its points. The
    result is NaN if a curve is still dying away where numbers of precision `eps` end.
    """
    reach = 1e15 if eps > DOUBLE else 1e60  # A loss can still square this.
    ladder = np.geomspace(_NEAREST, reach, _CELLS // 2 // curves)
    edges = np.r_[-ladder[::-1], 0, ladder]
    owner = np.repeat(np.arange(curves), len(edges) - 1)
    left, width = np.tile(edges[:-1], curves), np.tile(np.diff(edges), curves)
    settled = np.full(curves, -np.inf)
    for _ in range(_MOST_ROUNDS):
        costs = cost(owner[:, None], left[:, None] + width[:, None] * _POINTS)
        costs = np.where(np.isfinite(costs), costs, np.inf)
        inner = costs[:, 1:-1]
        least = np.nan_to_num(inner.min(axis=1))
        heights, size = np.exp(least[:, None] - inner), np.log(width) - least
        areas = size + np.log(heights @ _SIMPSON)
        errors = size + np.log(abs(heights @ (_SIMPSON - _COARSER)))
        totals = settled.copy()
        np.logaddexp.at(totals, owner, areas)
        before, after = costs[:, :-2] - inner, costs[:, 2:] - inner
        peak = (before > 0) & (after > 0) & (before + after > 1 + abs(inner) / 100)
        split = peak.any(axis=1) | (errors > totals[owner] + np.log(NEGLIGIBLE))
        if not 0 < split.sum() < _CELLS:
            break
        np.logaddexp.at(settled, owner[~split], areas[~split])
        left = (left[split, None] + width[split, None] * _POINTS[1:9]).ravel()
        owner, width = np.repeat(owner[split], 8), np.repeat(width[split] / 8, 8)
    far = reach * np.tile([-1, 1, -NEGLIGIBLE, NEGLIGIBLE], (curves, 1))
    last, earlier = np.hsplit(np.log(abs(far)) - cost(np.c_[:curves], far), 2)
    totals[(last > totals[:, None] + np.log(NEGLIGIBLE)).any(axis=1)] = np.nan
    # The area is infinite unless each further tenfold step adds less than the last.
    totals[((last >= earlier - NEGLIGIBLE) & (last > -np.inf)).any(axis=1)] = np.inf
    return totals
