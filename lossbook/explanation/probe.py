"""An unknown loss under test: what kind it is, and how far to trust its digits."""

from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from lossbook.calculus import SAME, Curve, require_same_rows
from lossbook.contract import Array, Loss
from lossbook.contract.functions import invalid_loss
from lossbook.contract.links import sigmoid
from lossbook.explanation.bench import Bench
from lossbook.explanation.evidence import TOLERANCE, Reading, lowest

RUNGS = 32  # The ladder of distances doubles in this many rungs, from 1e-8 to 1e12.
LADDER = 2 ** np.arange(-26.7, 40, 1 / RUNGS)
BOTH_WAYS = np.r_[-LADDER[::-1], 0, LADDER]
_SAFETY = 4  # Doubt is this many times the rounding that was seen.
_NEIGHBOURS = 16
_NUDGE = 3e-6  # As a share of the input. A hidden float32 can still feel it.


class Kind(Enum):
    """What y is: some ordinary values, the range of sizes tried, and its bounds."""

    RESIDUAL = [0.0], (1e-7, 1e9), -np.inf, np.inf  # Only y - prediction matters.
    REAL = [2.0, -2.3, -0.4, -40.0], (0.01, 1e7), -np.inf, np.inf
    POSITIVE = [2.2, 1.3, 6.5], (0.01, 1e7), 0, np.inf
    COUNT = [2.0, 5.0, 9.0], (0.5, 1e7), 0, np.inf
    SHARE = [0.35, 0.1, 0.8], (0.01, 0.99), 0, 1
    CLASS = None, (0.1, 1e5), 0, 1  # The sizes are those of logits.

    def __init__(self, ordinary: list, sizes: tuple, low: float, high: float) -> None:
        self.ordinary, self.sizes, self.low, self.high = ordinary, sizes, low, high

    def holds(self, values: Array) -> Array:
        """Which values lie strictly between the bounds."""
        return (self.low < values) & (values < self.high)


class Probe(Bench):
    """A loss on the bench, whose kind and rounding have been measured.

    Attributes:
        direct: Whether the output is a guess at y, with no log or logit between.
        fenced: Whether that guess must also stay above 0.
        unit: The size of an everyday change in the loss, by which to judge others.
        centre: The cheapest residual, which is 0 unless the noise is off centre.
    """

    centre = period = _floor = 0.0

    def __init__(self, loss: Loss) -> None:
        super().__init__(loss)
        self.direct = self.output in ("prediction", "probability")
        self.label = self.output.replace("_", " ")
        self.kind = self._find_kind()
        self.fenced = self.direct and self.kind.low == 0
        self.ordinary = np.array(self.kind.ordinary or range(self.classes))
        self._check_rows_are_independent()
        self._measure_rounding()
        if self.kind is Kind.RESIDUAL:
            self.centre = self._cheapest(np.outer(np.r_[0, LADDER], [1, -1]))
            self.period = self._find_period()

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
        y = np.geomspace(*self.kind.sizes, count)
        y[1::2] *= -1 if self.kind is Kind.REAL else 1
        return np.ceil(y) if self.kind is Kind.COUNT else y

    def targets(self, count: int) -> Array:
        """Values of y. A loss on residuals needs only y = 0."""
        few = self.kind in (Kind.RESIDUAL, Kind.CLASS)
        return np.resize(self.ordinary, count) if few else self.sizes(count)

    def doubt(self, values: Array) -> Array:
        """How much of each value may be rounding, to judge by everyday inputs."""
        return _SAFETY * (self._floor + self.precision * abs(values))

    def read(self, curve: Curve, at: Array) -> Reading:
        """A curve's values, each doubted by its own wobble and that of the next few.

        Wobble is the third difference over four close points: only rounding gives any.
        """
        nudge = max(_NUDGE, self.precision**0.5)
        values, *close = (curve(at * (1 - k * nudge)) for k in range(4))
        wobble = np.nan_to_num(abs(np.diff([values, *close], 3, axis=0)), posinf=0)
        nearby = np.convolve(wobble.ravel(), np.ones(_NEIGHBOURS))[_NEIGHBOURS - 1 :]
        return Reading(values, self.doubt(values) + nearby.reshape(values.shape))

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

    def _measure_rounding(self) -> None:
        y, steps = self.ordinary[:, None], np.arange(-30, 31) / 10
        everyday = self.read(lambda step: self(y, self.off_by(y, step)), steps)
        values, everywhere = everyday.values, self(y, self.off_by(y, BOTH_WAYS))
        if np.isnan(values).mean() > 1 / 3 or not np.isfinite(everywhere).any():
            raise invalid_loss(self.loss.name, "returns NaN or inf on ordinary inputs")
        if (everywhere == everywhere[:, :1]).all():
            raise invalid_loss(self.loss.name, f"ignores its {self.output}")
        rises = values - np.fmin.reduce(values, axis=1, keepdims=True)
        rises = rises[np.isfinite(rises) & (rises > 0)]
        self.unit = float(np.median(rises)) if rises.size else 0.0
        usual = np.median(np.nan_to_num(everyday.doubt)) / _SAFETY
        self._floor = min(usual, TOLERANCE * self.unit)

    def _check_rows_are_independent(self) -> None:
        """Refuse a loss whose value for a row changes with the rest of the batch."""
        rng = np.random.default_rng(0)
        y = rng.choice(np.r_[self.ordinary, self.targets(9)[:5]], 40)
        at = self.off_by(y, rng.normal(size=40))
        parts = np.r_[self(y[:7], at[:7]), self(y[7:], at[7:])]
        require_same_rows(self.loss, self(y, at), parts, self.precision)

    def ignored(self) -> list[int]:
        """The few whole values of y, if any, that the loss takes for a missing one."""
        y = np.r_[-9999, -1000:1001, 9999]
        costs = self.predicting(y[:, None], np.array([0.3, 1.7, 90, 2e4]))
        found = y[np.ptp(costs, axis=1) == 0]
        return found.tolist() if len(found) < 4 else []

    def _cheapest(self, residuals: Array) -> float:
        """The residual of least loss, or 0 if the loss falls without end."""
        best = lowest(lambda r: self(r[..., 0], 0.0), residuals.reshape(-1, 1)).item()
        return best if abs(best) < LADDER[-RUNGS] else 0.0

    def _find_period(self) -> float:
        """How often the loss repeats, as a loss on an angle does, or else 0."""
        rise = self(self.centre + LADDER, 0.0) - self(self.centre, 0.0)
        peak = np.fmax.accumulate(rise)
        back_down = (rise < peak / 10) & (peak > TOLERANCE * self.unit)
        period = self._cheapest(self.centre + LADDER[back_down.argmax()]) - self.centre
        turns = self(period * np.add.outer([0, 1, -3], np.linspace(0.01, 0.97)), 0.0)
        repeats = np.ptp(turns, axis=0).max() < 10 * TOLERANCE * np.ptp(turns[0])
        return period if repeats else 0.0
