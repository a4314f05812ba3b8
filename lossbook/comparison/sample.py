"""The rows in folds, and what the targets show of how they were recorded."""

import numpy as np

from lossbook.contract import Array

INNER_FOLDS = 4
SPIKE = 0.1  # the share of rows at one value that a family must account for
SPIKE_ROWS = 5  # Fewer equal values than this are no spike in any sample.
_ON_GRID = 0.8  # the share of rows on a grid from which y counts as rounded
_STEERING = 0.5  # a leverage this far above the mean
_SAME_COLUMN = 1e-13  # Columns that agree to 13 digits are the same column.


class Sample:
    """`X` and `y`, each row's `fold`, and the rows that can be `scored`."""

    def __init__(self, X: Array, y: Array, folds: int, seed: int) -> None:
        self.X, self.y, self.folds = X, y, folds
        order = np.random.default_rng(seed).permutation(len(y))
        self.fold, self.inner_fold = order % folds, order * INNER_FOLDS // len(y)
        # A row whose category is in no other fold has no prediction to be judged by.
        self.scored = np.ones(len(y), dtype=bool)
        for held in (self.fold == k for k in range(folds)):
            self.scored[held] = ~split_columns(X, ~held)[1][held]
        # The miss on a row that outweighs all others in X says little of the noise.
        spanned = np.c_[np.ones(len(y)), split_columns(X, self.scored)[0]]
        leverage = np.sum(np.linalg.qr(spanned * self.scored[:, None])[0] ** 2, axis=1)
        self.steers = leverage > leverage.mean() + _STEERING
        values, repeats = np.unique(y, return_counts=True)
        self.commonest, (second, most) = values[repeats.argmax()], np.sort(repeats)[-2:]
        # A spike towers over the other values, and they are spread thin.
        towers = most >= max(SPIKE * len(y), SPIKE_ROWS, 3 * second)
        self.has_spike = towers and 4 * second <= len(y) - most
        self.step = _step(y[y != self.commonest], values, values[repeats > 1])
        self.may_be_counts = y.min() >= 0 and (y == y.round()).all()
        self.typical = np.median(np.abs(y[y != 0]))
        # An exact zero stands for anything below the least amount on record.
        self.zero_width = self.step or np.abs(y[y != 0]).min()


def resolution(y: Array) -> float:
    """The smallest residual that is noise in y and not rounding in the computer."""
    values = np.unique(y)
    spread = np.median(np.abs(values - np.median(values)))
    return max(1e-9 * spread, 1e-14 * np.median(np.abs(values)))


def _step(rows: Array, values: Array, repeated: Array) -> float:
    """The step to which most rows were rounded, or 0. A few may have been filled in."""
    for points, share in (repeated, 0.5), (values, 0):  # the median gap, then the least
        gaps = np.diff(points)
        if (wide := gaps[gaps > resolution(values)]).size > 1:
            step = np.quantile(wide, share, method="lower")
            steps = (rows - points[:-1][gaps == step][0]) / step
            if np.isclose(steps, steps.round(), rtol=0, atol=1e-3).mean() >= _ON_GRID:
                return float(step)
    return float((rows == rows.round()).mean() >= _ON_GRID)


def split_columns(X: Array, rows: Array) -> tuple[Array, Array]:
    """X in the directions that `rows` span, and which other rows lie outside them."""
    unit = np.abs(X[rows]).max(axis=0)
    scaled = X / np.where(unit > 0, unit, 1)
    scaled -= scaled[rows].mean(axis=0)
    _, sizes, directions = np.linalg.svd(scaled[rows], full_matrices=False)
    spanned = sizes > _SAME_COLUMN * np.sqrt(len(X))
    idle, small = directions[~spanned], np.sqrt(_SAME_COLUMN)
    outside = (np.abs(scaled @ idle.T) > small).any(axis=1)
    outside |= (np.abs(scaled) > 1 / small).any(axis=1)  # a wild value, such as 1e30
    return scaled @ directions[spanned].T, outside
