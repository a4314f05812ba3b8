"""The slope and curvature of any loss: exact if it carries them, or else by nudging.

The nudging is written here because a library's takes one step size for a whole batch,
and knows neither the range of a probability nor how coarsely a loss rounds.
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from lossbook.contract import DOUBLE, Array, Loss, ResolvedLoss, resolve
from lossbook.contract.inputs import SINGLE

Curve = Callable[[Array], Array]  # Such as from every sample's output to its loss.

_SATURATED = 1000.0  # A logit this large stands in for an infinite one.
_FIRST_STEP = 2.0**-17  # As a share of the distance over which a loss may change.
SAME = 1e-5  # Two ways to compute one value agree this well, even in float32.
_ACCURACY = 1e-8  # A step is widened until rounding is this share of the answer.


@np.errstate(all="ignore")
def slope(loss: Loss, y: ArrayLike, at: ArrayLike) -> Array:
    """The derivative of each sample's loss with respect to the model's output.

    It is exact for a built-in loss. For your own it is the central difference
    (ℓ(at + h) − ℓ(at − h)) / 2h, with a small step h that follows the scale of the
    data. At a kink it averages the two sides. For ``class_logits`` there is one slope
    for each class.

    Examples:
        >>> from lossbook.losses import huber
        >>> slope(huber, y=0, at=[-5, 0.5, 5])
        array([-1. ,  0.5,  1. ])
    """
    y, at = _checked(resolved := resolve(loss), y, at)
    return _derivative(resolved, y, at, order=1)[()]


@np.errstate(all="ignore")
def curvature(loss: Loss, y: ArrayLike, at: ArrayLike) -> Array:
    """The second derivative of each sample's loss with respect to the model's output.

    It is exact for a built-in loss. For your own it is the second difference
    (ℓ(at + h) − 2 ℓ(at) + ℓ(at − h)) / h². For ``class_logits`` each sample has a
    K × K matrix.

    Examples:
        >>> from lossbook.losses import binary_cross_entropy
        >>> print(curvature(binary_cross_entropy, y=1, at=0))
        0.25
    """
    y, at = _checked(resolved := resolve(loss), y, at)
    if resolved.output.targets != "class":
        return _derivative(resolved, y, at, order=2)[()]
    _, bend = derivatives(resolved, y, at, vet(resolved, y, at) ** (1 / 4))
    return np.stack([bend(axis) for axis in np.eye(at.shape[-1])], axis=-1)


def derivatives(
    loss: ResolvedLoss, y: Array, at: Array, step: Array | float
) -> tuple[Array, Curve]:
    """The slopes, and a function from a move of the outputs to the slopes' change.

    That change is curvature × move, so no matrix is built for many classes. If the
    loss carries no derivatives, they are found by nudging the outputs by `step`.
    """
    exact, losses = loss.derivatives, partial(loss.unchecked, y)
    if loss.output.targets != "class":
        slopes, bends = exact(y, at) if exact else _differences(losses, at, step)
        return slopes, lambda move: bends * move
    if exact:
        slopes, bends = exact(y, at)
        total = bends.sum(axis=-1, keepdims=True) + sys.float_info.min
        mean = partial(np.einsum, "...k,...k", bends / total)
        return slopes, lambda move: bends * (move - mean(move)[..., None])

    def slopes_at(at: Array) -> Array:
        rises = [losses(at + h) - losses(at - h) for h in step * np.eye(at.shape[-1])]
        return np.stack(rises, axis=-1) / (2 * step)

    def by_nudging(move: Array) -> Array:
        size = abs(move).max(axis=-1, keepdims=True)
        nudge = step * np.nan_to_num(move / size)
        return (slopes_at(at + nudge) - slopes_at(at - nudge)) / (2 * step) * size

    return slopes_at(at), by_nudging


def vet(loss: ResolvedLoss, y: Array, at: Array) -> float:
    """Check a learner's loss on a batch, and return its precision: 2e-16, or 1e-7."""
    if loss.derivatives:
        return DOUBLE
    single = at.astype(np.float32)
    here, below = single.astype(float), np.nextafter(single, 0).astype(float)
    here.setflags(write=False)
    losses = loss.unchecked(y, here)
    loss.check_result(np.zeros_like(losses), at)  # NaN may be the fault of this batch.
    # A float64 result may still come from an output rounded to float32. Then the loss
    # changes only half way from one float32 to the next.
    before, after = (loss.unchecked(y, here + k * (below - here)) for k in (0.49, 0.51))
    is_stepped = np.nansum(abs(before - losses)) == 0 < np.nansum(abs(after - before))
    eps = np.finfo(np.result_type(np.asarray(loss.formula(y, here)), 0.0)).eps
    precision = max(float(eps), SINGLE if is_stepped else DOUBLE)
    if losses.ndim:  # All rows are nudged at once, so none may affect another.
        moved = here.copy()
        moved[::2] = moved[::2] * 0.9 + 0.01
        require_same_rows(loss, losses[1::2], loss.unchecked(y, moved)[1::2], precision)
    return precision


def require_same_rows(loss: ResolvedLoss, one: Array, other: Array, eps: float) -> None:
    """Refuse a loss that gives the same rows other values in another batch."""
    share, size = max(SAME, eps**0.5), np.median(np.append(abs(np.nan_to_num(one)), 0))
    if not np.allclose(other, one, share, share * size, equal_nan=True):
        raise ValueError(
            f"In {loss.name}, one row's loss depends on the other rows, as on a "
            "batch's mean or size. Work out such numbers once, outside the function."
        )


def _checked(loss: ResolvedLoss, y: ArrayLike, at: ArrayLike) -> tuple[Array, Array]:
    """Valid targets, and finite outputs at which the loss has the same slopes."""
    y, at = loss.output.check(y, at)
    losses = loss.check_result(loss.unchecked(y, at), at)
    if loss.output.targets != "class":
        return y, np.where(np.isinf(at), np.sign(at) * _SATURATED, at)
    top = at.max(axis=-1, keepdims=True)
    at = np.where(np.isinf(at), top - _SATURATED, at)
    # A nudge is lost on huge logits, so drop a common offset if the loss ignores it.
    if abs(top).max() > _SATURATED and (loss.unchecked(y, at - top) == losses).all():
        at = at - top
    return y, at


def _derivative(loss: ResolvedLoss, y: Array, at: Array, order: int) -> Array:
    if loss.derivatives:  # Adding zero turns −0.0 into 0.0.
        return np.asarray(loss.derivatives(y, at)[order - 1]) + 0.0
    eps = vet(loss, y, at)
    if loss.output.targets == "class":
        return derivatives(loss, y, at, eps ** (1 / 3))[0]
    losses, (low, high, _) = partial(loss.unchecked, y), loss.output.allowed
    kind = np.float32 if eps == SINGLE else np.float64
    at = at.astype(kind).astype(float)  # As the loss sees it.
    step = np.maximum(_FIRST_STEP * _scale(loss, y, at), np.spacing(kind(abs(at))))
    noise = rounding_noise(losses, at.clip(low + step, high - step), step, eps)

    def estimate(step: Array) -> tuple[Array, Array]:
        """The derivative, and how much of it may be rounding."""
        step = (abs(at) + step).astype(kind) - abs(at)  # The step really taken.
        centre = at.clip(low + step, high - step)
        slopes, bends = _differences(losses, centre, step)
        rounding = 4 * (noise + eps * (abs(losses(centre)) + abs(slopes) * step))
        if order == 2:
            return bends, rounding / step / step
        moved = np.where(at == centre, 0, bends * (at - centre))
        return slopes + moved, rounding / step

    # Where rounding blurs the answer, widen the step for as long as the answers agree.
    best, doubt = estimate(step)
    blurred = doubt > _ACCURACY * abs(best)
    while blurred.any():
        step = step * 2
        wider, wider_doubt = estimate(step)
        blurred &= (abs(wider - best) <= doubt) & (wider_doubt <= doubt)
        best, doubt = np.where(blurred, (wider, wider_doubt), (best, doubt))
        blurred &= (doubt > _ACCURACY * abs(best)) & (step < 1 + abs(at) + abs(y))
    is_rising = (order == 2) | (loss.output.inverse_link(at) > y)
    return np.where(losses(at) == np.inf, np.where(is_rising, np.inf, -np.inf), best)


def _differences(losses: Curve, at: Array, step: Array | float) -> tuple[Array, Array]:
    """The slope and curvature of the parabola through three neighbouring losses."""
    middle = losses(at)
    rise, fall = losses(at + step) - middle, middle - losses(at - step)
    return (rise + fall) / (2 * step), (rise - fall) / step / step


def rounding_noise(losses: Curve, at: Array, step: Array, eps: float) -> Array:
    """How far rounding moves each loss off a parabola, at the first step it notices.

    The loss's size does not tell: log(cosh(r)) is tiny, but rounds as cosh(r) does.
    """
    middle, first = losses(at), step
    while (unseen := (losses(at + step) == middle) & (step < 1 + abs(at))).any():
        step = np.where(unseen, 32 * step, step)
    slopes, bends = _differences(losses, at, (at + step) - at)
    nudges = [(at + step * share) - at for share in (-0.79, -0.31, 0.43, 0.67)]
    misfits = [losses(at + h) - middle - (slopes + bends * h / 2) * h for h in nudges]
    noise = np.abs(misfits).max(axis=0)
    # Rounding makes endless stairs. A loss that is truly flat slopes again, or stops.
    ends = at - step, at + step
    is_level = np.all([losses(end + first) == losses(end) for end in ends], axis=0)
    goes_on = np.any([losses(3 * end - 2 * at) != losses(end) for end in ends], axis=0)
    noise *= (step == first) | (is_level & goes_on)
    # More than this is no rounding, but a kink or a jump.
    return np.where(noise < 16 * eps * (1 + abs(middle) + at**2), noise, 0)


def _scale(loss: ResolvedLoss, y: Array, at: Array) -> Array:
    """How far the output can move before the loss may change its character."""
    if loss.output.name not in ("prediction", "probability"):
        return np.ones_like(at)
    # A perfect prediction says nothing of the scale, so the other samples stand in.
    miss = abs(y - at)
    is_real = miss > 4 * np.spacing(abs(y))
    miss = np.where(is_real, miss, np.min(miss, where=is_real, initial=1))
    gaps = np.array([miss, abs(at), loss.output.allowed.high - at])
    return np.where(gaps > 0, gaps, 1).min(axis=0).clip(max=1)
