"""Refusing a fit that could always do better by being more confident."""

import numpy as np

from lossbook.contract import Array, as_shares
from lossbook.fitting.descent import newton, solve_curvature
from lossbook.fitting.objective import Candidate, Objective

_FLAT = 1e-6  # A curvature that is this share of the strongest pull counts as none.
_DRIFT = 0.01  # A move of the logits that is too large to be an error of arithmetic.
_CHIEF = 0.2  # A column is named if it has this share of the largest one's part.
_CONFIDENCES = 1.5 ** np.arange(-30, 42)  # Outputs for a loss of any usual steepness.
_WITNESSES = 1000  # How many rows are watched as confidence grows, to spare memory.
_FADED = 0.03  # The share of a loss below which it is in its tail.


class NoMinimumError(ValueError):
    """The loss has no slope, or it keeps falling as the coefficients grow."""


def require_overlap(best: Candidate) -> None:
    """Refuse data in which X predicts some outcomes perfectly."""
    objective, design = best.objective, best.objective.design
    if objective.is_regression:
        return
    way = _flat_part(best)
    is_adrift = way.any() and abs(objective.linear(way)).max() > _DRIFT
    if (best.is_settled and not is_adrift) or not _rewards_certainty(objective):
        return
    if design.intercept and not _occurring(objective).any(axis=0).all():
        raise NoMinimumError(
            "No best fit exists: y lacks one of the classes, or holds only zeros, so "
            "the intercept grows for ever, whatever l2 is. Add rows of what is missing."
        )
    is_proved = objective.loss.convex and _onward(best, way) <= best.tolerance()
    if not design.l2 and (is_proved or _is_separable(objective)):
        way = (way if way.any() else best.point).reshape(-1, objective.size)
        sizes = abs(way @ design.inverse.T).max(axis=0) * design.spread
        sizes[: design.intercept] = 0
        raise NoMinimumError(
            "No best fit exists: the data are separable. X predicts some outcomes "
            f"perfectly, chiefly by {design.named(sizes > _CHIEF * sizes.max())}, so "
            "the loss keeps falling as the coefficients grow. Give a penalty, such as "
            "l2=0.01."
        )


def require_no_slide(best: Candidate) -> None:
    """Refuse a loss that has no floor, or a bounded one that gives up on some rows."""
    way = _flat_part(best)
    if way.any():  # The way is not quite exact, so settle again after going along it.
        way = newton(best.moved(way)).point - best.point
    rise, slight = _onward(best, way), best.tolerance()
    if not rise >= -slight or (rise <= slight and _rewards_certainty(best.objective)):
        fault = f"{best.objective.loss.name} keeps falling, or stays level,"
        raise NoMinimumError(
            f"No best fit exists: {fault} as the coefficients grow. Try a larger l2, "
            "and check that the loss charges for both kinds of mistake."
        )


def _onward(best: Candidate, flat: Array) -> float:
    """The least cost of doubling the point or its flat part, if that is a long way."""
    ends = [best.moved(way) for way in (best.point, flat)]
    values = [end.value for end in ends if abs(end.z - best.z).max() > 1]
    return min(values, default=np.inf) - best.value


def _flat_part(best: Candidate) -> Array:
    """The part of the point that lies along directions with next to no curvature."""
    best = best.twin or best
    part, steepness, pulls = best.point, best.steepness, abs(best.slopes)
    slight = _FLAT * pulls.max()
    if not (steepness < np.inf and slight):
        return part
    if pulls.min() > 10 * slight:
        return 0 * part  # A direction can be flat only if some rows have let go.
    for _ in range(3):  # Each pass leaves less of the directions that do curve.
        if abs(best.objective.linear(part)).max() > _DRIFT:
            part = solve_curvature(best, slight * part, damping=slight)
    return part


def _occurring(objective: Objective) -> Array:
    """Which classes occur in each sample."""
    if objective.classes:
        return as_shares(objective.y, objective.rough) > 0
    # A rate can be too high for any count, but too low only for a positive one.
    is_count = objective.loss.output.targets == "non-negative"
    return np.column_stack([(objective.y < 1) | is_count, objective.y > 0])


def _rewards_certainty(objective: Objective) -> bool:
    """Whether a right answer's loss fades with confidence. A hinge's stops dead."""
    occurs = 1.0 * _occurring(objective)
    right = occurs if objective.classes else occurs[:, 1] - occurs[:, 0]
    rows = occurs[:, 1].argsort()[np.linspace(0, len(right) - 1, _WITNESSES, dtype=int)]
    losses = np.array([objective.losses(size * right)[rows] for size in _CONFIDENCES])
    losses[np.isinf(losses)] = np.nan  # An overflow is no rise.
    left = losses - np.fmin.reduce(losses)
    fades = ((left > 0) & (left < _FADED * left[0])).sum(axis=0) >= 2
    return (fades & ~(np.diff(left, axis=0) > _FLAT * left[0]).any(axis=0)).any()


def _is_separable(objective: Objective) -> bool:
    """Whether some direction widens a sample's lead over a rival and narrows none."""
    from scipy import optimize, sparse

    occurs = _occurring(objective)
    sample, own = np.nonzero(occurs)
    pair, rival = np.nonzero(own[:, None] != np.arange(occurs.shape[1]))
    one_hot = sparse.eye_array(occurs.shape[1], format="csc")[1:]
    signs = one_hot[:, own[pair]] - one_hot[:, rival]
    leads = sparse.vstack([signs * row[sample[pair]] for row in objective.design.basis])
    # By Stiemke's lemma, there is none just when positive weights can cancel the leads.
    cancel = optimize.LinearConstraint(leads, 0, 0)
    return not optimize.milp(
        np.ones(len(pair)), bounds=(1, np.inf), constraints=cancel
    ).success
