"""What does a loss punish? Its convexity, pull and symmetry, and how it grows."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import partial

import numpy as np

from lossbook.calculus import SAME, Curve
from lossbook.contract import DOUBLE, Array
from lossbook.explanation.bench import TOLERANCE, Kind
from lossbook.explanation.probe import BOTH_WAYS, LADDER, RUNGS, Probe, Reading

_LINES, _FEWEST_STEPS = 9, 10
_STEP = RUNGS // 2  # A tail is read at distances that double every two steps.
_STILL_GROWING = 1.2
_CLEAR = 10  # A step must be this many times its doubt before its size is used.
_SAME_POWER, _SPEEDING_UP = 0.05, 0.5
_HUGE = 1e30
_LOG_OF_EXTREME_FLOATS = 650, 770


class Growth(Enum):
    FALLING = "keeps falling"
    LEVEL = "levels off"
    POWER = "grows {}"  # Power 0 stands for a logarithm.
    EXPONENTIAL = "grows faster than any power of the error"
    WALL = "becomes infinite"
    UNSTEADY = "shows no clear rate of growth"


@dataclass(frozen=True)
class Tail:
    """One far end of a loss."""

    growth: Growth
    power: float = 0  # It is infinite where no power bounds the slope.
    level: float | None = None  # The value at which it stays, if there is one.
    overflow: float | None = None  # Where its formula fails, though the loss is modest.
    cut_short: bool = False  # Whether exp(−loss) has yet to die away there.


class Shape:
    """The answer to the first question."""

    def __init__(self, probe: Probe) -> None:
        self.tails = tails_of(probe)
        self.convex = all(_is_convex(probe, k) for k in range(_LINES + probe.classes))
        self.bounded = _is_bounded(probe, self.tails)
        # Which cost more: too low (0) or too high (1), or which class. And what 1 costs
        # over what 0 costs, if that is constant.
        self.dearer, self.ratio = _asymmetry(probe)


def _is_convex(probe: Probe, k: int) -> bool:
    """Claim: on the k-th line of outputs, the loss never rises above a chord."""
    y, size = probe.targets(_LINES + probe.classes)[k], probe.sizes(_LINES)[k % _LINES]
    start, towards = np.random.default_rng(k).normal(size=(2, probe.classes))
    # A loss for amounts that is finite at a prediction of 0 may be given less than 0.
    takes_any = probe.output == "prediction" and probe.fenced and probe(y, 0.0) < np.inf

    def line(step: Array) -> Array:
        if probe.multiclass:
            return size * (start - 1) + np.outer(step, towards)
        return step if takes_any else probe.off_by(y, step)

    def curve(step: Array) -> Array:
        return probe(y if k else 0, line(step))  # Zero is often a special case.

    x = line(BOTH_WAYS).reshape(len(BOTH_WAYS), -1)[:, 0]
    loss = probe.read(curve, BOTH_WAYS, abs(x) * (1 + abs(y)))
    (finite,) = np.isfinite(loss.values).nonzero()
    if finite.size and np.inf in loss.values[finite[0] : finite[-1]]:
        return False
    # Digits are lost between outputs that are too close, and well before an overflow.
    trusted = abs(np.gradient(x)) > probe.precision**0.5 * abs(x)
    trusted &= np.isfinite(curve(2.5 * BOTH_WAYS))
    x, loss = x[trusted], loss[trusted]
    for gap in 1, RUNGS, RUNGS**2:
        middle = np.arange(gap, len(x) - gap)
        ends = np.array([middle - gap, middle + gap])
        weights = abs(x[ends] - x[middle])[::-1]
        if -1 in (loss[ends] - loss[middle]).average(weights).sign:
            return False
    return True


def _is_bounded(probe: Probe, tails: list[Tail]) -> bool:
    """Claim: the slope at one prediction stops growing, as y goes to each extreme."""
    if probe.kind in (Kind.RESIDUAL, Kind.CLASS):
        return all(tail.power <= 1 for tail in tails)
    far = 3 * 10.0 ** np.array([0, 1, 2, 4, 6, 8])
    for y in far, -far, 1 / far, 1 - 1 / far:
        low, high = probe.predicting(y, probe.ordinary[0] * np.c_[[0.7, 1.3]])
        pull = abs(high - low)
        pull = pull[probe.kind.holds(y) & (pull > 10 * probe.doubt(low))]
        if len(pull) > 1 and pull[-1] > _STILL_GROWING * pull[:-1].max():
            return False
    return True


def _asymmetry(probe: Probe) -> tuple[set[int], float | None]:
    """Claim: equal errors cost the same, whichever their side or their class."""
    if probe.kind is Kind.CLASS:
        logits = np.random.default_rng(0).normal(0, 2, (20, probe.classes))
        y = probe.ordinary[:, None]
        at = probe.link(np.array([np.roll(logits, k, axis=1) for k in probe.ordinary]))
    else:
        y, sizes = probe.targets(40)[:, None], probe.sizes(40) if probe.direct else 5
        errors = np.outer(np.abs(sizes), np.linspace(0, 3.9, 40))
        at = np.array([probe.link(y) - errors, probe.link(y) + errors])
        at[probe.fenced & ~probe.kind.holds(at)] = np.nan
    loss = probe.read(partial(probe, y), at)
    rise = loss - loss[..., :1]
    roughly = Reading(rise.values, rise.doubt + SAME * abs(rise.values))
    signs = (roughly[1:] - roughly[:1]).sign
    dearer = {int(sign > 0) for sign in (-1, 1) if sign in signs}
    clear = TOLERANCE * abs(rise.values).max(axis=0) > rise.doubt.max(axis=0)
    low, high = np.log(rise.values[:2, clear])  # A gain has no ratio to a cost.
    is_constant = low.size and np.ptp(high - low) < 2 * TOLERANCE
    return dearer, np.exp(np.median(high - low)) if is_constant else None


def tails_of(probe: Probe) -> list[Tail]:
    """The tails for too low and too high an output, or one for each class."""
    if probe.period:
        return [Tail(Growth.LEVEL)] * 2
    if probe.kind is Kind.CLASS:
        return [_agreed(probe, np.full(2, y), 1) for y in probe.ordinary]
    return [_agreed(probe, np.resize(probe.ordinary, 3), side) for side in (-1, 1)]


def _agreed(probe: Probe, targets: Array, side: int) -> Tail:
    """The tail on one ladder of distances, unless another y or ladder refutes it."""
    first, *others = (_tail(probe, y, side, k) for k, y in enumerate(targets))
    for other in others:
        if other.growth != first.growth or abs(other.power - first.power) > _SAME_POWER:
            return Tail(Growth.UNSTEADY, max(first.power, other.power))
        if other.level != first.level:
            first = replace(first, level=None)
    return first


def _tail(probe: Probe, y: Array, side: int, k: int) -> Tail:
    """The tail on the k-th ladder, each of which starts a little further out."""

    def curve(distance: Array) -> Array:
        at = probe.off_by(y, side * distance).astype(distance.dtype)
        # A class is also missed by lifting one rival.
        return probe(y, -np.roll(at, 1, axis=-1) if probe.multiclass and k else at)

    loss = probe.read(curve, LADDER)
    end = np.append(np.isfinite(loss.values), False).argmin()
    rungs = loss[5 * k : end - _STEP : _STEP]  # Digits fail before the end.
    if end == len(LADDER):
        return _far_end(probe, rungs)
    between = np.linspace(LADDER[end - 1], LADDER[end], 500)
    edge = between[np.isfinite(curve(between)).argmin() - 1]
    if end < _FEWEST_STEPS * _STEP or not _overflows(probe, curve, edge):
        return Tail(Growth.WALL, np.inf)
    rise, tail = loss.values[end - 1] - loss.values[0], _far_end(probe, rungs)
    if probe.fenced or abs(rise) > probe.unit / TOLERANCE**2:
        return tail
    return replace(tail, overflow=edge, cut_short=rise < np.log(edge / TOLERANCE**2))


def _far_end(probe: Probe, reading: Reading) -> Tail:
    """Classify the last rungs that rounding has spared."""
    steps, last = reading[1:] - reading[:-1], reading[-1]
    size = max(np.ptp(reading.values), probe.unit)
    if not steps.sign[-3:].any() and steps.doubt[-3:].max() < TOLERANCE * size:
        return Tail(Growth.LEVEL, level=float(f"{last.values * abs(last.sign):.3g}"))
    clear = abs(steps.values) > _CLEAR * steps.doubt
    rises = np.trim_zeros(steps.values * clear)[-4:]
    if len(rises) < 4 or rises.min() * rises.max() <= 0:
        # Lurches that grow with the error have ever steeper sides.
        return Tail(Growth.UNSTEADY, np.inf if size > probe.unit / TOLERANCE else 0)
    # The distance d doubles every two steps, so on a curve like dᵖ each step is
    # 2^(p/2) times the one before. That holds whatever constant has been added.
    earlier, _, power = 2 * np.log2(rises[1:] / rises[:-1])
    if not power > -_SAME_POWER:
        return Tail(Growth.LEVEL)
    if rises[-1] < 0:
        return Tail(Growth.FALLING, round(power, 1))
    if power > max(earlier, 1) + _SPEEDING_UP:
        return Tail(Growth.EXPONENTIAL, np.inf)
    # A power that is still drifting is heading for a whole number.
    whole = abs(power - round(power)) < _SAME_POWER / 5 + abs(power - earlier)
    return Tail(Growth.POWER, float(round(power, 0 if whole else 2)))


def _overflows(probe: Probe, curve: Curve, edge: float) -> bool:
    """Whether floating point ends a curve, or else its formula means to."""
    far, near, last = curve(edge * np.array([0.5, 1 - 1e-5, 1]))
    low, high = _LOG_OF_EXTREME_FLOATS
    signs = (
        probe.kind is not Kind.RESIDUAL and edge > np.log(1 / TOLERANCE),
        probe.precision > DOUBLE,
        abs(last) > _HUGE or (low < last < high and last - far > low / 2),
        far < last and not near < last,  # Underflow has stalled it.
        not np.isfinite(curve(np.full(1, 0.9 * edge, "float32"))),
    )
    return any(signs)
