"""The table of what a model can output. A loss names one as its second parameter."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lossbook.contract import inputs
from lossbook.contract.inputs import FINITE, UNBOUNDED, Array, Range, as_numbers
from lossbook.contract.links import sigmoid, softmax

_LABELS = Range(0, 1, "Code the two classes as 0 and 1.")
_TARGETS = {
    "real": FINITE,
    "non-negative": Range(0, cure="A count or amount cannot be negative."),
    "label": _LABELS,
    "soft label": _LABELS,
    "class": Range(0, cure="Number the classes from 0."),
}
_LOGS = Range(low=-np.inf)
_PROBABILITY = Range(0, 1, "If these are logits, apply sigmoid first.")


@dataclass(frozen=True)
class Output:
    """One kind of model output, and the targets that it can be compared with."""

    name: str
    allowed: Range
    targets: str
    # From the output to the scale of y: a value, a rate, a probability or a class.
    inverse_link: Callable[[Array], Array]

    @property
    def has_units(self) -> bool:
        """Whether y is a number, and not a class."""
        return self.targets in ("real", "non-negative")

    def samples(self, values: Array) -> tuple[int, ...]:
        """The shape of a batch of these outputs, and so of its losses."""
        return values.shape[:-1] if self.targets == "class" else values.shape

    def check_targets(self, y: ArrayLike) -> Array:
        """Valid targets. For classes, `as_indices` completes the check."""
        y = as_numbers("y", y, _TARGETS[self.targets])
        # Labels of 0 and 1 add up to the number that are not 0.
        if self.targets == "label" and np.count_nonzero(y != 0) != y.sum():
            raise ValueError(f"y holds a fraction, which is no label. {_LABELS.cure}")
        return y

    def check_values(self, values: ArrayLike) -> Array:
        """Valid outputs."""
        array = as_numbers(self.name, values, self.allowed)
        if self.targets == "class":
            if array.ndim == 0:
                raise ValueError(f"{self.name} is one number. Give one for each class.")
            if array.min() == -np.inf and np.isinf(array).all(axis=-1).any():
                raise ValueError(f"{self.name} masks a whole row. Leave one class in.")
        return array

    def check(self, y: ArrayLike, values: ArrayLike) -> tuple[Array, Array]:
        """Valid targets and outputs, paired sample by sample."""
        if hasattr(y, "iloc"):
            inputs.check_same_labels({"y": y, self.name: values})
        y, values = self.check_targets(y), self.check_values(values)
        if self.targets == "class" and y.shape == values.shape and y.shape[-1] > 1:
            return inputs.as_distribution("y", y), values
        if y.ndim == 0:
            y = np.broadcast_to(y, self.samples(values))
        elif values.ndim == 0:
            values = np.broadcast_to(values, y.shape)
        elif y.shape != self.samples(values):
            raise ValueError(
                f"y has shape {y.shape} but {self.name} has shape {values.shape}. "
                "Give one of each per sample; .ravel() flattens an (n, 1) column."
            )
        return as_indices(y, values.shape[-1]) if self.targets == "class" else y, values


def as_indices(y: Array, count: int) -> Array:
    """Each sample's class, as an integer below `count`."""
    if count < 2:
        raise ValueError("There is only one class. A softmax needs two or more.")
    if np.count_nonzero((y >= count) | (y != np.floor(y))):
        raise ValueError(
            f"y must hold class indices: whole numbers from 0 to {count - 1}. "
            "Give soft labels as one distribution for each row."
        )
    return y.astype(np.intp)


def as_shares(y: Array, logits: Array) -> Array:
    """Each sample's distribution over the classes: one-hot, if y holds indices."""
    is_soft = y.shape == logits.shape
    return y if is_soft else np.equal.outer(np.arange(logits.shape[-1]), y.T).T


OUTPUTS = {
    output.name: output
    for output in [
        Output("prediction", FINITE, "real", np.asarray),
        Output("log_rate", _LOGS, "non-negative", np.exp),
        Output("log_mean", _LOGS, "non-negative", np.exp),
        Output("probability", _PROBABILITY, "soft label", np.asarray),
        Output("logit", UNBOUNDED, "soft label", sigmoid),
        Output("score_gap", UNBOUNDED, "soft label", sigmoid),
        Output("score", UNBOUNDED, "label", lambda score: (score > 0) * 1),
        Output("class_logits", _LOGS, "class", softmax),
    ]
}
