"""What does a loss punish? Its growth, symmetry, pull and convexity."""

from dataclasses import dataclass

import numpy as np

from lossbook.contract import Array
from lossbook.explanation.evidence import TOLERANCE, Reading, common_ratio, draw_scales
from lossbook.explanation.growth import Tail, tails_of
from lossbook.explanation.probe import Kind, Probe

_LINES = 40
_NEARLY_ONE = 1 - 1e-4  # Nearer than this, float32 keeps few digits of 1 - q.
_ENOUGH_STEPS = 2e5  # A line spans this many of the smallest steps that y can take.
_STILL_GROWING = 1.2


@dataclass(frozen=True)
class Shape:
    """The answer to the first question."""

    tails: list[Tail]
    convex: bool
    bounded: bool
    dearer: set[int]  # Which cost more: too low (0) or too high (1), or which class.
    ratio: float | None  # What 1 costs over what 0 costs, if that is constant.


def shape_of(probe: Probe) -> Shape:
    tails = tails_of(probe)
    bounded = _is_bounded(probe, tails)
    return Shape(tails, _is_convex(probe), bounded, *_asymmetry(probe))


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

    def line(step: Array, stretch: float = 1) -> Array:
        if probe.multiclass:
            return probe(y, stretch * (start + step[..., None] * towards))
        return probe(y * nonzero, probe.off_by(y, stretch * step))

    x = steps if probe.multiclass else probe.off_by(y, steps)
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
