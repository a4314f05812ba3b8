"""How a claim is tested: on many trials, with rounding allowed for.

Each claim says that some average of changes in the loss is never negative. "Convex"
averages the steps to two neighbours; "the mean" and "proper" average, over y, the step
to a rival prediction. One trial whose `Reading.sign` is negative refutes the claim.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lossbook.calculus import Curve
from lossbook.contract import Array

# Gains and losses that cancel to this share count as equal: an epsilon is no fault.
TOLERANCE = 1e-3
_SEARCH_STEPS = 120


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


def lowest(costs: Curve, guesses: Array) -> Array:
    """The lowest point of each cost, which is a row of what `costs` returns.

    From the best guess it steps along each axis: further after a gain, less after none.
    """
    axes = np.eye(guesses.shape[1])
    moves = np.vstack([0 * axes[0], axes, -axes])
    points = guesses[np.fmin(costs(guesses[None]), np.inf).argmin(axis=1)]
    stride = abs(points).max(axis=1, keepdims=True) / 4
    for _ in range(_SEARCH_STEPS):
        tries = points[:, None] + stride[:, None] * moves
        choice = np.fmin(costs(tries), np.inf).argmin(axis=1)
        points = points + stride * moves[choice]
        stride *= np.where(choice[:, None] > 0, 1.2, 0.4)
    return points
