"""The columns of X, recast so that neither units nor correlation trouble a solver."""

import numpy as np

from lossbook.contract import Array

_RESOLUTION = 1e-13  # Columns that agree to 13 digits are the same column.
_GUILTY = 1e-6  # A column with this share of the largest growth is one that cancels.
_SHIFT = 1e-11  # More than the rounding in a sum of products.
_SAMPLE = 500  # So many rows are enough to show what is typical.
_TRUSTED = 100  # The most that plain arithmetic may magnify a column.


class Design:
    """An orthonormal basis for X's columns. A solver looks for a `point` in it.

    The model's linear predictor is ``point @ basis``, and its penalty is
    ``point @ penalty @ point``. Among the coefficients, any intercept comes first.
    """

    def __init__(
        self, X: Array, names: list[str], weights: Array, intercept: bool, l2: float
    ) -> None:
        self.names, self.weights = names, weights
        self.intercept, self.l2, first = intercept, l2, int(intercept)
        self.sample = slice(None, None, 1 + len(X) // _SAMPLE)
        # Memory that is asked for in one piece is much quicker to get.
        self.basis, self._spare = np.empty((2, first + X.shape[1], len(X)))
        self.basis[:first], self.basis[first:] = 1, X.T
        # A power of two changes no digit, and keeps the squares below in range.
        self.unit = np.ldexp(0.5, np.frexp(np.abs(self.basis, self._spare).max(1))[1])
        self.basis /= self.unit[:, None]
        centre = self.basis.dot(weights) * intercept
        centre[0] = 0
        self.basis -= centre[:, None]
        self.inverse = np.eye(len(centre))
        self.inverse[0] -= centre

        products = self.products(weights)
        lengths = self.spread = np.sqrt(products.diagonal())
        ridge = np.empty((0, len(centre)))
        if l2:  # It acts like one more row for each column. A constant has no spread.
            spreads = np.where(lengths > _RESOLUTION, lengths, 1)
            ridge = l2**0.5 * np.diag(spreads)[first:]
        # Dividing by the Cholesky factor of their products makes columns orthonormal.
        # Nearly collinear ones need more passes, and a shift to survive the first.
        while True:
            products += ridge.T.dot(ridge)
            products.flat[:: len(centre) + 1] += _SHIFT * lengths**2 + _RESOLUTION**3
            factor = np.linalg.inv(np.linalg.cholesky(products, upper=True))
            if intercept:  # It is 1 but for rounding, and a median should be exact.
                factor[0, 0] = 1
            self.inverse, ridge = self.inverse.dot(factor), ridge.dot(factor)
            if not abs(self.inverse).max() < 1 / _RESOLUTION:
                raise self._collinear()
            if abs(factor.T * lengths).max() < _TRUSTED:
                break
            scaled = np.vstack([np.ones((first, len(X))), X.T]) / self.unit[:, None]
            self.basis = _careful_product(self.inverse.T, scaled)
            products = self.products(weights)
            lengths = np.sqrt(products.diagonal())
        self.basis, self._spare = factor.T.dot(self.basis, self._spare), self.basis
        self.penalty = ridge.T.dot(ridge)

    def coefficients(self, point: Array) -> Array:
        """A point's coefficients in the units of X, with a column for each class."""
        return (point.dot(self.inverse.T) / self.unit).T

    def point(self, coefficients: Array) -> Array:
        return np.linalg.solve(self.inverse, (coefficients.T * self.unit).T).T.ravel()

    def products(self, costs: Array) -> Array:
        """Σ cost · b bᵀ over the samples b in the basis: the curvature of a fit."""
        return np.multiply(self.basis, costs, out=self._spare).dot(self.basis.T)

    def project(self, values: Array) -> Array:
        """The point whose linear predictor is nearest to `values`."""
        return (values.T * self.weights).dot(self.basis.T).ravel()

    def named(self, chosen: Array) -> str:
        """The reader's own names for the chosen coefficients, each given once."""
        places = np.flatnonzero(chosen[int(self.intercept) :])
        return ", ".join(dict.fromkeys(repr(self.names[j]) for j in places))

    def _collinear(self) -> ValueError:
        # The columns that had to be magnified most are those that cancel.
        growth = abs(self.inverse).max(axis=1)
        guilty = self.named(growth > _GUILTY * growth.max())
        fault = f"These columns of X are collinear or constant: {guilty}. Drop one"
        if (rows := np.count_nonzero(self.weights)) < len(growth):
            fault = f"Too few rows: {rows}, for {len(growth)} coefficients. Add rows"
        return ValueError(f"{fault}. In fit, a small l2 also makes the answer unique.")


def _careful_product(left: Array, right: Array) -> Array:
    """left @ right where much cancels: the leading bits exactly, and then the rest."""
    bits = (52 - len(right).bit_length()) // 2

    def leading(rows: Array) -> Array:
        unit = np.ldexp(1.0, np.frexp(abs(rows).max(axis=1, keepdims=True))[1] - bits)
        return np.rint(rows / unit) * unit

    a, b = leading(left), leading(right)
    return a @ b + (a @ (right - b) + (left - a) @ right)
