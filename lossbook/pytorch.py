"""Take a PyTorch loss as it is written. PyTorch is imported only when one is given."""

import copy
import inspect
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

from lossbook.contract import OUTPUTS, Array, Loss, Output, ResolvedLoss, as_shares
from lossbook.contract.functions import NAMES_OF_TRUTH, as_function

_SAME = 1e-4  # Two ways to one value agree this well, even in float32.
_ADVICE = (
    "It must take (input, target) and return a tensor, and each row must have a loss "
    "of its own. Turn off any reduction, and fix any other argument:\n\n"
    '    lb.from_torch(lambda z, y: f(z, y, 2.0, reduction="none"), output="logit")'
)


def from_torch(loss: Callable[..., Any], output: str | None = None) -> Loss:
    """Turn a PyTorch loss into one that `explain`, `fit` and `slope` take.

    It sees to the order of the arguments, their types and the reduction. A function
    that ends in ``.mean()`` or ``.sum()`` is given its rows one at a time. Labels stay
    0 and 1, and logits stay logits, even for those of PyTorch's own losses that want
    labels of ±1 or log-probabilities.

    Args:
        loss: A module such as ``nn.HuberLoss(delta=2)``, or a function of
            ``(input, target)``.
        output: What the input is: one of the names that :func:`loss` lists. Required.
    """
    if output not in OUTPUTS or isinstance(loss, type):
        example = 'lb.from_torch(nn.MSELoss(), output="prediction")'
        raise ValueError(f"Write {example}, with one of: {', '.join(OUTPUTS)}.")
    kind, inner = OUTPUTS[output], getattr(loss, "func", loss)
    name = getattr(inner, "__name__", type(inner).__name__).replace("<lambda>", "loss")
    if set(_parameters(loss)[:1]) & {"y", *NAMES_OF_TRUTH}:
        swapped = f"lb.from_torch(lambda z, y: f(y, z), output={output!r})"
        raise ValueError(f"{name} takes the truth first. Write {swapped}.")
    way_to_call = cache(partial(_way_to_call, name, kind, _translated(loss, inner)))
    if kind.targets != "class":  # With classes, their number is not yet known.
        way_to_call((), False)

    def formula(y: Array, at: Array) -> Array:
        samples = kind.samples(at)
        y, at = (each.reshape(-1, *each.shape[len(samples) :]) for each in (y, at))
        return way_to_call(at.shape[1:], y.ndim > 1)(y, at).reshape(samples)

    return as_function(ResolvedLoss(name, kind, formula), like=formula)


def _parameters(loss: Any) -> list[str]:
    return list(inspect.signature(getattr(loss, "forward", loss)).parameters)


def _translated(loss: Any, inner: Any) -> Any:
    """The loss with its reduction turned off, on our labels and our logits."""
    from torch import nn

    kind, F = type(inner) if isinstance(inner, nn.Module) else inner, nn.functional
    loss = copy.deepcopy(loss)
    for setting, value in {"reduction": "none", "log_target": False}.items():
        if hasattr(loss, setting):
            setattr(loss, setting, value)
        elif setting in _parameters(loss):
            loss = partial(loss, **{setting: value})
    signed = nn.SoftMarginLoss, nn.HingeEmbeddingLoss
    if kind in (*signed, F.soft_margin_loss, F.hinge_embedding_loss):
        return lambda z, y: y * loss(z, 0 * y + 1) + (1 - y) * loss(z, 0 * y - 1)
    if kind in (nn.NLLLoss, F.nll_loss, nn.KLDivLoss, F.kl_div):
        return lambda z, y: loss(z.log_softmax(dim=1), y)
    return loss


def _way_to_call(
    name: str, kind: Output, loss: Any, classes: tuple[int, ...], soft: bool
) -> Loss:
    """Try types and shapes on a small batch, and return the first that works."""
    count = max(classes, default=2)
    labels = np.arange(2 * count + 1) % count  # No wrong shape can broadcast by luck.
    low, high = (0.1, 0.9) if kind.name in ("prediction", "probability") else (-2, 2)
    at = np.random.default_rng(0).uniform(low, high, (len(labels), *classes))
    y = as_shares(labels, at) if soft else labels
    faults = []
    for real, whole, column in product(("f8", "f4"), (False, True), (False, True)):
        tensors = partial(_as_tensors, real=real, whole=whole, column=column)
        try:
            return _row_losses(loss, tensors, y, at)
        except Exception as fault:  # PyTorch objects to a type in many ways.
            faults.append(fault)
    fault_to_show = next((f for f in faults if isinstance(f, ValueError)), faults[0])
    raise ValueError(f"{name} can't be taken: {fault_to_show}\n\n{_ADVICE}")


def _as_tensors(y: Array, at: Array, real: str, whole: bool, column: bool) -> list[Any]:
    import torch

    if whole and (y.ndim > 1 or (y % 1).any()):
        raise TypeError("This loss takes a whole number for each row, but y is soft.")
    y = as_shares(y, at) if at.ndim > 1 and not whole else y
    arrays = at.astype(real), y.astype("i8" if whole else real)
    return [torch.from_numpy(a.reshape(len(a), -1) if column else a) for a in arrays]


def _row_losses(loss: Any, tensors: Any, y: Array, at: Array) -> Loss:
    """A function that gives each row's loss, once it is seen to on this batch."""
    import torch

    def together(y: Array, at: Array) -> Array:
        return loss(*tensors(y, at)).detach().reshape(len(y), -1).sum(dim=1).numpy()

    def one_by_one(y: Array, at: Array) -> Array:
        batches = [tensor[:, None] for tensor in tensors(y, at)]
        try:
            losses = torch.vmap(loss)(*batches)
        except RuntimeError:  # vmap can't follow an `if` or a mask.
            losses = torch.stack([loss(*batch) for batch in zip(*batches, strict=True)])
        return losses.detach().numpy()

    result = loss(*tensors(y, at)).detach().numpy()
    if result.shape in (at.shape, (len(y),), (len(y), 1)):
        return together
    rows = one_by_one(y, at)
    if result.ndim or not np.isclose(result, [rows.mean(), rows.sum()], _SAME).any():
        raise ValueError("it is not the plain mean or sum of a loss for each row.")
    return one_by_one
