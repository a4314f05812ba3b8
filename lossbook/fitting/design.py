"""The columns of X, recast so that neither units nor correlation trouble a solver."""

import numpy as np

from lossbook.contract import Array

_RESOLUTION = 1e-13  # Columns that agree to 13 digits are the same column.
_GUILTY = 1e-6  # A column with this share of the largest growth is one that cancels.
_SHIFT = 1e-11  # More than the rounding in a sum of products.
WELL_CONDITIONED = 1e3  # The most that one pass may magnify a column and be trusted.


class Design:
    """An orthonormal basis for X's columns. A solver looks for a `point` in it.

    The model's linear predictor is ``basis.T @ point``, and its penalty is
    ``point @ penalty @ point``.
    """

    def __init__(
        self, X: Array, names: list[str], weights: Array, intercept: bool, l2: float
    ) -> None:
        self.X, self.names, self.weights = X, names, weights
        self.intercept, self.l2, first = intercept, l2, int(intercept)
        self.basis = np.empty((first + X.shape[1], len(X)))
        self.basis[:first], columns = 1, self.basis[first:]
        # A power of two changes no digit, and keeps the squares below in range.
        self.unit = np.ldexp(0.5, np.frexp(np.abs(X.T, out=columns).max(axis=1))[1])
        np.divide(X.T, self.unit[:, None], out=columns)
        centre = columns.dot(weights) * intercept
        columns -= centre[:, None]
        spread = np.sqrt(np.square(columns).dot(weights))
        constant = spread < _RESOLUTION
        columns[constant], spread[constant] = 0, 1
        self.centre, self.spread = centre * self.unit, spread * self.unit

        # Dividing by the Cholesky factor of their products makes columns orthonormal.
        # Nearly collinear ones need a second pass, and a shift to survive the first.
        self.inverse = np.eye(len(self.basis))
        ridge, growth = l2**0.5 * spread[:, None] * self.inverse[first:], np.inf
        while growth > WELL_CONDITIONED:
            products = self.products(weights) + ridge.T.dot(ridge)
            np.fill_diagonal(
                products, products.diagonal() * (1 + _SHIFT) + _RESOLUTION**3
            )
            factor = np.linalg.inv(np.linalg.cholesky(products, upper=True))
            if intercept:  # It is 1 but for rounding, and a median should be exact.
                factor[0, 0] = 1
            self.basis, ridge = factor.T.dot(self.basis), ridge.dot(factor)
            self.inverse, growth = self.inverse.dot(factor), abs(factor).max()
            self.condition = abs(self.inverse).max()
            if not self.condition < 1 / _RESOLUTION:
                raise self._collinear()
        self.penalty = ridge.T.dot(ridge)

    def products(self, costs: Array) -> Array:
        """Σ cost · b bᵀ over the rows b of the basis: the curvature of a fit."""
        return (self.basis * costs).dot(self.basis.T)

    def coefficients(self, point: Array) -> tuple[Array, Array]:
        """The intercept and coefficients of a point, in the units of X."""
        solved = self.inverse.dot(point)
        coef = (solved[int(self.intercept) :].T / self.unit).T
        return (solved[0] - self.centre.dot(coef)) * self.intercept + 0.0, coef

    def point(self, intercept: Array, coef: Array) -> Array:
        """The inverse of `coefficients`."""
        level = [intercept + self.centre @ coef] * self.intercept
        return np.linalg.solve(self.inverse, [*level, *(coef.T * self.unit).T])

    def project(self, values: Array) -> Array:
        """The point whose linear predictor is nearest to `values`."""
        return self.basis.dot((self.weights * values.T).T)

    def named(self, chosen: Array) -> str:
        """The reader's own names for the chosen columns, each given once."""
        return ", ".join({repr(self.names[j]): 0 for j in np.flatnonzero(chosen)})

    def _collinear(self) -> ValueError:
        # The columns that had to be magnified most are those that cancel.
        growth = abs(self.inverse[int(self.intercept) :]).max(axis=1)
        guilty = self.named(chosen := growth > _GUILTY * growth.max())
        fault = f"These columns of X are collinear or constant: {guilty}. Drop one"
        if (rows := np.count_nonzero(self.weights)) < (size := len(self.basis)):
            fault = (
                f"Too few rows: {rows} cannot determine {size} coefficients. Add rows"
            )
        elif chosen.sum() == 1:
            fault = f"Column {guilty} of X is constant. Drop it"
        return ValueError(f"{fault}. In fit, a small l2 also makes the answer unique.")
