"""From the reader's table to a matrix, with columns of 0 and 1 for the categories."""

import re
import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from lossbook.contract.inputs import Array, as_array, as_entries, as_numbers
from lossbook.contract.text import refuse_disguised

_MOST_LEVELS = 500
_FEW_LEVELS = 10  # Up to here, a level for each row may be a toy and no identifier.
_IGNORED = re.compile(r"[\s\0\u200b]|[.,;](?!\d)")  # Alone, these make no new level.


class Encoding:
    """How one table becomes a matrix, so that new rows can be treated alike.

    A text or categorical column gets a column of 0 and 1 for each level but its
    commonest, for which the intercept stands. With no intercept, the first keeps all.
    For each column of the matrix, `names` holds a name such as ``"city = Bern"``, and
    `sources` the reader's column that it came from.
    """

    def __init__(self, X: Any, intercept: bool = True) -> None:
        self.labels, columns, self.named = _columns(X)
        self.levels: dict[str, dict[Any, int]] = {}  # Each one's column, or -1.
        self.names: list[str] = []
        self.sources: list[str] = []
        for label, column in zip(self.labels, columns, strict=True):
            names = [label]
            if counts := _count_levels(f"column {label!r} of X", column):
                left_out = max(counts, key=counts.__getitem__)
                keeps_all = not (intercept or self.levels)
                kept = [level for level in counts if keeps_all or level != left_out]
                self.levels[label] = dict.fromkeys(counts, -1)
                self.levels[label] |= {level: j for j, level in enumerate(kept)}
                names = [f"{label} = {level}" for level in kept]
            self.names += names
            self.sources += [label] * len(names)

    def encode(self, X: Any, rows: int = 1) -> Array:
        """The matrix for X, or `rows` empty rows for None. Names pair the columns."""
        labels, columns, named = _columns(X)
        if len(labels) == len(self.labels) and not (named and self.named):
            labels = self.labels
        if set(labels) != set(self.labels):
            raise ValueError(
                f"X has the columns {labels}, but the model was fitted to "
                f"{self.labels}. Give those, in shape (rows, {len(self.labels)})."
            )
        if not labels:
            return np.empty((rows if X is None else len(X), 0))
        if labels == self.labels and not self.levels and _is_ready(columns):
            return columns.T
        by_label = dict(zip(labels, columns, strict=True))
        return np.concatenate([self._block(k, by_label[k]) for k in self.labels]).T

    def _block(self, label: str, column: Any) -> Array:
        name = f"column {label!r} of X"
        if label not in self.levels:
            return as_numbers(name, column)[None]
        entries, places = as_entries(name, column), self.levels[label]
        if unseen := set(entries).difference(places):
            raise ValueError(
                f"{name} holds {min(unseen, key=str)!r}, which the model was not "
                "fitted to. Leave those rows out, or merge rare categories and refit."
            )
        codes = [places[entry] for entry in entries]
        return 1.0 * np.equal.outer(np.arange(max(places.values()) + 1), codes)


def _columns(X: Any) -> tuple[list[str], Any, bool]:
    """The labels, the columns, and whether the reader gave those labels."""
    if hasattr(X, "columns"):
        labels = [str(label) for label in X.columns]
        if len(set(labels)) < len(labels):
            twice = max(labels, key=labels.count)
            raise ValueError(f"X has two columns named {twice!r}. Rename or drop one.")
        # pandas is slow to hand over its columns one by one.
        if all(isinstance(t, np.dtype) and t.kind in "biuf" for t in X.dtypes):
            return labels, X.to_numpy(float).T, True
        return labels, [X[label] for label in X.columns], True
    array = as_array("X", np.empty((0, 0)) if X is None else X)
    if array.ndim > 2:
        raise ValueError(f"X has shape {array.shape}. Give (rows, columns).")
    if array.ndim == 2:
        return [f"x{j}" for j in range(array.shape[1])], array.T, False
    named = getattr(X, "name", None) is not None
    column = X if hasattr(getattr(X, "dtype", None), "categories") else array.ravel()
    return [str(X.name) if named else "x"], [column], named


def _is_ready(columns: Any) -> bool:
    """Whether they are already one matrix of finite floats, which needs no copy."""
    is_matrix = isinstance(columns, np.ndarray) and columns.dtype == float
    return is_matrix and columns.size > 0 and np.isfinite(columns).all()


def _count_levels(name: str, column: Any) -> dict[Any, int]:
    """How often each level occurs, in order. A column of numbers has no levels."""
    if column.dtype.kind not in "OUST":
        return {}
    counts = Counter(as_entries(name, column))
    if hasattr(column.dtype, "categories"):
        order = [level for level in column.dtype.categories if level in counts]
    elif any(isinstance(entry, str) for entry in counts):
        otherwise = " If they are categories, use .astype('category')."
        refuse_disguised(name, column, otherwise)
        order = sorted(counts, key=str)
    else:
        return {}
    spellings: dict[str, Any] = {}
    for level in order:
        plain = _IGNORED.sub("", unicodedata.normalize("NFKC", str(level)).casefold())
        if spellings.setdefault(plain, level) is not level:
            raise ValueError(
                f"{name} holds both {spellings[plain]!r} and {level!r}, which differ "
                "only in case, spaces or stops. Spell them alike, or rename one."
            )
    if len(order) > min(_MOST_LEVELS, max(_FEW_LEVELS, len(column) / 2)):
        raise ValueError(
            f"{name} has {len(order)} different values in {len(column)} rows, like "
            "an identifier. Leave it out, or merge them into fewer categories."
        )
    return {level: counts[level] for level in order}
