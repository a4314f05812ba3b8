"""How does a loss grow, far from the truth?"""

from dataclasses import dataclass, replace
from enum import Enum
from functools import partial

import numpy as np

from lossbook.calculus import Curve
from lossbook.contract import DOUBLE, Array
from lossbook.explanation.evidence import TOLERANCE, Reading, spread
from lossbook.explanation.probe import LADDER, Kind, Probe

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
