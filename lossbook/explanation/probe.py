"""An unknown loss under test: what kind it is, and how far to trust its digits."""

from enum import Enum
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from lossbook.calculus import SAME, Curve, require_same_rows
from lossbook.contract import Array, Loss
from lossbook.contract.functions import invalid_loss
from lossbook.contract.links import sigmoid
from lossbook.explanation.bench import Bench
from lossbook.explanation.evidence import TOLERANCE, Reading, draw_scales, spread

# Distances from 1e-12 to 1e12, doubling every four steps.
LADDER = 2 ** (np.arange(-160, 161) / 4)
BOTH_WAYS = np.r_[-LADDER[::-1], 0, LADDER]
_SAFETY = 4  # Doubt is this many times the rounding that was seen.
_NUDGE = 3e-6  # As a share of the input. A hidden float32 can still feel it.


class Kind(Enum):
    """What y is, as far as the loss shows, with some ordinary values of it."""

    RESIDUAL = (0.0,)  # Any number, and only y - prediction matters.
    REAL = 2.0, -2.3, -0.4, -40.0
    POSITIVE = 2.2, 1.3, 6.5
    COUNT = 2.0, 5.0, 9.0
    SHARE = 0.35, 0.1, 0.8
    CLASS = ()


class Probe(Bench):
    """A loss on the bench, whose kind and rounding have been measured.

    Attributes:
        direct: Whether the output is a guess at y, with no log or logit between.
        unit: The size of an everyday change in the loss, by which to judge others.
        centre: The cheapest residual, which is 0 unless the noise is off centre.
    """

    def __init__(self, loss: Loss) -> None:
        super().__init__(loss)
        self.direct = self.output in ("prediction", "probability")
        self.label = self.output.replace("_", " ")
        self.centre = self.period = 0.0
        self.kind = self._find_kind()
        self.positive = self.kind in (Kind.POSITIVE, Kind.COUNT, Kind.SHARE)
        self.ordinary = np.array(self.kind.value or range(self.classes))
        self._check_rows_are_independent()
        self._measure_rounding()
        if self.kind is Kind.RESIDUAL:
            self.centre = self._find_centre()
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
        if self.direct and self.positive:
            return y * np.where(step < 0, np.exp(step), 1 + step)
        return self.link(y) - self.centre + step

    def missing(self, y: Array, step: Array) -> Array:
        """The loss of missing y by a step."""
        return self(y, self.off_by(y, step))

    def draw_sizes(self, count: int) -> Array:
        """Seeded residuals, or else values of y, of every size and sign allowed."""
        if self.kind is Kind.SHARE or self.period:
            return draw_scales(count, 0.01, 0.99) * (self.period / 2.5 or 1)
        if self.kind is Kind.RESIDUAL:
            return draw_scales(count, 1e-7, 1e9)
        y = draw_scales(count, 1e-2, 1e7)
        y *= np.resize([1, -1], count) if self.kind is Kind.REAL else 1
        return np.ceil(y) if self.kind is Kind.COUNT else y

    def draw_targets(self, count: int) -> Array:
        """Seeded values of y. A loss on residuals needs only y = 0."""
        few = self.kind in (Kind.RESIDUAL, Kind.CLASS)
        return np.resize(self.ordinary, count) if few else self.draw_sizes(count)

    def doubt(self, values: Array) -> Array:
        """How much of each value may be rounding, to judge by everyday inputs."""
        return _SAFETY * (self._floor + self.precision * abs(values))

    def read(self, curve: Curve, at: Array) -> Reading:
        """A curve on each row of `at`, doubted by the worst wobble in that row."""
        values, worst = curve(at), self._wobble(curve, at).max(axis=-1, keepdims=True)
        return Reading(values, self.doubt(values) + _SAFETY * worst)

    def _wobble(self, curve: Curve, at: Array) -> Array:
        """The third difference over four close points, which only rounding can give."""
        nudge = max(_NUDGE, self.precision**0.5)
        a, b, c, d = curve(np.multiply.outer(1 - nudge * np.arange(1, 5), at))
        return np.nan_to_num(abs(a - 3 * b + 3 * c - d), posinf=0)

    def _find_kind(self) -> Kind:
        """The widest set of targets on which the loss makes sense."""
        if self.loss.output.targets in ("class", "label"):
            return Kind.CLASS
        if self.loss.output.targets == "soft label":
            finite = np.isfinite(self(np.c_[[0, 1, 0.35]], [0.23, 0.41, 0.77]))
            on_labels = finite[:2].any(axis=1).all() or not finite[2].all()
            return Kind.CLASS if on_labels else Kind.SHARE
        if self.direct and self._sees_only_residuals():
            return Kind.RESIDUAL
        defined = []
        for kind in list(Kind)[1:-1] if self.direct else (Kind.POSITIVE, Kind.COUNT):
            y = np.array(kind.value[-3:])  # No later kind can take these.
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
        there, here = self(y, at), self(y - at, np.zeros(1))
        everyday = np.nan_to_num(spread(here[:, 18]))
        return np.allclose(there, here, SAME, SAME**2 * everyday, equal_nan=True)

    def _measure_rounding(self) -> None:
        y, steps = self.ordinary[:, None], np.arange(-30, 31)[None] / 10
        values, everywhere = self.missing(y, steps), self.missing(y, BOTH_WAYS)
        if np.isnan(values).mean() > 1 / 3 or not np.isfinite(everywhere).any():
            raise invalid_loss(self.loss.name, "returns NaN or inf on ordinary inputs")
        if (everywhere == everywhere[:, :1]).all():
            raise invalid_loss(self.loss.name, f"ignores its {self.output}")
        rises = values - np.fmin.reduce(values, axis=1, keepdims=True)
        rises = rises[np.isfinite(rises) & (rises > 0)]
        self.unit = float(np.median(rises)) if rises.size else 0.0
        # The few largest wobbles may be true jumps.
        wobbles = np.sort(self._wobble(partial(self.missing, y), steps), axis=None)
        self._floor = min(wobbles[int(0.9 * wobbles.size)], TOLERANCE * self.unit)

    def _check_rows_are_independent(self) -> None:
        """Refuse a loss whose value for a row changes with the rest of the batch."""
        rng = np.random.default_rng(0)
        y: Array = rng.choice(np.r_[self.ordinary, self.draw_targets(9)[:5]], 40)
        y = y + rng.normal(size=40) if self.kind is Kind.RESIDUAL else y
        at = self.off_by(y, rng.normal(size=40) * np.geomspace(0.1, 3, 40))
        whole = self(y, at)
        for rows in slice(7), slice(None, 9, -1), np.argsort(y)[:20]:
            alone = self(y[rows], at[rows])
            require_same_rows(self.loss, whole[rows], alone, self.precision)

    def ignored(self) -> list[int]:
        """The few whole values of y, if any, that the loss takes for a missing one."""
        y = np.r_[-9999, -1000:1001, 9999]
        costs = self.predicting(y[:, None], np.array([0.3, 1.7, 90, 2e4]))
        found = y[np.ptp(costs, axis=1) == 0]
        return found.tolist() if len(found) < 4 else []

    def _find_centre(self) -> float:
        best = _lowest(lambda residual: self(residual, 0.0), BOTH_WAYS)
        at_zero, at_best = self([0, best], 0.0)
        cheaper = not at_zero <= at_best + self.doubt(at_best)
        return best if cheaper and abs(best) < LADDER[-2] else 0.0

    def _find_period(self) -> float:
        """How often the loss repeats, as a loss on an angle does, or else 0."""
        curve = partial(self.missing, self.ordinary)
        errors = np.geomspace(1e-9, 1e9, 4000)
        rise = curve(errors) - curve(np.zeros(1))
        peak = np.fmax.accumulate(rise)
        back_down = (rise < peak / 10) & (peak > TOLERANCE * self.unit)
        if not back_down.any():
            return 0.0
        period = _lowest(curve, errors[back_down.argmax()] * np.linspace(1, 1.8, 81))
        turns = curve(period * np.add.outer([0, 1, 2, -3], np.linspace(0.01, 0.97, 20)))
        repeats = np.ptp(turns, axis=0).max() < 10 * TOLERANCE * spread(turns[0])
        return period if repeats else 0.0


def _lowest(curve: Curve, grid: Array) -> float:
    """Where `curve` is lowest: the best point of a sorted grid, refined by zooming."""
    for _ in range(12):
        best = int(np.fmin(curve(grid), np.inf).argmin())
        around = grid.take([best - 1, best, best + 1], mode="clip")
        grid = np.interp(np.linspace(-1, 1, 33), [-1, 0, 1], around)
    return float(around[1])
