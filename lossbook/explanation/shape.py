"""What does a loss punish? Its convexity, pull and symmetry, and how it grows."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import partial

import numpy as np

from lossbook.calculus import Curve
from lossbook.contract import DOUBLE, Array
from lossbook.explanation.evidence import (
    TOLERANCE,
    Reading,
    common_ratio,
    draw_scales,
    spread,
)
from lossbook.explanation.probe import LADDER, Kind, Probe

_LINES = 40
_NEARLY_ONE = 1 - 1e-4  # Nearer than this, float32 keeps few digits of 1 - q.
_ENOUGH_STEPS = 2e5  # A line spans this many of the smallest steps that y can take.
_STILL_GROWING = 1.2
_CLEAR = 30  # A step must be this many times its doubt before its size is used.
_SAME_POWER = 0.05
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


class Shape:
    """The answer to the first question."""

    def __init__(self, probe: Probe) -> None:
        self.tails = tails_of(probe)
        self.convex = _is_convex(probe)
        self.bounded = _is_bounded(probe, self.tails)
        # Which cost more: too low (0) or too high (1), or which class. And what 1 costs
        # over what 0 costs, if that is constant.
        self.dearer, self.ratio = _asymmetry(probe)


def _is_convex(probe: Probe) -> bool:
    """Claim: along any line, no point lies above the chord between its neighbours."""
    rng = np.random.default_rng(0)
    y = rng.permutation(probe.draw_targets(_LINES))[:, None]
    far = 300 if probe.direct else 1e5  # A logit is often clipped in the hundreds.
    lengths = (1e-7, 1e9) if probe.kind is Kind.RESIDUAL else (0.1, far)
    steps = np.outer(draw_scales(_LINES, *lengths), np.linspace(-1, 1, 97))
    if probe.kind is Kind.REAL:  # Errors both of the size of y, and of everyday size.
        shares = np.resize([1, _ENOUGH_STEPS * probe.precision], y.shape)
        steps *= np.fmax(abs(y) * shares, 0.1)
    # Zero is often a special case.
    nonzero = (rng.random(y.shape) > 0.2) | (probe.kind in (Kind.CLASS, Kind.SHARE))
    start, towards = rng.uniform(-1, 1, (2, _LINES, 1, probe.classes))
    start += steps[:, -1:, None] * np.resize([0, -1, 0, 1], (_LINES, 1, 1))  # A shift.

    # A loss for amounts that is finite at a prediction of 0 may be given less than 0.
    is_amount = probe.direct and probe.kind in (Kind.POSITIVE, Kind.COUNT)
    crosses_zero = is_amount and np.isfinite(probe(probe.ordinary, 0.0)).all()

    def output(step: Array) -> Array:
        return y * (1 + step) if crosses_zero else probe.off_by(y, step)

    def line(step: Array, stretch: float = 1) -> Array:
        if probe.multiclass:
            return probe(y, stretch * (start + step[..., None] * towards))
        return probe(y * nonzero, output(stretch * step))

    x = steps if probe.multiclass else output(steps)
    # A formula loses digits before it overflows, so stay well clear.
    further = line(steps, stretch=2.5)
    trusted = np.isfinite(further)
    before, after = trusted.cumsum(axis=1), trusted.sum(axis=1, keepdims=True)
    if ((further == np.inf) & (before > 0) & (before < after)).any():
        return False  # It is infinite between two finite stretches.
    if probe.direct and probe.kind in (Kind.CLASS, Kind.SHARE):
        trusted &= x < _NEARLY_ONE
    loss = probe.read(lambda step: np.where(trusted, line(step), np.nan), steps)
    for gap in 1, 8:
        middle = np.arange(gap, x.shape[1] - gap)
        ends = np.array([middle - gap, middle + gap])
        reach = abs(x.T[ends] - x.T[middle])
        along = Reading(loss.values.T, loss.doubt.T)
        chord = (along[ends] - along[middle]).average(reach[::-1] / reach.sum(axis=0))
        if (chord.sign < 0).any():
            return False
    return True


def _is_bounded(probe: Probe, tails: list[Tail]) -> bool:
    """Claim: the slope at one prediction stops growing, as y goes to each extreme."""
    if probe.kind in (Kind.RESIDUAL, Kind.CLASS):
        return all(tail.power <= 1 for tail in tails)
    far = 3 * 10.0 ** np.array([0, 1, 2, 4, 6, 8])
    extremes = {Kind.REAL: [far, -far, 1 / far], Kind.SHARE: [1 / far, 1 - 1 / far]}
    for y in extremes.get(probe.kind, [far, 1 / far]):
        low, high = probe.predicting(y, probe.ordinary[0] * np.array([[0.7], [1.3]]))
        pull = abs(high - low)[abs(high - low) > 10 * probe.doubt(low)]
        if len(pull) > 1 and pull[-1] > _STILL_GROWING * pull[:-1].max():
            return False
    return True


def _asymmetry(probe: Probe) -> tuple[set[int], float | None]:
    """Claim: equal errors cost the same, whichever their side or their class."""
    if probe.kind is Kind.CLASS:
        logits = np.random.default_rng(0).normal(0, 2, (20, probe.classes))
        swapped = np.array([np.roll(logits, k, axis=1) for k in probe.ordinary])
        costs = probe.predicting(probe.ordinary[:, None], swapped)
        loss = Reading(costs, probe.doubt(costs))
    else:
        y, size = probe.draw_targets(_LINES)[:, None], probe.draw_sizes(_LINES)[:, None]
        size = np.minimum(y, 1 - y) if probe.kind is Kind.SHARE else abs(size)
        size = size * 4 if probe.kind is Kind.REAL else size
        size = size if probe.direct else draw_scales(_LINES, 0.1, 20)[:, None]
        both = np.multiply.outer([-1, 1], size * np.linspace(0, 0.95, 12))
        loss = probe.read(lambda error: probe(y, probe.link(y) + error), both)
    rise = loss - loss[..., :1]
    signs = (rise[1:] - rise[:1]).sign
    dearer = {int(sign > 0) for sign in (-1, 1) if (signs == sign).any()}
    clear = (TOLERANCE * abs(rise.values) > rise.doubt).any(axis=0)
    return dearer, common_ratio((rise.values[1] / rise.values[0])[clear])


def tails_of(probe: Probe) -> list[Tail]:
    """The tails for too low and too high an output, or one for each class."""
    if probe.period:
        return [Tail(Growth.LEVEL)] * 2
    if probe.kind is Kind.CLASS:
        return [_tested(probe, np.full(2, y), 1) for y in probe.ordinary]
    targets = np.r_[probe.ordinary[0], probe.draw_targets(6)[1:4]]
    possible = np.r_[True, np.isfinite(probe.missing(targets[1:], np.zeros(1)))]
    return [_tested(probe, targets[possible], side) for side in (-1, 1)]


def _tested(probe: Probe, targets: Array, side: int) -> Tail:
    """The tail on one ladder of distances, unless another y or ladder refutes it."""

    def curve(k: int, distance: Array) -> Array:
        at = probe.off_by(targets[k], side * distance)
        if probe.multiclass and k:  # A class is also missed by lifting one rival.
            at = -np.roll(at, k, axis=-1)
        return probe(targets[k], at.astype(distance.dtype))

    shifts = np.random.default_rng(0).uniform(1, 1.4, (len(targets), 1))
    ladders = enumerate(shifts * LADDER[60::2])
    tails = [_tail(probe, partial(curve, k), rungs) for k, rungs in ladders]
    # A true wall stops every ladder. One that stops only some is an overflow.
    first, *others = [tail for tail in tails if tail.growth is not Growth.WALL] or tails
    for other in others:
        if other.growth != first.growth or abs(other.power - first.power) > _SAME_POWER:
            return Tail(Growth.UNSTEADY, max(first.power, other.power))
    levels = np.array([tail.level for tail in (first, *others)], float)
    same_y = probe.kind in (Kind.RESIDUAL, Kind.CLASS)
    one_level = same_y and np.allclose(levels, levels[0], TOLERANCE)
    return first if one_level else replace(first, level=None)


def _tail(probe: Probe, curve: Curve, ladder: Array) -> Tail:
    reading = probe.read(curve, ladder[:, None])[:, 0]
    end = int(np.append(np.isfinite(reading.values), False).argmin())
    if end == len(ladder):
        return _far_end(probe, reading)
    edge = _overflow(probe, curve, *ladder[end - 1 : end + 1]) if end > 10 else None
    if edge is None:
        return Tail(Growth.WALL, np.inf)
    worth_saying = abs(reading.values[end - 1]) < probe.unit / TOLERANCE**2
    worth_saying &= not probe.direct or probe.kind in (Kind.RESIDUAL, Kind.REAL)
    # A formula loses digits before it overflows, so stay well clear.
    tail = _far_end(probe, reading[: end - 2])
    return replace(tail, overflow=edge) if worth_saying else tail


def _far_end(probe: Probe, reading: Reading) -> Tail:
    """Classify the last rungs that rounding has spared."""
    steps, last = reading[1:] - reading[:-1], reading[-1]
    size = np.fmax(spread(reading.values), probe.unit)
    if not steps.sign[-3:].any() and last.doubt < TOLERANCE * size:
        return Tail(Growth.LEVEL, level=float(last.values * abs(last.sign)))
    clear = abs(steps.values) > _CLEAR * np.maximum.accumulate(steps.doubt)
    rises = steps.values[: len(clear) - clear[::-1].argmax()][-6:]
    if not clear.any() or len(rises) < 6 or rises[-4:].min() * rises[-4:].max() <= 0:
        # Lurches that grow with the error have ever steeper sides.
        return Tail(Growth.UNSTEADY, np.inf if size > probe.unit / TOLERANCE else 0)
    # The distance d doubles every two steps, so on a curve like dᵖ each step is
    # 2^(p/2) times the one before. That holds whatever constant has been added.
    earlier, power = 2 * np.log2(rises[[-3, -1]] / rises[[-4, -2]])
    if not power > -_SAME_POWER:
        return Tail(Growth.LEVEL)
    if rises[-1] < 0:
        return Tail(Growth.FALLING, round(power, 1))
    if power > max(3, 1.5 * earlier):
        return Tail(Growth.EXPONENTIAL, np.inf)
    # A power that is still drifting is heading for a whole number.
    whole = abs(power - round(power)) < _SAME_POWER / 5 + abs(power - earlier)
    return Tail(Growth.POWER, float(round(power, 0 if whole else 2)))


def _overflow(probe: Probe, curve: Curve, inside: float, out: float) -> float | None:
    """Where floating point ends a curve, or None if its formula means to end it."""
    for _ in range(3):
        grid = np.linspace(inside, out, 100)
        edge = np.isfinite(curve(grid)).argmin()
        inside, out = grid[edge - 1], grid[edge]
    far, near, last = curve(inside * np.array([0.5, 1 - 1e-5, 1]))
    (sooner_in_float32,) = curve(np.full(1, 0.9 * inside, np.float32))
    low, high = _LOG_OF_EXTREME_FLOATS
    signs = (
        probe.kind is not Kind.RESIDUAL and inside > np.log(1 / TOLERANCE),
        probe.precision > DOUBLE,
        abs(last) > _HUGE or (low < last < high and last - far > low / 2),
        far < near == last,  # Underflow has stalled it.
        not np.isfinite(sooner_in_float32),
    )
    return float(inside) if any(signs) else None
