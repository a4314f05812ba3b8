"""Calling an unknown loss: what kind of y it takes, and how it wants it written."""

from dataclasses import replace
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from lossbook.calculus import SAME, require_same_rows, vet
from lossbook.contract import Array, Loss, resolve
from lossbook.contract.links import sigmoid

# Gains and losses that cancel to this share count as equal: an epsilon is no fault.
TOLERANCE = 1e-3
MOST_CLASSES = 30
_ONE_OUTPUT = np.ones(7), np.linspace(0.2, 0.8, 7)  # A batch that suits any such loss.


class Kind(Enum):
    """What y is: some ordinary values, the range of sizes tried, and its bounds."""

    RESIDUAL = [0.0], (1e-7, 1e9), -np.inf, np.inf  # Only y - prediction matters.
    REAL = [2.0, -2.3, -0.4, -40.0], (0.01, 1e7), -np.inf, np.inf
    POSITIVE = [2.2, 1.3, 6.5], (0.01, 1e7), 0, np.inf
    COUNT = [2.0, 5.0, 9.0], (0.5, 1e7), 0, np.inf
    SHARE = [0.35, 0.1, 0.8], (0.01, 0.95), 0, 1
    CLASS = None, (0.1, 1e5), 0, 1  # The sizes are those of logits.

    def __init__(self, ordinary: list, sizes: tuple, low: float, high: float) -> None:
        self.ordinary, self.sizes, self.low, self.high = ordinary, sizes, low, high

    def holds(self, values: Array) -> Array:
        """Which values lie strictly between the bounds."""
        return (self.low < values) & (values < self.high)


class Bench:
    """A loss that can be called on any arrays that broadcast, without checks.

    Attributes:
        direct: Whether the output is a guess at y, with no log or logit between.
        fenced: Whether that guess must also stay above 0.
        centre: The cheapest residual, which is 0 unless the noise is off centre.
    """

    refusal: Exception | None = None  # The first error that the loss raised.
    centre = 0.0
    signed = winner_first = False  # It wants labels of ±1, or takes the first to win.

    def __init__(self, loss: Loss) -> None:
        given = resolve(loss)  # It gets copies, in case it works in place.
        self.loss = replace(
            given, formula=lambda y, z: given.formula(y.copy(), z.copy())
        )
        self.output = self.loss.output.name
        self.multiclass = self.loss.output.targets == "class"
        y, at = self._accepted_batch()
        self.precision = vet(self.loss, y, at)
        count = at.shape[1] if self.multiclass else 2
        self.classes = 3 if count > MOST_CLASSES else count  # Then any number will do.
        if self.output in ("score", "logit", "score_gap"):
            self._find_labels()
        self.direct = self.output in ("prediction", "probability")
        self.label = self.output.replace("_", " ")
        self.kind = self._find_kind()
        self.fenced = self.direct and self.kind.low == 0
        self.ordinary = np.array(self.kind.ordinary or range(self.classes))
        self._check_rows_are_independent()

    def __call__(self, y: ArrayLike, at: ArrayLike) -> Array:
        """The loss. It is given flat arrays, as it is in a fit."""
        at = np.asarray(at)
        row = at.shape[-1:] if self.multiclass else ()
        shape = np.broadcast_shapes(np.shape(y), self.loss.output.samples(at))
        at = np.broadcast_to(at, shape + row).reshape(-1, *row)
        y = np.broadcast_to(y, shape).ravel().astype(int if row else at.dtype)
        y = 2 * y - 1 if self.signed else y
        at = (2 * y - 1) * at if self.winner_first else at
        return self._where_defined(y, at).reshape(shape)

    def link(self, value: Array) -> Array:
        """The output that predicts this number or, for classes, these logits."""
        if self.kind is Kind.CLASS and not self.multiclass:
            log_odds = value[..., 1] - value[..., 0]
            return sigmoid(log_odds) if self.direct else log_odds
        if self.direct or self.multiclass:
            return value
        return np.log(value / (1 - value) if self.kind is Kind.SHARE else value)

    def predicting(self, y: ArrayLike, value: Array) -> Array:
        """The loss of predicting this number or, for classes, these logits."""
        return self(y, self.link(value))

    def off_by(self, y: Array, step: Array) -> Array:
        """The valid output that is a step too high for y or, for a class, too low."""
        if self.kind is Kind.CLASS:
            return self.link(-step[..., None] * np.eye(self.classes)[y])
        if self.direct and self.kind is Kind.SHARE:
            return sigmoid(np.log(y / (1 - y)) + step)
        if self.fenced:
            return y * np.where(step < 0, np.exp(step), 1 + step)
        return self.link(y) - self.centre + step

    def sizes(self, count: int) -> Array:
        """Residuals, or else values of y, of every size and sign allowed."""
        y = np.geomspace(self.kind.sizes[0], self.kind.sizes[1], count)
        y[1::2] *= -1 if self.kind is Kind.REAL else 1
        return np.ceil(y) if self.kind is Kind.COUNT else y

    def targets(self, count: int) -> Array:
        """Values of y. A loss on residuals needs only y = 0."""
        few = self.kind in (Kind.RESIDUAL, Kind.CLASS)
        return np.resize(self.ordinary, count) if few else self.sizes(count)

    def _where_defined(self, y: Array, at: Array) -> Array:
        """The loss, or NaN for the rows that it refuses."""
        if (values := self._attempt(y, at)) is not None:
            return values
        half = len(y) // 2
        if all(self._attempt(y[[row]], at[[row]]) is None for row in (0, half, -1)):
            return np.full(len(y), np.nan)
        first = self._where_defined(y[:half], at[:half])
        return np.append(first, self._where_defined(y[half:], at[half:]))

    def _attempt(self, y: Array, at: Array) -> Array | None:
        try:
            return self.loss.unchecked(y, at)
        except Exception as error:  # It may check its input, or index past a class.
            self.refusal = self.refusal or error
            return None

    def _accepted_batch(self) -> tuple[Array, Array]:
        """Ordinary inputs that suit the loss, with as many classes as it takes."""
        for count in range(MOST_CLASSES + 1, 1, -1):
            y = np.arange(2 * count + 1) % count
            logits = np.sin(np.outer(y + 1, y[:count]))
            batch = (y, logits) if self.multiclass else _ONE_OUTPUT
            if self._attempt(*batch) is not None:
                return batch
        raise ValueError(
            f"{self.refusal}\n\nTo be explained, {self.loss.name} must take whole "
            "arrays of any length (use np, not math), with one output or up to "
            f"{MOST_CLASSES} class logits a row. Fix any other with functools.partial."
        ) from self.refusal

    def _find_labels(self) -> None:
        minus, zero, one = self([[-1], [0], [1]], np.linspace(-3, 3, 12))
        self.winner_first = self.output == "score_gap" and (zero == one).all()
        # With ±1, y = 0 favours neither sign, and y = -1 pays more for a high score.
        is_neutral = np.ptp(zero - zero[::-1]) <= TOLERANCE * np.ptp(one)
        self.signed = is_neutral and minus[0] < minus[-1] and zero[-1] <= minus[-1]

    def _find_kind(self) -> Kind:
        """The widest set of targets on which the loss makes sense."""
        if self.loss.output.targets in ("class", "label"):
            return Kind.CLASS
        if self.loss.output.targets == "soft label":
            ends, share = np.isfinite(self(np.c_[[0, 0.35]], [0.23, 0.41, 0.77]))
            return Kind.SHARE if share.all() and not ends.any() else Kind.CLASS
        if self.direct and self._sees_only_residuals():
            return Kind.RESIDUAL
        defined = []
        for kind in list(Kind)[1:-1] if self.direct else (Kind.POSITIVE, Kind.COUNT):
            y = np.array(kind.ordinary[-3:])  # No later kind can take these.
            guesses = np.r_[np.outer([1.01, 0.3, 0.1, 1.2, 1e-3], y), [abs(y) / 100]]
            values = self(y, guesses if self.direct else np.log(guesses))
            if np.isfinite(values[0]).all() and not np.isnan(values).any():
                defined.append(kind)
                # For some y, the best guess must lie between 0 and just beyond y.
                if (values[:3].min(axis=0) < values[3:].min(axis=0)).any():
                    return kind
        return defined[0] if defined else Kind.POSITIVE

    def _sees_only_residuals(self) -> bool:
        # Short binary fractions keep a residual exact when both its ends are moved.
        digits = np.random.default_rng(0).integers(-64, 65, (2, 40, 50))
        y, at = digits * 2.0 ** np.arange(-25, 25)
        there, here = self(y, at), self(y - at, 0.0)
        everyday = np.nan_to_num(np.ptp(here[:, 18]), posinf=0)
        return np.allclose(there, here, SAME, SAME**2 * everyday, equal_nan=True)

    def _check_rows_are_independent(self) -> None:
        """Refuse a loss whose value for a row changes with the rest of the batch."""
        rng = np.random.default_rng(0)
        y = rng.choice(np.r_[self.ordinary, self.targets(9)[:5]], 40)
        at = self.off_by(y, rng.normal(size=40))
        parts = np.r_[self(y[:7], at[:7]), self(y[7:], at[7:])]
        require_same_rows(self.loss, self(y, at), parts, self.precision)
