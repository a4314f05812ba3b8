"""Refusing to fit when there is no best fit, or no way to be sure of finding it."""

import numpy as np

from lossbook.calculus import Curve, rounding_noise
from lossbook.contract import Array
from lossbook.fitting.objective import Candidate, Objective
from lossbook.fitting.separation import NoMinimumError, require_no_slide

# Errors of every size, the likeliest first.
_MISSES = [k * 4.0**p for p in sorted(range(-24, 24), key=abs) for k in (0.37, -0.37)]
_COARSEST_GRAIN = 1e-3  # The largest share of a change in loss that may be rounding.
_HAIR = 1e-8  # Over this share of the scale, only rounding bends a smooth loss.
_LEAST_JUMP = 1e-4  # As a share of a typical change in loss.
_FEW_ROUNDINGS = 100  # A difference of fewer rounding errors may be only rounding.
_STEEP_ROUNDING = 1e-12  # An exponential magnifies the rounding of its input so far.
_BESIDE = 2e-3  # A wall within this share of the scale may have stopped the search.
_FAR = 1e3, 1e6, 1e9, 1e12, 1e15  # As multiples of the range of y.


def require_honest_slope(guess: Candidate) -> None:
    """Refuse a loss whose slope cannot lead to its minimum. Record how rough it is."""
    objective, name = guess.objective, guess.objective.loss.name
    if guess.value == np.inf:
        raise _not_finite(objective, guess.z, "at every start that was tried")
    if objective.loss.derivatives:
        return
    curve, at = _section(guess)
    centre = objective.rough if objective.has_units else 0 * at
    misses = guess.scale * np.array(_MISSES)
    if all((curve(centre + r) == curve(centre + 1.0001 * r)).all() for r in misses):
        raise NoMinimumError(
            f"{name} is flat wherever it does not jump, so it has no slope to follow. "
            "Fit a surrogate such as hinge or binary_cross_entropy (or huber, for a "
            "number), and keep this loss for judging the result."
        )
    hair = _HAIR * guess.scale + _FEW_ROUNDINGS * np.spacing(abs(at))
    noise = rounding_noise(curve, at, hair, objective.precision)
    noise += objective.precision * abs(guess.losses)
    # Rows in a dead zone, or under a cap, say nothing of the rounding elsewhere.
    moves = curve(at + guess.scale / 100) != guess.losses
    noise = np.quantile(noise[moves] if moves.any() else noise, 0.8)
    objective.grain = max(objective.precision, noise / (guess.variation or np.inf))
    if objective.grain > _COARSEST_GRAIN:
        raise ValueError(
            f"{name} loses too many digits to rounding at this size of y. Rescale y, "
            "work in float64, write the loss in terms of y - prediction, or leave out "
            "a large constant."
        )
    jump = _find_jump(guess, curve, at)
    if jump and len(guess.point) > 1:
        raise ValueError(
            f"{name} jumps by {jump}. A slope cannot see a jump, so make it a steep "
            "ramp, or fit only a constant."
        )


def _section(here: Candidate) -> tuple[Curve, Array]:
    """The losses as a curve in each row's output or first logit, and where that is."""
    losses, z = here.objective.losses, here.z
    if z.ndim == 1:
        return losses, z
    return lambda first: losses(np.column_stack([first, z[:, 1:]])), z[:, 0]


def _find_jump(guess: Candidate, curve: Curve, at: Array) -> str | None:
    """Close in on the roughest place near each output. Only a jump stays rough."""
    objective, rng = guess.objective, np.random.default_rng(0)
    width = guess.scale * np.exp(rng.uniform(-1, 3, len(at)))
    left = at - width * rng.uniform(0.3, 0.7, len(at))
    for _ in range(40):
        width = np.maximum(width / 4, np.spacing(abs(left)))
        values = np.array([curve(left + k * width) for k in range(5)])
        rises = np.diff(values, axis=0)
        rises -= np.outer(range(4), np.median(np.diff(rises, axis=0), axis=0))
        oddness = abs(rises - np.median(rises, axis=0))  # What no parabola explains.
        left, jumps = left + oddness.argmax(axis=0) * width, oddness.max(axis=0)
        size = abs(values).max(axis=0) + guess.variation
        rounding = max(objective.grain, _STEEP_ROUNDING) * size
        if not objective.is_regression:  # Near 1, a sigmoid runs out of digits.
            rounding += objective.precision * np.exp(abs(left)) * guess.variation
        is_rough = jumps > _FEW_ROUNDINGS * rounding + _LEAST_JUMP * guess.variation
        if not is_rough.any():
            return None
    return f"{jumps[is_rough][0]:.3g} {_place(objective, left, is_rough.argmax())}"


def too_many_valleys(best: Candidate) -> ValueError:
    return ValueError(
        f"{best.objective.loss.name} has too many local minima on these data: too few "
        "starts agree on the lowest. Smooth the loss, or widen it to the size of the "
        f"errors (about {best.scale:.2g}). For just one of the minima, give a start."
    )


def require_true_bottom(best: Candidate) -> None:
    """Refuse an answer that leans on a wall of infinite loss, or is sliding away."""
    objective = best.objective
    is_unknown = objective.is_regression and not objective.loss.derivatives
    if is_unknown and not (_rises(best, 1) and _rises(best, -1)):
        raise RuntimeError(
            "The fit did not converge. Check that the loss has a lowest point, and "
            "rises on both sides of it."
        )
    # With one coefficient, the search can follow a wall to its foot.
    if not best.is_settled and len(best.point) > 1 and best.value > -np.inf:
        for at in (best.z + side * _BESIDE * best.scale for side in (1, -1)):
            if not np.isfinite(objective.losses(at)).all():
                raise _not_finite(objective, at, "beside the best fit found")
    if not (objective.loss.convex or objective.is_regression):
        require_no_slide(best)


def _rises(best: Candidate, side: int) -> bool:
    """Whether the objective is higher far to this side, past any level stretch."""
    way = side * np.eye(1, len(best.point))[0] * (best.scale + np.ptp(best.objective.y))
    for far in _FAR:  # Two distances for each, since a loss on angles comes round.
        value = max(best.moved(far * way), best.moved(far / 2 * way)).value
        if value != best.value:
            break
    return value > best.value > -np.inf


def _not_finite(objective: Objective, z: Array, when: str) -> ValueError:
    """The error for a loss that is inf or NaN at `z`, with the row and the cause."""
    losses, cause = objective.losses(z), "perhaps an overflow or a division by zero"
    if np.isnan(losses).all():
        objective.loss.check_result(losses, z)
    row = np.isfinite(losses).argmin()
    try:
        with np.errstate(all="raise", under="ignore"):
            objective.losses(z)
    except FloatingPointError as error:
        cause = str(error)
    return ValueError(
        f"{objective.loss.name} is not finite {when}: it is {losses[row]} "
        f"{_place(objective, z, row)} ({cause}). Rewrite the loss so that it stays "
        "finite there, rescale y, or leave that row out."
    )


def _place(objective: Objective, z: Array, row: np.intp) -> str:
    y, output = (", ".join(f"{v:.6g}" for v in a[row].flat) for a in (objective.y, z))
    return f"in row {row}, where y is {y} and the {objective.loss.output.name} {output}"
