"""How a claim is tested: on many trials, with rounding allowed for.

Each claim says that some average of changes in the loss is never negative. "Convex"
averages the steps to two neighbours; "the mean" and "proper" average, over y, the step
to a rival prediction. One trial that is negative beyond its doubt refutes the claim.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np

from lossbook.calculus import Curve
from lossbook.contract import DOUBLE, Array, Loss
from lossbook.contract.functions import invalid_loss
from lossbook.explanation.bench import TOLERANCE, Bench, Kind

RUNGS = 32  # The ladder of distances doubles in this many rungs, from 1e-8 to 1e12.
LADDER = 2 ** np.arange(-26.7, 40, 1 / RUNGS)
BOTH_WAYS = np.r_[-LADDER[::-1], 0, LADDER]
_SAFETY = 4  # Doubt is this many times the rounding that was seen.
_NEIGHBOURS = 16  # One point may show no wobble by chance, but not this many.
_SEARCH_STEPS, _FEW_AXES = 120, 3
_NUDGE = 3e-6  # As a share of the input. A hidden float32 can still feel it.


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
    if len(axes) <= _FEW_AXES:  # A kink may block every axis, but not the diagonals.
        moves = np.array(list(product([0, 1, -1], repeat=len(axes))))
    points = guesses[np.fmin(costs(guesses[None]), np.inf).argmin(axis=1)]
    stride = abs(points).max(axis=1, keepdims=True) / 4
    for _ in range(_SEARCH_STEPS):
        tries = points[:, None] + stride[:, None] * moves
        choice = np.fmin(costs(tries), np.inf).argmin(axis=1)
        points = points + stride * moves[choice]
        stride *= np.where(choice[:, None] > 0, 1.2, 0.4)
        if (stride <= DOUBLE * abs(points)).any(axis=1).all():
            break
    return points


class Probe(Bench):
    """A loss on the bench, whose rounding, centre and period have been measured."""

    unit = 0.0  # The size of an everyday change in the loss, by which to judge others.
    period = _floor = 0.0

    def __init__(self, loss: Loss) -> None:
        super().__init__(loss)
        self._measure_rounding()
        if self.kind is Kind.RESIDUAL:
            self.centre = self._cheapest(BOTH_WAYS[abs(BOTH_WAYS).argsort()])
            self.period = self._find_period()

    def doubt(self, values: Array) -> Array:
        """How much of each value may be rounding, to judge by everyday inputs."""
        return _SAFETY * (self._floor + self.precision * abs(values))

    def read(self, curve: Curve, at: Array, size: Array | float = 0) -> Reading:
        """A curve's values, each doubted by its own wobble and that of the next few.

        Wobble is the third difference over four close points: only rounding gives any.
        It can miss terms that cancel, so those of this `size` are allowed for too.
        """
        nudge = max(_NUDGE, self.precision**0.5)
        values, *close = (curve(at * (1 - k * nudge)) for k in range(4))
        wobble = np.nan_to_num(abs(np.diff([values, *close], 3, axis=0)), posinf=0)
        nearby = np.convolve(wobble.ravel(), np.ones(_NEIGHBOURS))[_NEIGHBOURS - 1 :]
        doubt = self.doubt(abs(values) + self.unit * size)
        return Reading(values, doubt + nearby.reshape(values.shape))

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

    def ignored(self) -> list[int]:
        """The few whole values of y, if any, that the loss takes for a missing one."""
        y = np.r_[-9999, -1000:1001, 9999]
        # A capped loss is also the same for every guess that is far from y.
        near = np.where(self.kind.holds(y), y - self.centre, 0.3)
        guesses = np.vstack([near, np.outer([0.3, 1.7, 90, 2e4], np.ones_like(y))])
        found = y[np.ptp(self.predicting(y, guesses), axis=0) == 0]
        return found.tolist() if len(found) < 4 else []

    def _cheapest(self, errors: Array) -> float:
        """The cheapest error from the centre, or 0 if the loss falls without end."""
        best = lowest(lambda r: self(self.centre + r[..., 0], 0.0), np.c_[errors])
        return best.item() if abs(best) < LADDER[-RUNGS] else 0.0

    def _find_period(self) -> float:
        """How often the loss repeats, as a loss on an angle does, or else 0."""
        errors = np.geomspace(1e-9, 1e9, 20_000)
        rise = self(self.centre + errors, 0.0) - self(self.centre, 0.0)
        peak = np.fmax.accumulate(rise)
        back_down = errors[(rise < peak / 10) & (peak > TOLERANCE * self.unit)]
        period = self._cheapest(back_down[:1]) if back_down.size else 0.0
        turns = self(period * np.add.outer([0, 1, -3], np.linspace(0.01, 0.97)), 0.0)
        repeats = np.ptp(turns, axis=0).max() < 10 * TOLERANCE * np.ptp(turns[0])
        return period if repeats else 0.0
