"""What does a loss on numbers teach a model to predict?

Any distribution with a given mean is a mixture of two-point distributions with that
mean, and the same holds for the other targets here. So two points make a full test.
"""

from functools import partial

import numpy as np

from lossbook.contract import DOUBLE, Array
from lossbook.explanation.evidence import Reading, spread
from lossbook.explanation.lesson import Lesson, Target
from lossbook.explanation.probe import Kind, Probe
from lossbook.explanation.shape import Growth, Shape

_DRAWS, _FEW = 64, 5
_SHARP = 3e4  # A loss whose range is this many doubts can show the smallest step.
_FELT = 2e-4  # Such a loss feels this share of the way between the two points.
_SLIGHT = 2e-5  # An epsilon biases a few draws by more than this, but not most.
# Predictions, as shares of the way between the two points: first those claimed to be
# best, and then their rivals, near and far. A loss may forgive the smallest errors.
_CLAIMED = np.array([0.113, 0.317, 0.507, 0.887, 0.003, 0.9997])
_NEAR = np.add.outer([-0.01, 0.01, -1e-3, 1e-3, -1e-5, 1e-5], _CLAIMED).ravel()
_WAY = np.r_[_CLAIMED, _NEAR, np.linspace(0, 1, 17), -1, -0.1, 1.1, 2]
# A target is the x at which these pulls balance.
_PULLS = {
    Target.MEAN: lambda y, x: x - y,
    Target.QUANTILE: lambda y, x: np.sign(x - y),
    Target.EXPECTILE: lambda y, x: x - y,
    Target.MEAN_OF_LOG: lambda y, x: np.log(x) - np.log(y),
    Target.MEAN_OF_LOG1P: lambda y, x: np.log1p(x) - np.log1p(y),
    Target.MEDIAN_OVER_Y: lambda y, x: np.sign(x - y) / np.where(y > 0, y, np.nan),
    Target.CIRCULAR_MEAN: lambda y, x: np.sin(x - y),
}


def lesson_on_numbers(probe: Probe, shape: Shape) -> Lesson:
    """Claim: no rival prediction beats this target. The first to survive is given."""
    growths = {tail.growth for tail in shape.tails}
    if growths & {Growth.FALLING, Growth.WALL}:
        return Lesson(Target.UNNAMED if Growth.WALL in growths else Target.NOTHING)
    y, at, loss = _trials(probe)
    claimed, scale = at[:, : len(_CLAIMED)], 1.0
    change = loss[:, :, None] - loss[:, :, : len(_CLAIMED), None]
    # Where a loss cannot tell two predictions apart, neither is the one best.
    felt, faint = abs(change.values).max(axis=0), spread(loss.values).max(0) / _SHARP
    apart = abs(_WAY - _CLAIMED[:, None]) > _FELT
    tied = ((felt == 0) & apart & (at[:, None] != claimed[..., None])).any(axis=2)
    tied &= (faint > loss.doubt.max(axis=(0, 2)))[:, None]
    # But once a slope is seen to fade away, as that of exp does, ties are rounding.
    fading = tied & ((felt > 0) & (felt < faint[:, None, None])).any(axis=2)
    flat = tied.any(axis=1) & (fading.any(axis=1).cumsum() == 0)
    # On residuals along a line, each of these targets has only convex losses.
    possible = shape.convex or probe.period or probe.kind is not Kind.RESIDUAL
    for target in [Target.CIRCULAR_MEAN] if probe.period else list(_PULLS)[:-1]:
        tilted = shape.dearer and target in (Target.QUANTILE, Target.EXPECTILE)
        level = _level(target, y, at, loss) if tilted else 0.5
        # The odds of the two points at which each claimed best is this target.
        odds = abs(_PULLS[target](y, claimed))[::-1] * [[[level]], [[1 - level]]]
        weights = (odds / odds.sum(axis=0))[..., None]
        signs = change.average(weights).sign * apart
        slightly = (change.average(weights, _SLIGHT).sign < 0).any(axis=(1, 2))
        refuted = (signs < 0).any(axis=(1, 2)) | flat | (slightly.mean() > 0.5)
        if possible and not refuted.any() and (signs > 0).any(axis=(1, 2)).sum() > _FEW:
            halfway = target is Target.QUANTILE and level == 0.5
            return Lesson(Target.MEDIAN if halfway else target, level)
        if target is Target.MEAN and probe.kind is Kind.RESIDUAL:
            scale = max(np.ptp(y[:, refuted.argmax()]), 1)
    return Lesson(Target.UNNAMED, scale=scale)


def _trials(probe: Probe) -> tuple[Array, Array, Reading]:
    """Pairs of y in rising order of size, predictions for each, and their losses."""
    one = probe.draw_sizes(_DRAWS)
    shares = np.random.default_rng(0).uniform(0.05, 0.5, _DRAWS)
    shares[::7] *= probe.kind is Kind.SHARE  # Zero is often a special case.
    shares[::3] *= -1 if probe.kind is Kind.REAL else 1
    other = np.floor(one * shares) if probe.kind is Kind.COUNT else one * shares
    y = np.sort([one, other], axis=0)[..., None]
    at = (1 - _WAY) * y[0] + _WAY * y[1]
    at[:, -1] *= probe.kind is not Kind.REAL  # Try predicting zero as well.
    if probe.positive:
        inside = (at > 0) & ((at < 1) | (probe.kind is not Kind.SHARE))
        at = np.where(inside, at, y.mean(axis=0))
    radians = 2 * np.pi / probe.period if probe.period else 1
    loss = probe.read(partial(probe.predicting, y), at[None])
    # Large terms that cancel can leave the same error at all nearby points.
    hidden = 4 * DOUBLE * probe.unit * abs(y).max(axis=0)
    return radians * y, radians * at, Reading(loss.values, loss.doubt + hidden)


def _level(target: Target, y: Array, at: Array, loss: Reading) -> float:
    """How the two sides are weighted, as measured on the largest clear draws."""
    rise = loss[..., 3] - loss[..., 0]
    low, high = rise.values / _PULLS[target](y[..., 0], at[:, [0, 3]].mean(axis=1))
    levels = (high / (low + high))[(rise.sign[0] > 0) & (rise.sign[1] < 0)]
    return float(f"{np.median(levels[-_FEW:]):.6g}") if levels.size else 0.5
