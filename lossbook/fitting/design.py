"""The columns of X, recast so that neither units nor correlation trouble a solver."""

import numpy as np

from lossbook.contract import Array

_RESOLUTION = 1e-13  # Columns that agree to 13 digits are the same column.
_GUILTY = 1e-6  # A column with this share of the largest growth is one that cancels.
_SHIFT = 1e-11  # More than the rounding in a sum of products.
_TRUSTED = 100  # The most that plain arithmetic may magnify a column.


class Design:
    """An orthonormal basis for X's columns. A solver looks for a `point` in it.

    The model's linear predictor is ``point @ basis``, its coefficients (any intercept
    first) are ``inverse @ point / unit``, and its penalty ``point @ penalty @ point``.
    """

    def __init__(
        self, X: Array, names: list[str], weights: Array, intercept: bool, l2: float
    ) -> None:
        self.names, self.weights, self.intercept, self.l2 = (
            names,
            weights,
            intercept,
            l2,
        )
        # Memory that is asked for in one piece is much quicker to get.
        first = int(intercept)
        scaled, self.basis, self._spare = np.empty((3, first + X.shape[1], len(X)))
        scaled[:first], scaled[first:] = 1, X.T
        # A power of two changes no digit, and keeps the squares below in range.
        self.unit = np.ldexp(0.5, np.frexp(np.abs(scaled, out=self.basis).max(1))[1])
        scaled /= self.unit[:, None]
        centre = scaled.dot(weights) * intercept
        centre[0] = 0
        np.subtract(scaled, centre[:, None], out=self.basis)
        self.inverse = np.eye(len(centre))
        self.inverse[0] -= centre

        products = self.products(weights)
        self.spread = np.sqrt(products.diagonal())
        ridge = np.diag(l2**0.5 * np.where(self.spread > _RESOLUTION, self.spread, 1))
        ridge, lengths = ridge[first:], self.spread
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
            self.basis = _careful_product(self.inverse.T, scaled)
            products = self.products(weights)
            lengths = np.sqrt(products.diagonal())
        self.basis = factor.T.dot(self.basis, out=scaled)
        self.penalty = ridge.T.dot(ridge)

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
