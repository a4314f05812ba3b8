"""How a claim is tested: on random draws, with rounding allowed for.

Each claim says that some average of changes in the loss is never negative. "Convex"
averages the steps to two neighbours; "the mean" and "proper" average, over y, the step
to a rival prediction. One draw whose `Reading.sign` is negative refutes the claim.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lossbook.contract import Array

# Gains and losses that cancel to this share count as equal: an epsilon is no fault.
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Reading:
    """Measured values, and how much of each may be rounding."""

    values: Array
    doubt: Array

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.values[index], self.doubt[index])

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.values - other.values, self.doubt + other.doubt)

    @property
    def sign(self) -> Array:
        """1 or -1 where a value is clearly positive or negative, and otherwise 0."""
        return (self.values > self.doubt) * 1 - (self.values < -self.doubt)

    def average(self, weights: Array, tolerance: float = TOLERANCE) -> Self:
        """The weighted average along the first axis."""
        doubt = self.doubt + tolerance * abs(self.values)
        return type(self)((weights * self.values).sum(0), (weights * doubt).sum(0))


def common_ratio(ratios: Array) -> float | None:
    """The one positive value that all these ratios share, if they do."""
    ratios = ratios[~np.isnan(ratios)]
    middle = float(np.median(ratios)) if ratios.size else 0
    shared = np.allclose(ratios, middle, TOLERANCE)
    return middle if 0 < middle < np.inf and shared else None


def draw_scales(count: int, smallest: float, largest: float) -> Array:
    """Seeded sizes in rising order that leave no gap, with most of everyday size."""
    ranks = (np.arange(count) + np.random.default_rng(0).random(count)) / count
    knots = np.geomspace(smallest, largest, 7)[[0, 1, -2, -1]]
    knots[1:3] = max(knots[1], 0.1), min(knots[2], 1e3)
    return np.exp(np.interp(ranks, [0, 0.2, 0.8, 1], np.log(knots)))


def spread(values: Array) -> Array:
    """The range of the finite values along the last axis, or NaN if there are none."""
    finite = np.where(np.isfinite(values), values, np.nan)
    return np.fmax.reduce(finite, -1) - np.fmin.reduce(finite, -1)
