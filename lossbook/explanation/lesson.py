"""What does a loss teach a model to predict, from numbers or from classes?"""

from dataclasses import dataclass
from enum import Enum
from functools import partial

import numpy as np

from lossbook.contract import Array
from lossbook.contract.links import softmax
from lossbook.explanation.bench import TOLERANCE, Kind
from lossbook.explanation.probe import Probe, Reading, lowest
from lossbook.explanation.shape import Growth, Shape

_BELOW = "of y: the value that has {share}% of the distribution below it."


class Target(Enum):
    MEAN = "The mean of y."
    MEDIAN = "The median " + _BELOW
    QUANTILE = "The {number} quantile " + _BELOW
    EXPECTILE = "The {number} expectile of y: a mean that favours one side."
    MEAN_OF_LOG = "The mean of log y, turned back by exp: the geometric mean."
    MEAN_OF_LOG1P = "The mean of log(1 + y), turned back into a value of y."
    MEDIAN_OVER_Y = "The median weighted by 1/y, which favours small values."
    CIRCULAR_MEAN = "The circular mean: the direction of the average unit vector of y."
    UNNAMED = "Neither the mean nor any one quantile of y."
    PROBABILITY = "The true probability of each class."
    RESCALED = (
        "The true probability, once rescaled: multiply the {output} by {number} to get "
        "the true log-odds."
    )
    CLASS = "Only the likeliest class, not its probability."
    SIGN = "The likelier class, through the sign of the score."
    DISTORTED = "Not the true probability."
    WRONG_CLASS = (
        "Not always the likelier class. When class 1 has probability {number}, a "
        "score of zero, or one that picks the less likely class, is as good as any."
    )
    NOTHING = (
        "For some or all distributions of y there is no best output: the expected loss "
        "falls without end."
    )


@dataclass(frozen=True)
class Lesson:
    target: Target
    # A quantile's or expectile's level, a factor, or a truth that shows a fault.
    number: float = 0.5
    forecasts: tuple[Array, Array] | None = None  # Truths, and the best for each.
    scale: float = 1  # The size of error at which a loss stops teaching the mean.


_DRAWS, _FEW = 96, 5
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
    """Claim: no rival prediction beats this target. The first to survive is given.

    Any distribution with a given mean is a mixture of two-point distributions with that
    mean, and the same holds for the other targets here. So two points make a full test.
    """
    growths = {tail.growth for tail in shape.tails}
    if growths & {Growth.FALLING, Growth.WALL}:
        return Lesson(Target.UNNAMED if Growth.WALL in growths else Target.NOTHING)
    y, at, loss = _trials(probe)
    claimed, scale = at[:, : len(_CLAIMED)], 1.0
    change = loss[:, :, None] - loss[:, :, : len(_CLAIMED), None]
    apart = abs(_WAY - _CLAIMED[:, None]) > _FELT
    # Where a loss goes flat, no prediction is the one best. But if its slope fades away
    # first, as that of exp does, the tie is only rounding.
    felt = abs(change.values).max(axis=0)
    faint = np.fmax.reduce(felt, axis=2, keepdims=True) / _SHARP
    tied = ((felt == 0) & apart & (faint > loss.doubt.max(axis=0)[:, None])).any(axis=2)
    fading = tied & ((felt > 0) & (felt < faint)).any(axis=2)
    flat = tied.any(axis=1) & (fading.any(axis=1).cumsum() == 0)
    for target in [Target.CIRCULAR_MEAN] if probe.period else list(_PULLS)[:-1]:
        tilted = shape.dearer and target in (Target.QUANTILE, Target.EXPECTILE)
        level = _level(target, y, at, loss) if tilted else 0.5
        # The odds of the two points at which each claimed best is this target.
        odds = abs(_PULLS[target](y, claimed))[::-1] * [[[level]], [[1 - level]]]
        weights = (odds / odds.sum(axis=0))[..., None]
        signs = change.average(weights).sign * apart
        slightly = (change.average(weights, _SLIGHT).sign < 0).any(axis=(1, 2))
        refuted = (signs < 0).any(axis=(1, 2)) | flat | (slightly.mean() > 0.5)
        if not refuted.any() and (signs > 0).any(axis=(1, 2)).sum() > _FEW:
            halfway = target is Target.QUANTILE and level == 0.5
            return Lesson(Target.MEDIAN if halfway else target, level)
        if target is Target.MEAN and probe.kind is Kind.RESIDUAL:
            scale = max(np.ptp(y[:, refuted.argmax()]), 1)
    return Lesson(Target.UNNAMED, scale=scale)


def _trials(probe: Probe) -> tuple[Array, Array, Reading]:
    """Pairs of y in rising order of size, predictions for each, and their losses."""
    one = np.fmod(probe.sizes(_DRAWS), probe.period / 2.5 or np.inf)  # Not half a turn.
    shares = np.random.default_rng(0).uniform(0.05, 0.5, _DRAWS)
    shares[::7] *= probe.kind is Kind.SHARE  # Zero is often a special case.
    shares[::3] *= -1 if probe.kind is Kind.REAL else 1
    other = np.floor(one * shares) if probe.kind is Kind.COUNT else one * shares
    y = np.sort([one, other], axis=0)[..., None]
    at = (1 - _WAY) * y[0] + _WAY * y[1]
    at[:, -1] *= probe.kind is not Kind.REAL  # Try predicting zero as well.
    at = np.where(probe.kind.holds(at), at, y.mean(axis=0))
    radians = 2 * np.pi / probe.period if probe.period else 1
    loss = probe.read(partial(probe.predicting, y), at, abs(y).max(axis=0))
    return radians * y, radians * at, loss


def _level(target: Target, y: Array, at: Array, loss: Reading) -> float:
    """How the two sides are weighted, to judge by the slope of the loss on each."""
    rises = loss.values[..., 3] - loss.values[..., 0]
    low, high = rises / _PULLS[target](y[..., 0], at[:, [0, 3]].mean(axis=1))
    levels = (high / (low + high))[(low > 0) & (high > 0)]
    return float(f"{np.median(levels):.6g}") if levels.size else 0.5


# True probabilities of class 1.
SWEEP = np.sort(np.r_[0.001, 0.01, 0.499, 0.501, 0.99, 0.999, np.arange(1, 20) / 20])
_USUAL, _PLAINLY_OFF = 0.1, 0.01  # A usual truth is the best example, if it shows much.
_CLEAR_LEAD = 0.04  # By this much, the likeliest class deserves to win outright.


def lesson_on_classes(probe: Probe) -> Lesson:
    """Choose true probabilities, and search for the logits of least expected loss."""
    count, rng = probe.classes, np.random.default_rng(0)
    nearly_sure = 0.999 * np.eye(count) + 0.001 / count
    mixed = softmax(rng.uniform(-2.5, 2.5, (200 // count**2 + 4, count)))
    rest = (1 - SWEEP) / (count - 1)  # The other classes are equally likely.
    swept = np.where(probe.ordinary == 1, SWEEP[:, None], rest[:, None])
    truth = np.vstack([swept, mixed, nearly_sure])
    honest = np.log(truth)

    def risk(logits: Array) -> Array:
        """The expected loss under each truth, for each of its candidate logits."""
        costs = probe.predicting(probe.ordinary, logits[..., None, :])
        return np.fmin((costs @ truth[..., None])[..., 0], np.inf)

    on_axes = np.multiply.outer(np.r_[0, np.geomspace(1e-4, 30, 60)], np.eye(count))
    guesses = np.vstack([*on_axes, honest, rng.normal(0, 2, (200, count))])
    best = lowest(risk, guesses)
    least = risk(best[:, None])
    slack = probe.doubt(least) + TOLERANCE**3 * probe.unit

    def is_the_one_best(logits: Array) -> bool:
        """Claim: the search found nothing better than these, and a nudge is felt."""
        cost = risk(logits[:, None])
        nudged = risk(logits[:, None] + (probe.ordinary == 1) * logits.std() / 4)
        return ((cost <= least + slack) & (nudged != cost)).all()

    score, sweep = probe.output == "score", slice(len(SWEEP))
    told = SWEEP.copy(), probe.link(best)[sweep] if score else softmax(best)[sweep, 1]
    if -np.inf in least or (risk(2 * best[:, None]) < least - slack).any():
        return Lesson(Target.NOTHING, forecasts=told)
    if not score and is_the_one_best(honest):
        return Lesson(Target.PROBABILITY, forecasts=(SWEEP.copy(), SWEEP.copy()))
    factor = np.nanmedian(np.diff(honest[:, :2]) / np.diff(best[:, :2]))
    if factor > 0 and not probe.direct and is_the_one_best(honest / factor):
        return Lesson(Target.RESCALED, float(f"{factor:.4g}"), told)

    # Do the best outputs pick the likeliest class, and do they say anything more?
    guesses = np.vstack([guesses, best])
    as_good = risk(guesses[None]) <= least + slack
    top, lead = truth.argmax(axis=1), np.diff(np.sort(truth)[:, -2:])[:, 0]
    right = guesses.argmax(axis=1) == top[:, None]
    misled = (lead > _CLEAR_LEAD) & (as_good & ~right).any(axis=1)
    misled |= (lead > TOLERANCE) & ~(as_good & right).any(axis=1)
    only_class = (as_good & right)[:, -count:].any(axis=1).all()
    if not misled.any() and (score or only_class):
        return Lesson(Target.CLASS if only_class else Target.SIGN, forecasts=told)
    if score:
        return Lesson(Target.WRONG_CLASS, truth[misled.argmax(), 1], told)
    off = abs(told[1] - SWEEP).round(4)
    example = _USUAL if off[SWEEP == _USUAL] > _PLAINLY_OFF else SWEEP[off.argmax()]
    return Lesson(Target.DISTORTED, example, told)
