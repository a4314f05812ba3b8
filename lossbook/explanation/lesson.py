"""What does a loss teach a model to predict, from numbers or from classes?"""

from dataclasses import dataclass
from enum import Enum
from functools import partial

import numpy as np

from lossbook.contract import DOUBLE, Array
from lossbook.contract.links import softmax
from lossbook.explanation.evidence import TOLERANCE, Reading, spread
from lossbook.explanation.probe import Kind, Probe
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
    NOTHING = "There is no best output: the expected loss falls without end."


@dataclass(frozen=True)
class Lesson:
    target: Target
    # A quantile's or expectile's level, a factor, or a truth that shows a fault.
    number: float = 0.5
    best: Array | None = None  # The best forecast or score, for each truth in SWEEP.
    scale: float = 1  # The size of error at which a loss stops teaching the mean.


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


# True probabilities of class 1.
SWEEP = np.sort(np.r_[0.001, 0.01, 0.499, 0.501, 0.99, 0.999, np.arange(1, 20) / 20])
_USUAL = int(np.searchsorted(SWEEP, 0.1))
_CLEAR_LEAD = 0.04  # By this much, the likeliest class deserves to win outright.
_PLAINLY_OFF = 0.01  # A forecast this far from the truth makes a good example.
_FURTHEST, _FINEST, _MOST_STEPS = 1e6, 1e-7, 120


def truths(probe: Probe, p: Array) -> Array:
    """Distributions that give class 1 the probability p, and share the rest evenly."""
    rest = (1 - p[:, None]) / (probe.classes - 1)
    return np.where(probe.ordinary == 1, p[:, None], rest)


def risks(probe: Probe, truth: Array, logits: Array) -> Array:
    """The expected loss under each row of `truth`, for each of its candidate logits."""
    costs = probe.predicting(probe.ordinary, logits[..., None, :])
    return np.fmin((costs @ truth[..., None])[..., 0], np.inf)


def lesson_on_classes(probe: Probe) -> Lesson:
    """Choose true probabilities, and search for the logits of least expected loss."""
    count, rng = probe.classes, np.random.default_rng(0)
    nearly_sure = 0.999 * np.eye(count) + 0.001 / count
    mixed = softmax(rng.uniform(-2.5, 2.5, (200 // count**2 + 4, count)))
    truth = np.vstack([truths(probe, SWEEP), mixed, nearly_sure])
    honest = np.log(truth)
    axes = np.vstack([way * np.eye(count)[not probe.multiclass :] for way in (1, -1)])
    sizes = np.r_[1, 2, 1e-12, 0, np.geomspace(1e-4, 30, 60)]
    cloud = np.vstack([*np.multiply.outer(sizes, axes), rng.normal(0, 2, (200, count))])

    # Descend from the truth, or from the best of a cloud of guesses if that is better.
    in_cloud = risks(probe, truth, cloud[None])
    closer = in_cloud.min(axis=1) <= risks(probe, truth, honest[:, None])[:, 0]
    start = np.where(closer[:, None], cloud[in_cloud.argmin(axis=1)], honest)
    best = _descend(probe, truth, start, axes)
    least = risks(probe, truth, best[:, None])[:, 0]
    slack = probe.doubt(least) + TOLERANCE**2 * probe.unit

    # A search that ran to the edge, and was still gaining there, has no end.
    gaining = risks(probe, truth, best[:, None] / 2)[:, 0] > least + slack
    endless = gaining & (abs(best).max(axis=1) > _FURTHEST / 2) | (least == -np.inf)

    # Does the best output pick the likeliest class, and does it say anything more?
    top, lead = truth.argmax(axis=1), np.diff(np.sort(truth)[:, -2:])[:, 0]
    wrong = np.where(cloud.argmax(axis=1) != top[:, None], in_cloud, np.inf).min(axis=1)
    misled = (lead > _CLEAR_LEAD) & ((best.argmax(1) != top) | (wrong < least + slack))
    # However slight the lead, the other class must not be clearly the better pick.
    one_sided = risks(probe, truth, -best[:, None])[:, 0] > least + slack
    misled |= (lead > TOLERANCE) & (best.argmax(axis=1) != top) & one_sided
    if_sure = risks(probe, truth, best[-count:][top, None])[:, 0]
    only_class = (if_sure <= least + slack).all()

    score, sweep = probe.output == "score", slice(len(SWEEP))
    told = probe.link(best)[sweep] if score else softmax(best)[sweep, 1]
    factor = np.nanmedian(np.diff(honest[:, :2]) / np.diff(best[:, :2]))
    if endless.any():
        return Lesson(Target.NOTHING, best=told)
    if not score and _is_the_one_best(probe, truth, honest, best):
        return Lesson(Target.PROBABILITY, best=SWEEP.copy())
    scalable = factor > 0 and not probe.direct
    if scalable and _is_the_one_best(probe, truth, honest / factor, best):
        return Lesson(Target.RESCALED, factor, told)
    if not misled.any() and (score or only_class):
        return Lesson(Target.CLASS if only_class else Target.SIGN, best=told)
    off = misled * lead if score else abs(told - SWEEP)
    witness = truth[_USUAL if off[_USUAL] > _PLAINLY_OFF else off.round(4).argmax(), 1]
    return Lesson(Target.WRONG_CLASS if score else Target.DISTORTED, witness, told)


def _is_the_one_best(probe: Probe, truth: Array, claimed: Array, best: Array) -> bool:
    """Claim: the best logits found gain nothing on these, and a nudge is felt."""
    nudged = claimed + (probe.ordinary == 1) * abs(claimed).mean() / 4
    rivals = np.array([claimed, best, nudged])
    costs = probe.predicting(probe.ordinary[:, None, None], rivals)
    loss = Reading(costs, probe.doubt(costs))
    beaten = (loss[:, 1] - loss[:, 0]).average(truth.T).sign < 0
    return not (beaten | (costs[:, 2] == costs[:, 0]).all(axis=0)).any()


def _descend(probe: Probe, truth: Array, logits: Array, axes: Array) -> Array:
    """Step along each axis: further after a gain, and less far after none."""
    rows, steps = np.arange(len(truth)), np.vstack([0 * axes[0], axes])
    stride = abs(logits).max(axis=1) / 4 + TOLERANCE
    for _ in range(_MOST_STEPS):
        tries = logits[:, None] + stride[:, None, None] * steps
        tries = tries.clip(-_FURTHEST, _FURTHEST)
        choice = risks(probe, truth, tries).argmin(axis=1)
        logits = tries[rows, choice]
        stride *= np.where(choice > 0, 1.2, 0.4)
        if stride.max() < _FINEST:
            break
    return logits
