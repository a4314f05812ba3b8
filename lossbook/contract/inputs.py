"""The input checks. Each returns float64, or says what is wrong and how to mend it."""

import math
import sys
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lossbook.contract.text import refuse_disguised

Array = NDArray[Any]

DOUBLE, SINGLE = float(np.finfo(np.float64).eps), float(np.finfo(np.float32).eps)
_LARGEST = sys.float_info.max
_REAL: Any = float | int | Real  # The last covers all three, but is slow to check.
_MISSING = "{} has missing values (NaN, None or masked). Drop those rows or fill them."


class Range(NamedTuple):
    """The numbers that are allowed, ends included, and what to do about any other."""

    low: float = -_LARGEST
    high: float = _LARGEST
    cure: str = ""


FINITE, UNBOUNDED = Range(), Range(-np.inf, np.inf)
PROBABILITIES = Range(0, 1, "It should hold probabilities.")


def as_numbers(name: str, values: ArrayLike, allowed: Range = FINITE) -> Array:
    """A read-only array of numbers in the allowed range."""
    array = as_array(name, values)
    if array.dtype.kind not in "biuf":
        _require_real(name, values, array)
    if array.size == 0:
        raise ValueError(f"{name} is empty. Give at least one value.")
    array, (low, high, cure) = np.asarray(array, float).view(), allowed
    # The two extremes reveal every fault: one NaN makes both of them NaN.
    is_plain = low <= -_LARGEST and np.vdot(array, array) < np.inf
    for place in () if is_plain else (array.argmin(), array.argmax()):
        if not low <= (extreme := array.item(place)) <= high:
            bound = f"at least {low:g}" if extreme < low else f"at most {high:g}"
            fault = f"{name} must be {bound}, but holds {extreme}. {cure}"
            if math.isinf(extreme):
                fault = f"{name} holds {extreme}. Give finite values."
            raise ValueError(_MISSING.format(name) if math.isnan(extreme) else fault)
    array.setflags(write=False)
    return array


def as_array(name: str, values: Any) -> Array:
    """The values as they are: numbers beside text stay numbers."""
    if hasattr(values, "_mask") and np.ma.is_masked(values):
        raise ValueError(_MISSING.format(name))
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has rows of unequal lengths. Even them.") from None
    return np.asarray(values, dtype=object) if array.dtype.kind == "U" else array


def as_entries(name: str, values: Any) -> list[Any]:
    """A flat list of values of any type, none of them missing or blank."""
    entries = np.asarray(values, dtype=object).ravel().tolist()
    for entry in entries:
        absent = entry is None or type(entry).__name__ == "NAType" or entry != entry
        if absent or (isinstance(entry, str) and not entry.strip()):
            raise ValueError(_MISSING.format(name))
    return entries


def _require_real(name: str, values: Any, array: Array) -> None:
    for label in getattr(values, "columns", []):  # To say which column is at fault.
        as_numbers(name, values[label], UNBOUNDED)
    if getattr(values, "name", None) is not None and repr(str(values.name)) not in name:
        name = f"{name} (column {values.name!r})"
    entries = as_entries(name, array)
    if words := [entry for entry in entries if isinstance(entry, str)]:
        refuse_disguised(name, entries)
        cure = "Give numbers; to number classes, use pandas.factorize."
        raise TypeError(f"{name} holds text, such as {words[0]!r}. {cure}")
    for entry in array.flat:
        if array.dtype.kind == "m" or not isinstance(entry, Real | Decimal | np.bool_):
            kind = type(entry).__name__
            raise TypeError(f"{name} holds {kind} values. Turn them into real numbers.")


def has_nan(array: Array) -> bool:
    # A sum of squares is the quickest single pass, and only a NaN can make it NaN.
    return math.isnan(np.vdot(array, array))


def as_distribution(name: str, values: ArrayLike) -> Array:
    """Probabilities that sum to 1 along the last axis, within float32 rounding."""
    array = as_numbers(name, values, PROBABILITIES)
    if array.ndim == 0:
        raise ValueError(f"{name} is one number. List every outcome: [p, 1 - p].")
    totals = np.einsum("...k->...", array).ravel()
    worst = totals[abs(totals - 1).argmax()]
    if abs(worst - 1) > 4 * SINGLE * array.shape[-1] ** 0.5:
        fault = f"must sum to 1 along its last axis, but sums to {worst:.9g}"
        raise ValueError(f"{name} {fault}. Divide it by its sum.")
    return array


def as_weights(name: str, values: ArrayLike, count: int | None = None) -> Array:
    """A list of `count` weights, none negative and not all zero."""
    weights = as_numbers(name, values, Range(0, cure="A weight cannot be negative."))
    if weights.shape != (wanted := (count or weights.size,)):
        raise ValueError(f"{name} has shape {weights.shape}. Give shape {wanted}.")
    if not weights.any():
        raise ValueError(f"{name} are all zero. Make at least one positive.")
    return weights


def as_setting(
    name: str, value: Any, low: float, high: float = np.inf, *, closed: bool = False
) -> float:
    """One finite number above `low` (or equal to it, if `closed`) and below `high`."""
    value = value[()] if isinstance(value, np.ndarray) else value
    if not isinstance(value, _REAL):
        raise TypeError(f"{name} must be one real number, not {type(value).__name__}.")
    if not (low < value < high or (closed and value == low)):
        lower = f"at least {low:g}" if closed else f"above {low:g}"
        upper = "finite" if high == np.inf else f"below {high:g}"
        raise ValueError(f"{name} must be {lower} and {upper}, but is {value}.")
    return float(value)


def check_same_labels(inputs: dict[str, Any]) -> None:
    """Refuse pandas objects whose row labels, or order of columns, differ."""
    labelled = [(name, v) for name, v in inputs.items() if hasattr(v, "iloc")]
    cure = "Align them, or use .to_numpy() to pair them by position."
    for (first, one), (second, other) in pairwise(labelled):
        if not one.index.equals(other.index):
            raise ValueError(f"{first} and {second} have different indexes. {cure}")
        ours, theirs = (list(getattr(v, "columns", [])) for v in (one, other))
        if ours != theirs and set(ours) == set(theirs):
            fault = f"{first} has the columns {ours}, but {second} has {theirs}"
            raise ValueError(f"{fault}. Put them in the same order.")
