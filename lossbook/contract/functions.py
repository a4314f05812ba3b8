"""A loss is a plain function. This module reads one, and puts the checks around it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, wraps
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lossbook.contract.inputs import Array, has_nan
from lossbook.contract.outputs import OUTPUTS, Output, as_shares

Loss = Callable[..., Any]
# Each sample's slope and curvature. For class logits, a curvature d stands for a
# softmax's matrix, diag(d) − d dᵀ / Σ d.
Pair = tuple[Array, Array]

_BLOCK = 65_536  # So many rows fit in the processor's cache, which halves the time.
NAMES_OF_TRUTH = {"y_true", "truth", "target", "targets", "label", "labels"}


def invalid_loss(name: str, fault: str) -> ValueError:
    """The error for a function that is no loss. It shows how to write one."""
    return ValueError(
        f"{name} {fault}. A loss takes arrays, the truth first, and returns one "
        "number for each sample:\n\n"
        "    def my_loss(y, prediction):\n"
        "        return (y - prediction) ** 2\n\n"
        "The second parameter's name says what the model outputs. It is one of: "
        f"{', '.join(OUTPUTS)}. Rename it, or say which output is meant:\n\n"
        '    lb.loss(f, output="prediction")  # for f(truth, output)\n'
        '    lb.loss(lambda y, z: f(z, y), output="logit")  # for f(output, truth)\n'
        '    lb.from_torch(f, output="logit")  # for a PyTorch loss'
    )


@dataclass(frozen=True)
class ResolvedLoss:
    """Any loss in one standard form. Calling it checks the inputs and the result."""

    name: str
    output: Output
    formula: Loss  # Called as (y, output, **settings), on float64 arrays.
    derivatives: Callable[..., Pair] | None = None  # Called in the same way.
    # Whether it is certainly convex in the output, or in a probability's logit.
    convex: bool = False

    # Overflow and log(0) have right answers, inf and -inf, so they need no warning.
    @np.errstate(all="ignore")
    def __call__(self, y: ArrayLike, values: ArrayLike, /, **settings: Any) -> Array:
        if type(y) is type(values) is np.ndarray and self._is_long(y, values):
            return self._block_by_block(y, values, **settings)
        y, values = self.output.check(y, values)
        return self.check_result(self.unchecked(y, values, **settings), values)[()]

    def _is_long(self, y: Array, values: Array) -> bool:
        """A learner's loss may hold a value for each row, so only ours can be split."""
        is_ours = y.size > _BLOCK and self.derivatives is not None
        return is_ours and y.shape == self.output.samples(values) == (y.size,)

    def _block_by_block(self, y: Array, values: Array, /, **settings: Any) -> Array:
        result = np.empty(len(y))
        for rows in (slice(k, k + _BLOCK) for k in range(0, len(y), _BLOCK)):
            result[rows] = self(y[rows], values[rows], **settings)
        return result

    def unchecked(self, y: Array, values: Array, /, **settings: Any) -> Array:
        """The formula's result in float64. It may hold NaN, or have any shape."""
        try:
            result = np.asarray(self.formula(y, values, **settings))
        except ValueError as error:
            if "truth value of an array" not in str(error):
                raise
            fault = "uses if, max or min on an array; use np.where or np.maximum"
            raise invalid_loss(self.name, fault) from error
        if result.dtype.kind not in "biuf":
            raise invalid_loss(self.name, "does not return real numbers")
        return result.astype(float, copy=False)

    def check_result(self, result: Array, values: Array) -> Array:
        """Refuse anything but one number for each sample of `values`."""
        samples = self.output.samples(values)
        if result.ndim == 0 and samples:
            fault = (
                "returns one number for the whole batch; leave out the mean or sum. "
                "For a library's metric, the book's Catalogue gives the formula"
            )
        elif result.shape != samples:
            fault = f"returns shape {result.shape} for samples of shape {samples}"
        elif has_nan(result):
            fault = "returns NaN; look for 0 * inf, 0 / 0 or a negative number's log"
        else:
            return result
        raise invalid_loss(self.name, fault)


def resolve(loss: Loss, output: str | None = None) -> ResolvedLoss:
    """Read a built-in loss, a partial, a weighted loss or a learner's function."""
    if isinstance(loss, ResolvedLoss):
        return loss
    if isinstance(loss, partial) and not loss.args:
        return _bind(resolve(loss.func, output), loss.keywords)
    # functools.wraps copies attributes, so ask whose record this is.
    owner, record = getattr(loss, "_resolved", (None, None))
    if owner is loss and record is not None and output in (None, record.output.name):
        return record
    if not callable(loss):
        raise TypeError(f"loss must be a function such as lb.squared, not {loss!r}.")

    name = getattr(loss, "__name__", "loss").replace("<lambda>", "loss")
    parameters = list(inspect.signature(loss).parameters.values())
    if len(parameters) < 2:
        raise invalid_loss(name, "has no second parameter")
    first, second = parameters[:2]
    if output is None and second.name not in OUTPUTS:
        raise invalid_loss(name, f"calls its second parameter {second.name!r}")
    if output not in (None, *OUTPUTS):
        raise invalid_loss(name, f"cannot have output={output!r}")
    if second.name in NAMES_OF_TRUTH or (output and first.name in OUTPUTS):
        raise invalid_loss(name, f"takes {first.name!r} before {second.name!r}")

    def by_keyword(y: Array, values: Array, **settings: Any) -> Any:
        return loss(y, **{second.name: values}, **settings)

    formula = by_keyword if second.kind is second.KEYWORD_ONLY else loss
    kind = OUTPUTS[output or second.name]
    formula = _in_its_own_coding(formula) if kind.targets == "class" else formula
    return ResolvedLoss(name, kind, formula)


def _in_its_own_coding(formula: Loss) -> Loss:
    """A formula on class logits, given y as it is written for: indices or rows."""
    takes: dict[int, list[bool]] = {}  # By the number of classes.

    def reads(y: Array, logits: Array, settings: dict[str, Any]) -> bool:
        try:
            losses = np.asarray(formula(y.copy(), logits.copy(), **settings))
        except Exception:  # The real call will raise whatever matters.
            return False
        return losses.shape == (len(y),) and losses[0] != losses[1]

    def recoded(y: Array, logits: Array, **settings: Any) -> Any:
        if (count := logits.shape[-1]) not in takes:
            # With as many rows as classes, indices would broadcast as one such row.
            trial = np.resize([0, count - 1], 3 if count == 2 else 2)
            at = np.tile(np.linspace(0, 1, count), (len(trial), 1))
            codings = trial, 1.0 * as_shares(trial, at)
            takes[count] = [reads(coded, at, settings) for coded in codings]
        indices, rows = takes[count]
        if rows and not indices:
            y = 1.0 * as_shares(y, logits)
        elif indices and not rows and y.shape == logits.shape:
            if np.count_nonzero(y) > y.size // count:
                raise ValueError(
                    "y is soft, but the loss is written for class indices."
                )
            y = y.argmax(axis=-1)
        return formula(y, logits, **settings)

    return recoded


def _bind(loss: ResolvedLoss, settings: dict[str, Any]) -> ResolvedLoss:
    listed = ", ".join(
        f"{name}={value:g}" if isinstance(value, float | int) else f"{name}=..."
        for name, value in settings.items()
    )
    formula = partial(loss.formula, **settings)
    exact = partial(loss.derivatives, **settings) if loss.derivatives else None
    name = f"{loss.name}({listed})"
    return replace(loss, name=name, formula=formula, derivatives=exact)


def loss(formula: Loss | None = None, *, output: str | None = None) -> Loss:
    """Give your own loss the input checks that the built-in ones have.

    The function takes the truth first and the model's output second. It then accepts
    lists, scalars and pandas objects as well as arrays.

    Args:
        formula: The function. Leave it out to write ``@loss(output="logit")``.
        output: What the model outputs, and so which inputs are valid: ``prediction``,
            ``log_rate``, ``log_mean``, ``probability``, ``logit``, ``score_gap``,
            ``score`` or ``class_logits``. By default, the second parameter's name.

    Examples:
        >>> @loss(output="prediction")
        ... def quartic(y_true, y_pred):
        ...     return (y_true - y_pred) ** 4
        >>> quartic([1, 2, 3], 1)
        array([ 0.,  1., 16.])
    """
    if formula is None:
        return partial(loss, output=output)
    return as_function(resolve(formula, output), like=formula)


def with_derivatives(derivatives: Callable[..., Pair], *, convex: bool = False) -> Loss:
    """A decorator like `loss`, for a formula whose exact derivatives are known."""

    def decorate(formula: Loss) -> Loss:
        exact = partial(derivatives, **(formula.__kwdefaults__ or {}))
        resolved = replace(resolve(formula), derivatives=exact, convex=convex)
        return as_function(resolved, like=formula)

    return decorate


def as_function(resolved: ResolvedLoss, like: Loss) -> Loss:
    """A checked function with the signature of `like`, which `resolve` reads back."""
    parameters = inspect.signature(like).parameters
    target, output = list(parameters)[:2]
    positional = [name for name, p in parameters.items() if p.kind < p.KEYWORD_ONLY]

    @wraps(like)
    def checked(*args: Any, **given: Any) -> Array:
        count = len(args) + len(given)
        for place, name in enumerate(positional[: len(args)]):
            given[name] = args[place]
        if output not in given and resolved.output.name in given:
            given[output] = given.pop(resolved.output.name)
        if len(given) < count or target not in given or output not in given:
            call = f"{resolved.name}({target}, {output}=...)"
            raise TypeError(f"Call it as {call}, and give any setting by name.")
        return resolved(given.pop(target), given.pop(output), **given)

    checked.__name__ = resolved.name
    vars(checked)["_resolved"] = checked, resolved
    return checked
