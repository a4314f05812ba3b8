"""Making some outcomes count for more than others."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lossbook.contract import Array, Loss, as_function, resolve
from lossbook.contract.inputs import as_weights
from lossbook.contract.links import weigh


def weighted(loss: Loss, class_weights: ArrayLike | Mapping[int, float]) -> Loss:
    """A classification loss in which a sample of class k counts w[k] times.

    It is the same as assuming that class k is w[k] times as common, so the best
    forecast is no longer the true probability. A soft label is weighted class by
    class. The mean is still taken over rows, not divided by the weights.

    Args:
        loss: Any loss on classes.
        class_weights: One weight for each class, in order or as ``{class: weight}``.

    Examples:
        >>> from lossbook.losses import brier
        >>> weighted(brier, [1, 3])([0, 1], probability=0.5)
        array([0.25, 0.75])
    """
    inner = resolve(loss)
    if inner.output.has_units:
        raise ValueError(f"{inner.name} has no classes. Give fit the rows' weights.")
    weights = _in_class_order(class_weights)
    multiclass = inner.output.targets == "class"
    if not multiclass:
        as_weights("class_weights", weights, 2)

    def reweigh(y: Array, values: Array) -> tuple[Array, Array]:
        """How much each label counts, and how the weights split a soft one."""
        if not multiclass:
            total = y * weights[1] + (1 - y) * weights[0]
            return total, np.where(total > 0, y * weights[1] / total, y)
        if values.shape[-1] != len(weights):
            as_weights("class_weights", weights, values.shape[-1])
        if y.shape != values.shape:
            return weights[y], y
        total = (y @ weights)[..., None]
        return total[..., 0], np.where(total > 0, y * weights / total, y)

    def formula(y: Array, values: Array, **settings: Any) -> Array:
        total, y = reweigh(y, values)
        return weigh(total, inner.unchecked(y, values, **settings))

    def derivatives(y: Array, values: Array, **settings: Any) -> Any:
        assert inner.derivatives
        total, y = reweigh(y, values)
        total = total[..., None] if multiclass else total
        return [weigh(total, each) for each in inner.derivatives(y, values, **settings)]

    name = f"weighted({inner.name}, [{', '.join(f'{w:g}' for w in weights)}])"
    exact = derivatives if inner.derivatives else None
    outer = replace(inner, name=name, formula=formula, derivatives=exact)
    return as_function(outer, like=loss)


def _in_class_order(class_weights: Any) -> Array:
    if hasattr(class_weights, "keys"):  # A dict or a Series is read by its labels.
        labels = [*class_weights.keys()]
        if set(labels) != set(range(len(labels))):
            cure = "Give a weight for every class, numbered from 0."
            raise ValueError(f"class_weights is labelled {labels}. {cure}")
        class_weights = [class_weights[k] for k in range(len(labels))]
    return as_weights("class_weights", class_weights).copy()
