"""An answer key, and what it takes to agree with it."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from lossbook.contract import Array

Answer = Callable[..., Any] | Mapping[str, ArrayLike] | ArrayLike


@dataclass(frozen=True)
class Exercise:
    """The answer key of one exercise, for :func:`check`.

    Args:
        reference: The right answer: a function, a number or an array. For several
            blanks, a dict from each one's name to its value.
        cases: For a function, the tuples of arguments to try it on.
        mistakes: Wrong answers of the same form, each under the hint that it earns.
        rtol: The relative tolerance, as in ``numpy.allclose``.
        atol: The absolute tolerance.
        decimals: In place of the tolerances, the number of decimal places that the
            question asks for. An answer is right if it is right when so rounded.
        unit: ``"bits"`` or ``"nats"``, so that the other one can be recognised.
    """

    reference: Answer
    cases: Sequence[tuple[Any, ...]] = ()
    mistakes: Mapping[str, Answer] = field(default_factory=dict)
    rtol: float = 1e-6
    atol: float = 1e-9
    decimals: int | None = None
    unit: Literal["bits", "nats"] | None = None

    def __post_init__(self) -> None:
        if callable(self.reference) != bool(self.cases):
            raise ValueError(
                "A reference function needs cases to be tried on, "
                "and a reference value takes none."
            )
        if not all(isinstance(case, tuple) for case in self.cases):
            raise TypeError("Each case must be a tuple of arguments, such as (y,).")
        if self.unit not in (None, "bits", "nats"):
            raise ValueError(f"unit must be 'bits' or 'nats', not {self.unit!r}.")

    def agrees(self, given: Any, wanted: Any) -> bool:
        """Whether one result is the same as another, to this key's precision."""
        given, wanted = as_result(given), as_result(wanted)
        if given is None or wanted is None or given.shape != wanted.shape:
            return False
        if self.decimals is None:
            return np.allclose(given, wanted, self.rtol, self.atol, equal_nan=True)
        return rounds_to(wanted, given, self.decimals)


def rounds_to(exact: Array, given: Array, decimals: int) -> bool:
    """Whether the two are equal to so many places. A tie may go either way."""
    half = 0.5 * 10.0**-decimals
    return np.allclose(given.round(decimals), exact, 1e-12, half, equal_nan=True)


def run(answer: Any, cases: Sequence[tuple[Any, ...]]) -> list[Any]:
    """What an answer gives in each case. A value is its own one case."""
    if not callable(answer):
        return [answer]
    # Copies, so that an answer that works in place can't spoil the next attempt.
    return [answer(*copy.deepcopy(case)) for case in cases]


def as_result(value: Any) -> Array | None:
    """A value as an array of floats, or None if it is not made of real numbers."""
    value = list(value.values()) if isinstance(value, Mapping) else value
    try:
        if isinstance(value, list | tuple):
            value = [np.squeeze(part) for part in value]
        array = np.asarray(value)
        if array.dtype.kind not in "biufO":
            return None
        # float() takes a Fraction or a Decimal, and unlike astype refuses None.
        result = np.reshape([float(entry) for entry in array.flat], array.shape)
    except (TypeError, ValueError, OverflowError):
        return None
    return result.reshape(()) if result.size == 1 else result
