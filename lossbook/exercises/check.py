"""Judge an answer by its key, and say what is wrong with it."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from lossbook.contract import Array
from lossbook.exercises.key import Exercise, as_result, rounds_to, run
from lossbook.exercises.slips import slips

# A number further than this share from the answer is never called close.
_CLOSE = 0.1


@dataclass(frozen=True)
class Verdict:
    """What :func:`check` found. It displays as its message."""

    status: Literal["blank", "correct", "wrong", "error"]
    message: str

    def __bool__(self) -> bool:
        return self.status == "correct"

    def __repr__(self) -> str:
        return self.message


@np.errstate(all="ignore")
def check(exercise: Exercise, answer: Any) -> Verdict:
    """Say whether an answer is right, and if not, what went wrong.

    An answer of ``...``, or a function that returns it, counts as a blank. An
    exception in the answer is reported with the line that raised it.

    Examples:
        >>> average = Exercise(np.mean, cases=[([1, 2, 6],), ([4, 5],)])
        >>> check(average, lambda y: sum(y) / len(y))
        ✓ correct
        >>> check(average, sum)
        ✗ That is a sum, but the mean is wanted: divide by the number of samples.
        >>> check(average, ...)
        not attempted yet
    """
    if not isinstance(exercise, Exercise):
        raise TypeError("check takes the exercise first and your answer second.")
    blank = Verdict("blank", "not attempted yet")
    if answer is None or _is_blank(answer):
        return blank
    if callable(answer) != callable(exercise.reference):
        wanted = "the function itself, not a call" if exercise.cases else "a value"
        return Verdict("wrong", f"✗ Pass {wanted}.")
    try:
        returned = run(answer, exercise.cases)
    except NotImplementedError:
        return blank
    except Exception as error:
        return Verdict("error", _describe_error(error))
    if all(map(_is_blank, returned)):
        return blank
    if fault := _fault(exercise, returned):
        return Verdict("wrong", f"✗ {fault}")
    return Verdict("correct", "✓ correct")


def _fault(exercise: Exercise, returned: list[Any]) -> str:
    """What is wrong with an answer's results, or nothing if they are right."""
    reference = exercise.reference
    if isinstance(reference, Mapping) and isinstance(returned[0], Mapping):
        returned = [{name: returned[0].get(name, ...) for name in reference}]
    right = [np.asarray(as_result(value)) for value in run(reference, exercise.cases)]
    agreed = list(map(exercise.agrees, returned, right))
    if all(agreed):
        return ""
    for hint, results in slips(exercise, right):
        if all(map(exercise.agrees, returned, results)):
            return hint
    case = agreed.index(False)
    given, wanted = returned[case], right[case]
    if not exercise.cases:
        return _fault_in_values(exercise, given, wanted)
    if given is None:
        return "Your function returned nothing. Is a return missing?"
    return _fault_in_form(given, wanted) or (
        f"For the arguments {', '.join(map(_show, exercise.cases[case]))}\n"
        f"  yours gives {_show(given)}\n"
        f"  but it should give {_show(wanted)}"
    )


def _fault_in_values(exercise: Exercise, given: Any, wanted: Array) -> str:
    """Take the blanks one by one. No message shows a right value."""
    blanks = _blanks(given)
    if wanted.ndim != 1 or len(blanks) != len(wanted):
        return _fault_in_value(exercise, given, wanted)
    return "\n  ".join(
        f"{name}: {_fault_in_value(exercise, value, right)}"
        for (name, value), right in zip(blanks.items(), wanted, strict=True)
    )


def _fault_in_value(exercise: Exercise, value: Any, wanted: Array) -> str:
    if exercise.agrees(value, wanted):
        return "Right."
    if fault := _fault_in_form(value, wanted):
        return fault
    given = np.asarray(as_result(value))
    if np.all((wanted > 0) & (wanted < 1)) and exercise.agrees(given / 100, wanted):
        return "That is too large. If it is a percentage, divide it by 100."
    if given.ndim == 0 and abs(given - wanted) <= _CLOSE * abs(wanted):
        written = len(np.format_float_positional(float(given)).partition(".")[2])
        if rounds_to(wanted, given, written):
            return "Close: give more digits."
        if written == exercise.decimals and abs(given - wanted) < 10.0**-written:
            return "Close, but the last digit is off."
    return f"{_show(given)} is not the answer."


def _fault_in_form(value: Any, wanted: Array) -> str:
    """Why a result can't even be compared with the right one, if so."""
    if value is ...:
        return "Still blank."
    if unfilled := [name for name, part in _blanks(value).items() if part is ...]:
        return f"{unfilled[0]} is still blank."
    given = as_result(value)
    if given is None:
        return f"Numbers are wanted, but yours gives {value!r:.200}."
    if given.shape == wanted.shape:
        return ""
    return f"Yours gives {_size(given)}, where the answer is {_size(wanted)}."


def _blanks(value: Any) -> Mapping[str, Any]:
    """The parts of an answer that has several, by name."""
    if isinstance(value, tuple | list):
        return {f"Value {place}": part for place, part in enumerate(value, start=1)}
    return value if isinstance(value, Mapping) else {}


def _is_blank(value: Any) -> bool:
    parts = _blanks(value).values()
    return all(map(_is_blank, parts)) if parts else value is ...


def _size(result: Array) -> str:
    if result.ndim > 1:
        return f"an array of shape {result.shape}"
    return f"{len(result)} numbers" if result.ndim else "one number"


def _describe_error(error: Exception) -> str:
    # The line to show is the last in the learner's file, not one in a library.
    frames = traceback.extract_tb(error.__traceback__)
    ours = (__file__, run.__code__.co_filename)
    frames[:] = [frame for frame in frames if frame.filename not in ours]
    lines = [frame.line for frame in frames if frame.filename == frames[0].filename]
    where = f"\n  in the line: {lines[-1]}" if lines and lines[-1] else ""
    return f"✗ Your code raised {type(error).__name__}: {error}{where}"


def _show(value: Any) -> str:
    numbers = as_result(value)
    if numbers is None:
        return repr(value)
    return np.array2string(
        numbers,
        separator=", ",
        threshold=12,
        formatter={"float_kind": lambda number: f"{number:.7g}"},
    )
