"""What `fit` minimises: the mean loss plus the penalty, as a function of a point."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from lossbook.calculus import Curve, derivatives, vet
from lossbook.contract import DOUBLE, OUTPUTS, Array, ResolvedLoss, as_shares
from lossbook.contract.links import sigmoid
from lossbook.fitting.design import Design

_LEAST_PROBABILITY = 1e-30
_FOR_ZEROS = 0.25  # The share of the mean count that stands for 0, which has no log.
_NEGLIGIBLE = 1e-9  # A gain that is this share of the loss's variation is not chased.
_FEW_ROUNDINGS = 1e3  # A residual of fewer rounding errors than this tells no scale.
_SHARE_OF_MISS = 1e-6  # The least nudge that an outlier's huge loss still notices.
CALL = 1000  # A call to a loss is as much work as this many of its values.
_BATCH = 15_000  # So many losses at a time fit in the processor's cache.


class Objective:
    """A loss, its targets and a design. `z` is always the linear predictor.

    With classes, a point holds each class's coefficients in turn.
    """

    def __init__(
        self, loss: ResolvedLoss, y: Array, design: Design, classes: int
    ) -> None:
        self.y, self.design, self.classes = y, design, classes
        self.weights, self.size = design.weights, len(design.basis)
        self.shape = (classes, self.size) if classes else (self.size,)
        self.is_regression = loss.output.name == "prediction"
        self.has_units = loss.output.has_units
        self.rough = self._rough_targets(loss.output.targets)
        self.least_squares = self._first_fit(loss.output.targets)

        z, self.work = self.linear(self.least_squares), 0
        is_probability = loss.output.name == "probability"
        # The grain is the share of a typical change in the loss that is rounding.
        self.grain = self.precision = vet(loss, y, sigmoid(z) if is_probability else z)
        if not self.weights.all():  # A row of no weight may have no loss either.
            whole, counts = loss.unchecked, self.weights > 0
            loss = replace(loss, formula=lambda y, z: np.where(counts, whole(y, z), 0))
        self.loss = _on_logits(loss, self.precision) if is_probability else loss
        # Derivatives on class logits are those of a softmax, which ignores a shift.
        self.ignores_shift = classes and (loss.derivatives or self._ignores_shift(z))

    def _ignores_shift(self, z: Array) -> bool:
        here, shifted = self.losses(z), self.losses(z + 1)
        return abs(shifted - here).max() <= self.precision**0.5 * abs(here).max()

    def _rough_targets(self, targets: str) -> Array:
        """A rough version of y in the units of z, for least squares to aim at."""
        y = self.y
        if targets == "class":
            shares = as_shares(y, np.empty((len(y), self.classes))).astype(float)
            common = (self.weights @ shares).clip(DOUBLE)
            self.stiffness = self.design.penalty.diagonal() + common[:, None]
            self.class_means = self.design.project(shares / common).reshape(self.shape)
            self.class_means[:, 0 if self.design.intercept else ...] = 0
            gain = np.minimum(1 / common, self.classes)
            return np.log(common) + gain * (shares - common)
        if targets == "non-negative":
            return np.log(np.where(y > 0, y, _FOR_ZEROS * (self.weights @ y or 1)))
        return y if targets == "real" else 4 * y - 2

    def _first_fit(self, targets: str) -> Array:
        """Least squares, steepened by what rough targets lose if X is normal."""
        design = self.design
        if targets != "non-negative" or not (design.intercept and self.y.any()):
            point = design.project(self.rough)
            if targets == "soft label":  # As in discriminant analysis, by 1/(1 − R²).
                tilt = point[design.intercept :]
                point /= max(1 - tilt.dot(tilt) / 4, 1 / 3)
            return point
        mean = self.weights @ self.y
        # By Stein's lemma, y's own slopes are its mean times those of its log mean.
        point = design.project(np.log(self.y + _FOR_ZEROS * mean))
        tilt, steeper = point[1:], design.project(self.y)[1:] / mean
        tilt *= min(max(steeper.dot(tilt) / (tilt.dot(tilt) + DOUBLE), 1), 2)
        point[0] += np.log(mean / self.weights.dot(np.exp(self.linear(point))))
        return point

    def linear(self, point: Array) -> Array:
        return point.reshape(self.shape).dot(self.design.basis).T

    def losses(self, z: Array) -> Array:
        self.work += CALL + z.size
        z.setflags(write=False)  # A loss that works in place must not move the search.
        return self.loss.unchecked(self.y, z)

    def _restraint(self, points: Array) -> Array:
        """The penalty's matrix, applied to one point or to each of several."""
        each_class = points.reshape(-1, self.size)
        return each_class.dot(self.design.penalty).reshape(points.shape)

    def total(self, losses: Array, points: Array) -> Array:
        """The objective at one point or at several. NaN counts as infinitely bad."""
        penalty = np.vecdot(points, self._restraint(points)) if self.design.l2 else 0
        return np.fmin(losses.dot(self.weights) + penalty, np.inf)

    def values(self, points: Array) -> Array:
        """The objective at many points. Only our own losses take several at once."""
        if self.classes or not self.loss.derivatives:
            return np.array([Candidate(self, point).value for point in points])
        count = 1 + _BATCH // len(self.y)
        parts = (points[k : k + count] for k in range(0, len(points), count))
        totals = [self.total(self.losses(p.dot(self.design.basis)), p) for p in parts]
        return np.concatenate(totals)

    def gathered(self, slopes: Array, point: Array) -> Array:
        """The chain rule: from each sample's slope to the objective's gradient."""
        self.work += 4 * max(self.classes, 1) * (CALL + slopes.size)
        gradient = self.design.project(slopes)
        return gradient + 2 * self._restraint(point) if self.design.l2 else gradient


class Candidate:
    """A point, and what is known there. Each fact is worked out when first needed.

    If it `is_sharp`, slopes are taken over too short a way to show any curvature.
    """

    is_settled = False  # Whether a solver found it to be the bottom of a bowl.
    twin: "Candidate | None" = None  # A point close by whose slopes are known.
    bend: Curve

    def __init__(
        self, objective: Objective, point: Array, is_sharp: bool = False
    ) -> None:
        if objective.ignores_shift:  # Of all equal answers, take the one centred on 0.
            point = point.reshape(objective.shape)
            point = (point - point.sum(axis=0) / objective.classes).ravel()
        self.objective, self.point, self.is_sharp = objective, point, is_sharp
        self.z = objective.linear(point)

    def __lt__(self, other: "Candidate") -> bool:
        return self.value < other.value

    def moved(self, step: Array) -> "Candidate":
        return Candidate(self.objective, self.point + step, self.is_sharp)

    def jolted(self, share: float) -> "Candidate":
        """Moved by this share of the scale, in a way that follows no ridge or kink."""
        return self.moved(np.cos(np.arange(len(self.point))) * share * self.scale)

    @cached_property
    def losses(self) -> Array:
        return self.objective.losses(self.z)

    @cached_property
    def value(self) -> float:
        return float(self.objective.total(self.losses, self.point))

    @cached_property
    def rounding(self) -> float:
        size = self.objective.weights.dot(abs(self.losses))
        return 8 * self.objective.precision * size

    @cached_property
    def variation(self) -> float:
        """A typical change in a row's loss, from here to near y or an even forecast."""
        objective = self.objective
        hair = (self.scale + abs(self.point[1:]).max(initial=0)) / 1000
        other = objective.rough * objective.has_units + hair
        if objective.classes:  # Raising every logit alike may change nothing.
            other += as_shares(objective.y, other)
        changes = abs(objective.losses(other) - self.losses)
        return float(objective.weights.dot(np.where(changes < np.inf, changes, 0)))

    def tolerance(self, share: float = _NEGLIGIBLE) -> float:
        """A gain too small to matter."""
        return self.rounding + max(share, self.objective.grain) * self.variation

    def beats(self, other: "Candidate") -> bool:
        return self.value < other.value and self.value < other.value - self.tolerance()

    @cached_property
    def scale(self) -> float:
        """A large change in z: 1 on a log scale, and otherwise a typical residual."""
        if not self.objective.is_regression:
            return 1.0
        y, few = self.objective.y, self.objective.design.sample
        misses, size = abs(y[few] - self.z[few]), max(map(abs, self.point.tolist()))
        misses.partition(middle := len(misses) // 2)
        if misses[middle] > (least := _FEW_ROUNDINGS * DOUBLE * size):
            return float(misses[middle])
        # A perfect fit has no typical residual.
        return (size if abs(y - self.z).max() <= least else least) or 1.0

    @cached_property
    def gradient(self) -> Array:
        """Asking for it also sets each sample's `slopes`, and their `bend`."""
        objective, loss, z = self.objective, self.objective.loss, self.z
        step: Array | float = 0
        if not loss.derivatives:
            step = objective.grain ** (1 / 2 if self.is_sharp else 1 / 4) * self.scale
            if objective.is_regression:  # It must outlast the rounding of z and y.
                step += _SHARE_OF_MISS * abs(objective.y - z)
                step = (z + step + 4 * DOUBLE * abs(z)) - z
        self.slopes, self.bend = derivatives(loss, objective.y, z, step)
        return objective.gathered(self.slopes, self.point)

    @cached_property
    def steepness(self) -> float:
        return math.hypot(*self.gradient.tolist())

    @cached_property
    def curvature(self) -> tuple[Array, Array]:
        """How much the objective bends along each of its axes, and those axes."""
        design, bends = self.objective.design, self.bend(np.ones(1))
        if not design.l2 and (bends == bends[0]).all():  # It is a round bowl.
            return bends[:1], np.eye(len(self.point))
        hessian = design.products(bends * design.weights)
        hessian[~np.isfinite(hessian)] = 0
        return np.linalg.eigh(hessian + 2 * design.penalty if design.l2 else hessian)


def _on_logits(loss: ResolvedLoss, precision: float) -> ResolvedLoss:
    """A loss on a probability, as a loss on its logit.

    Near 0 and 1 a probability runs out of digits, while its logit goes on. There the
    loss is continued in a straight line, which is just what log loss does.
    """

    def probability(z: Array) -> Array:
        return sigmoid(z).clip(_LEAST_PROBABILITY, 1 - precision)

    def formula(y: Array, z: Array) -> Array:
        q = probability(z)
        losses, lost = loss.unchecked(y, q), z - np.log(q / (1 - q))
        if abs(lost).max() < precision * _FEW_ROUNDINGS:
            return losses
        # Near an end, this step towards the middle moves the logit by log 2.
        inner = np.clip(0.5, 2 * q - 1, 2 * q)
        rise = losses - loss.unchecked(y, inner)
        rise = np.where(rise > precision**0.5 * abs(losses), rise, 0)
        return losses + lost * np.sign(z) * rise / np.log(2)

    def by_chain_rule(y: Array, z: Array) -> tuple[Array, Array]:
        assert loss.derivatives
        q = probability(z)
        (slope, bend), rate = loss.derivatives(y, q), q * (1 - q)
        return slope * rate, (bend * rate + slope * (1 - 2 * q)) * rate

    exact = by_chain_rule if loss.derivatives else None
    return replace(loss, output=OUTPUTS["logit"], formula=formula, derivatives=exact)
