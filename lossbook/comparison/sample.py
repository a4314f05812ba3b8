"""The reader's data: checked, searched for rounding, and shuffled into folds."""

from typing import Any

import numpy as np

from lossbook.contract import Array, as_numbers, inputs, tables
from lossbook.fitting import NoMinimumError, fit
from lossbook.losses import poisson, squared

SPIKE, SPIKE_ROWS = 0.1, 5  # A spike holds at least this share, and this many rows.
_FEWEST_ROWS = 10
_CHIEF, _MOST_CHIEF = 0.25, 5  # As a share of the largest, and in rows.
_SATURATED = 0.75  # The most coefficients for each training row, with two to spare.
_LARGEST = 1e50  # The square of an error in units of a scale must not overflow.
_ON_GRID = 0.8  # The share of rows on a grid from which y counts as rounded.
_TINY = 1e-9  # A share of y's spread that is only rounding in the computer.
_RIDGE = 1e-13  # It keeps a variance finite.
# A row is far if the variance of its prediction exceeds so many of the noise's, plus
# so many of a usual row's. Far beyond that, it has a direction of X to itself.
_FAR, _UNUSUAL, _ALONE = 2, 20, 1e10


class Sample:
    """The rows that can be scored, and the labels of the `strays` that sway a fit."""

    def __init__(self, X: Any, y: Any, folds: int, seed: int) -> None:
        inputs.check_same_labels({"X": X, "y": y})
        indexes = [data.index for data in (y, X) if hasattr(data, "iloc")]
        name = "y" if getattr(y, "name", None) is None else f"y (column {y.name!r})"
        y, encoding = as_numbers(name, y), tables.Encoding(X)
        matrix, self.columns = encoding.encode(X, y.size), encoding.names
        labels = np.array(indexes[0] if indexes else range(y.size), dtype=object)
        if basis_of(matrix).shape[1] <= len(self.columns):
            fit(squared, X, y)  # It refuses collinear columns, by the reader's names.
        _check(name, matrix, y, labels, folds)

        values, repeats = self.tally = np.unique(y, return_counts=True)
        self.commonest, (second, most) = values[repeats.argmax()], np.sort(repeats)[-2:]
        self.step = _step(values, repeats)
        # A spike towers over the other values. So does the peak of a coarse rounding,
        # but that has most of the other rows beside it, on both sides.
        towers = most >= max(SPIKE * len(y), SPIKE_ROWS, 3 * second)
        steps = np.round((y - self.commonest) / self.step)
        below, above = np.sum(steps == -1), np.sum(steps == 1)
        is_peak = min(below, above) > 0 and 2 * (below + above) > len(y) - most
        self.has_spike = towers and not is_peak
        self.every_y, self.typical = y, np.median(abs(y[y != 0]))
        # A group of zeros has log mean −∞, unless the rows share half a typical y.
        self.lift = float(f"{self.typical / 2 / len(y):.1g}") * (y.min() == 0)
        self.has_zero_group = y.min() == 0 and _has_a_group_of_zeros(matrix, y)

        # A row that the other folds cannot predict says nothing about the noise.
        held = np.random.default_rng(seed).permutation(len(y)) % folds == np.c_[:folds]
        remoteness = _remoteness(matrix, held)
        kept = remoteness <= 1
        self.strays = [str(row) for row in labels[~kept & (remoteness < _ALONE)]]
        is_changed = not kept.all()
        while is_changed:  # One row's going may have left another alone.
            alone = _remoteness(matrix[kept], held[:, kept]) > _ALONE
            kept[kept], is_changed = ~alone, bool(alone.any())
        self.X, self.y, self.labels = matrix[kept], y[kept], labels[kept]
        self.folds = held[:, kept]

    def chief(self, sizes: Array) -> tuple[str, float]:
        """The few rows whose sizes are near the largest, in words, and their total."""
        rows = (-sizes).argsort()[:_MOST_CHIEF]
        rows = rows[sizes[rows] >= _CHIEF * sizes.max()]
        named = (f"{self.labels[row]} (y = {self.y[row]:g})" for row in rows)
        return f"row{'s' * (len(rows) > 1)} {', '.join(named)}", sizes[rows].sum()


def _check(name: str, X: Array, y: Array, labels: Array, folds: int) -> None:
    """Refuse data that are too few, too large, or without noise."""
    rows, columns = X.shape
    if y.shape != (rows,):
        raise ValueError(f"y has shape {y.shape}. Give shape ({rows},).")
    if not isinstance(folds, int | np.integer) or folds < 2:
        raise ValueError(f"folds must be a whole number from 2 up, but is {folds!r}.")
    needed = max(folds, _FEWEST_ROWS, (columns + 3) / _SATURATED * folds / (folds - 1))
    if rows < needed:
        raise ValueError(f"Too few rows: this X needs at least {np.ceil(needed):g}.")
    if abs(y).max() > _LARGEST:
        raise ValueError(
            f"{name} is beyond ±{_LARGEST:g} in row {labels[abs(y).argmax()]}, where "
            "compare stops. Correct or remove that row, or use larger units."
        )
    if np.ptp(y) == 0:
        raise ValueError(f"{name} is constant, so it has no noise to model.")
    if abs(y).max() < 1 / _LARGEST:
        raise ValueError(f"{name} is all below {1 / _LARGEST:g}. Use smaller units.")
    for target in [y, np.log(y)] if y.min() > 0 else [y]:
        if fit(squared, X, target - target[0]).risk <= (_TINY * target).var():
            raise ValueError(f"X determines {name} exactly. Is it a column of X?")


def _has_a_group_of_zeros(X: Array, y: Array) -> bool:
    try:
        fit(poisson, X, y)
    except NoMinimumError:
        return True
    return False


def _step(values: Array, repeats: Array) -> float:
    """The step to which most rows were rounded, or 0. A few may have been filled in."""
    votes = repeats * (values != values[repeats.argmax()])  # A spike is on any grid.
    # Try the median gap between common values and repeated ones, and then short ones.
    for least, share in (votes.mean(), 0.5), (1, 0.5), (0, 0.05), (0, 0):
        gaps = np.diff(points := values[repeats > least])
        if (wide := gaps[gaps > _TINY * np.ptp(values[votes > 0])]).size > 1:
            step = np.quantile(wide, share, method="lower")
            steps = (values - points[np.argmax(gaps == step)]) / step
            on_grid = abs(steps - steps.round()) < 1e-3  # Any two values are.
            if on_grid.sum() > 2 and votes @ on_grid >= _ON_GRID * votes.sum():
                return step
    return float(votes @ (values % 1 == 0) >= _ON_GRID * votes.sum())


def _remoteness(X: Array, folds: Array) -> Array:
    """The variance of each held-out prediction, as a share of what is tolerated."""
    X, variance = basis_of(X), np.empty(len(X))
    for held in folds:
        products = X[~held].T @ X[~held] + _RIDGE * np.eye(X.shape[1])
        variance[held] = np.sum(X[held] @ np.linalg.inv(products) * X[held], axis=1)
    return variance / (_FAR + _UNUSUAL * np.quantile(variance, 0.25))


def basis_of(X: Array) -> Array:
    """Orthonormal columns that span a constant and the columns of X, in any units."""
    from scipy.linalg import orth

    return orth(np.c_[np.ones(len(X)), np.nan_to_num(X / abs(X).max(axis=0))])
