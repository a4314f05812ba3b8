"""A fitted model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lossbook.contract import OUTPUTS, Array
from lossbook.contract.tables import Encoding


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A linear model, whose output is ``X @ coef + intercept``.

    For a loss on a ``probability``, that sum is the logit.

    Examples:
        >>> from lossbook.fitting import fit
        >>> from lossbook.losses import squared
        >>> fit(squared, [0, 1, 2], [1, 3, 5]).predict([10, 20]).round(9)
        array([21., 41.])
    """

    #: One coefficient for each column of X; with K classes, K for each.
    coef: Array
    #: A number; with K classes, an array of K.
    intercept: Any
    #: The mean loss on the training data, with their weights and without the penalty.
    risk: float
    #: The names of the columns of X, with one such as "city = Bern" for a category.
    columns: tuple[str, ...]
    # The loss is kept by name alone, so that every fit can be pickled.
    _loss: str
    _output: str
    _encoding: Encoding
    _rounding: Array  # The size below which each coefficient is only rounding.

    def predict(self, X: Any = None) -> Array:
        """Answer on the scale of y: a value, a rate, a probability or a class.

        With K classes, each row has K probabilities. A constant model needs no X.
        """
        matrix = self._encoding.encode(X)
        link = OUTPUTS[self._output.replace("probability", "logit")].inverse_link
        with np.errstate(over="ignore"):
            answers = link(matrix @ self.coef + self.intercept)
        return answers[0] if np.ndim(X) == 0 else answers

    def __repr__(self) -> str:
        values = np.array([self.intercept, *self.coef])
        values[(self._rounding >= abs(values).T).T] = 0
        names = ["intercept", *self.columns]
        cells = [[f"{v:.4g}" for v in np.atleast_1d(row)] for row in values]
        left = max(map(len, names))
        width = max(len(cell) for row in cells for cell in row)
        lines = [
            f"  {name:<{left}}" + "".join(f"  {cell:>{width}}" for cell in row)
            for name, row in zip(names, cells, strict=True)
        ]
        has_units = OUTPUTS[self._output].has_units
        risk = (self.risk if has_units else round(self.risk, 12)) + 0.0
        return "\n".join([f"Fit with {self._loss}: risk {risk:.4g}", *lines])
