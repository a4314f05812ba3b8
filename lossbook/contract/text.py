"""Text that is no set of categories: numbers or dates that a file spelt another way."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

_DATE = re.compile(r"\d{1,4}([-/.])(\d\d?|[A-Za-z]{3})\1\d{2}|\d\d?:\d\d|\d{4}-\d\d$")
# Digits, perhaps with a currency before them or a unit after. "2nd" is a category.
_NUMBER = re.compile(
    r"(\W*|[A-Z]{3}\s)\d[\d.,'’\s]*([eE][-+]?\d+)?(?!st|nd|rd|th)\D{0,8}"
)
# What keeps such digits from being a number, and the cure. The first match is given.
_SPELLINGS = {
    r"[^-−+\d.,'’\seE]": "a unit, currency or other sign. Remove the sign",
    r"−": "a typographic minus. Replace it with a hyphen",
    r"\.\d{3},": "a decimal comma. Read it with decimal=',' and thousands='.'",
    r",(\d\d?|\d{4,})$": "a decimal comma. Read it with decimal=',', or mend the cell",
    r"\d,\d{3}$": "a thousands separator or decimal comma. Set thousands or decimal",
    r"\d[,'’\s]\d": "a thousands separator. Name it in read_csv's thousands",
}


def refuse_disguised(name: str, entries: Iterable[Any], otherwise: str = "") -> None:
    """Raise if the text is mostly dates or numbers, or has marks for gaps."""
    counts = Counter(map(str, entries))
    texts = sorted(counts)
    dates = [text for text in texts if _DATE.match(text.strip())]
    numbers = [text for text in texts if _NUMBER.fullmatch(text.strip())]
    marks = [text for text in texts if not any(map(str.isalnum, text))]
    if _are_most(dates, counts):
        fault = f"dates or times, such as {dates[0]!r}. Turn them into numbers"
    elif _are_most(numbers, counts):
        fault = _why_not_numbers(numbers, sorted(set(texts) - set(numbers)))
    elif 0 < len(marks) < len(texts):
        fault = f"a gap, {marks[0]!r}. If so, add {marks[:3]} to na_values"
    else:
        return
    raise TypeError(f"{name} holds text that looks like {fault}.{otherwise}")


def _are_most(texts: list[str], counts: Counter[str]) -> bool:
    """Whether they make up half of the distinct values, or half of the rows."""
    rows = sum(counts[text] for text in texts)
    return 2 * len(texts) >= len(counts) or 2 * rows >= counts.total()


def _why_not_numbers(numbers: list[str], words: list[str]) -> str:
    if words:
        return f"numbers, but for {words[:3]}. Mend those, or add gaps to na_values"
    for pattern, cause in _SPELLINGS.items():
        for text in numbers:
            if re.search(pattern, text.strip()):
                return f"numbers, but {text!r} has {cause}"
    cure = "Skip any row of units in the file, or convert it with pandas.to_numeric"
    return f"numbers, such as {numbers[0]!r}. {cure}"
