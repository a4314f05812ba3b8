"""The slips that many exercises invite. Each is offered only where it can be true."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lossbook.contract import Array
from lossbook.exercises.key import Exercise, run

# Each hint, with what an answer that earns it gives in every case.
Slips = Iterator[tuple[str, list[Any]]]


def slips(exercise: Exercise, right: list[Array]) -> Slips:
    """The key's own mistakes, and then the common ones."""
    for hint, mistake in exercise.mistakes.items():
        yield hint, run(mistake, exercise.cases)
    factors = {"The sign is flipped.": -1.0}
    if exercise.unit == "nats":
        factors["That is in bits, but nats are wanted: use np.log."] = 1 / np.log(2)
    if exercise.unit == "bits":
        factors["That is in nats, but bits are wanted: use np.log2."] = np.log(2)
    if exercise.cases:  # For a value, these would give the answer away.
        factors["That is twice the right value."] = 2
        factors["That is half the right value."] = 0.5
    for hint, factor in factors.items():
        yield hint, [factor * result for result in right]
    if exercise.cases and all(exercise.cases):
        yield from _wrong_reductions(exercise, right)
        yield from _wrong_order(exercise)


def _wrong_reductions(exercise: Exercise, right: list[Array]) -> Slips:
    """A sum or a mean over the samples, which the first argument lists."""
    shapes = [np.shape(case[0]) for case in exercise.cases]
    if any(len(shape) != 1 for shape in shapes):
        return
    if shapes == [result.shape for result in right]:
        wanted = "but one value for each sample is wanted."
        yield f"That is a mean, {wanted}", [result.mean() for result in right]
        yield f"That is a sum, {wanted}", [result.sum() for result in right]
    elif _is_a_mean(exercise):
        yield (
            "That is a sum, but the mean is wanted: divide by the number of samples.",
            [result * count for result, (count,) in zip(right, shapes, strict=True)],
        )


def _is_a_mean(exercise: Exercise) -> bool:
    """Whether the reference is the mean of what it gives for each sample alone."""
    case = max(exercise.cases, key=lambda case: len(case[0]))
    samples = [
        tuple(a[i : i + 1] if np.shape(a) == np.shape(case[0]) else a for a in case)
        for i in range(len(case[0]))
    ]
    results = _if_defined(exercise, [case, *samples])
    return bool(results) and np.allclose(results[0], np.mean(results[1:]))


def _wrong_order(exercise: Exercise) -> Slips:
    """Only arguments of the same shape can be taken for each other."""
    cases = exercise.cases
    if all(len(case) > 1 and np.shape(case[0]) == np.shape(case[1]) for case in cases):
        swapped = [(second, first, *rest) for first, second, *rest in cases]
        if results := _if_defined(exercise, swapped):
            hint = "That is the right value with the first two arguments reversed."
            yield f"{hint} Check their order, and your signs.", results


def _if_defined(exercise: Exercise, cases: list[tuple[Any, ...]]) -> list[Any]:
    """The reference's results on cases of our own, or none if it can't take them."""
    try:
        results = run(exercise.reference, cases)
        return results if all(np.isfinite(result).all() for result in results) else []
    except Exception:
        return []
