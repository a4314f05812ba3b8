"""What `fit` minimises: the mean loss plus the penalty, as a function of a point."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from lossbook.calculus import derivatives, vet
from lossbook.contract import DOUBLE, OUTPUTS, Array, ResolvedLoss, as_shares
from lossbook.contract.links import sigmoid
from lossbook.fitting.design import Design

_LEAST_PROBABILITY = 1e-30
_FOR_ZEROS = 0.25  # The share of the mean count that is added, so that 0 has a log.
_NEGLIGIBLE = 1e-9  # A gain that is this share of the loss's variation is not chased.
_FEW_ROUNDINGS = 1e3  # A residual of fewer rounding errors than this tells no scale.
_SHARE_OF_MISS = 1e-6  # The least nudge that an outlier's huge loss still notices.


class Objective:
    """A loss, its targets and a design. `z` is always the linear predictor."""

    def __init__(
        self, loss: ResolvedLoss, y: Array, design: Design, classes: int
    ) -> None:
        self.y, self.design, self.classes = y, design, classes
        self.weights, self.size = design.weights, len(design.basis)
        self.shape = (self.size, classes) if classes else (self.size,)
        self.is_regression = loss.output.name == "prediction"
        self.rough = self._rough_targets(loss.output.targets)
        self.least_squares = design.project(self.rough)
        if loss.output.targets == "soft label":
            # As in discriminant analysis, the true log-odds are steeper by 1/(1 − R²).
            tilt = self.least_squares[design.intercept :]
            self.least_squares /= max(1 - tilt.dot(tilt) / 4, 1 / 3)

        z, self.evaluations = self.linear(self.least_squares), 0
        is_probability = loss.output.name == "probability"
        self.precision = vet(loss, y, sigmoid(z) if is_probability else z)
        # The share of a typical change in the loss that is rounding, until measured.
        self.grain, self.has_jumps = self.precision, False
        if not self.weights.all():  # A row of no weight may have no loss either.
            whole, counts = loss.unchecked, self.weights > 0
            loss = replace(loss, formula=lambda y, z: np.where(counts, whole(y, z), 0))
        self.loss = _on_logits(loss, self.precision) if is_probability else loss
        # Derivatives on class logits are those of a softmax, which ignores a shift.
        self.ignores_shift = classes and (
            loss.derivatives
            or np.allclose(self.losses(z), self.losses(z + 1), self.precision**0.5, 0)
        )

    def _rough_targets(self, targets: str) -> Array:
        """A rough version of y in the units of z, for least squares to start from."""
        y = self.y
        if targets == "class":
            shares = as_shares(y, np.empty((len(y), self.classes))).astype(float)
            common = (self.weights @ shares).clip(DOUBLE)
            self.stiffness = self.design.penalty.diagonal()[:, None] + common
            self.class_means = self.design.project(shares) / common
            self.class_means[0 if self.design.intercept else ...] = 0
            gain = np.minimum(1 / common, self.classes)
            return np.log(common) + gain * (shares - common)
        if targets == "non-negative":
            return np.log(y + _FOR_ZEROS * (self.weights @ y or 1))
        return y if targets == "real" else 4 * y - 2

    def linear(self, point: Array) -> Array:
        return point.reshape(self.shape).T.dot(self.design.basis).T

    def losses(self, z: Array) -> Array:
        self.evaluations += 1
        z.setflags(write=False)  # A loss that works in place must not move the search.
        return self.loss.unchecked(self.y, z)

    def gathered(self, slopes: Array, point: Array) -> Array:
        """The chain rule: from each sample's slope to the objective's gradient."""
        gradient = self.design.project(slopes)
        if self.design.l2:
            gradient += 2 * self.design.penalty @ point.reshape(self.shape)
        return gradient.ravel()


class Candidate:
    """A point, and what is known there. Each fact is worked out when first needed.

    With a `nudge`, slopes are taken over that share of the scale, to round kinks off.
    """

    def __init__(self, objective: Objective, point: Array, nudge: float = 0) -> None:
        if objective.ignores_shift:  # Of all equal answers, take the one centred on 0.
            point = point.reshape(objective.shape)
            point = point - point.sum(axis=1, keepdims=True) / objective.classes
        self.objective, self.point, self.nudge = objective, point.ravel(), nudge
        self.z = objective.linear(point)
        self.is_settled = False  # Whether a solver found it to be the bottom of a bowl.
        self.twin: Candidate | None = None  # A point close by whose slopes are known.

    def __lt__(self, other: "Candidate") -> bool:
        return self.value < other.value

    def moved(self, step: Array) -> "Candidate":
        return Candidate(self.objective, self.point + step, self.nudge)

    @cached_property
    def losses(self) -> Array:
        return self.objective.losses(self.z)

    @cached_property
    def value(self) -> float:
        """The objective. NaN counts as infinitely bad."""
        design = self.objective.design
        value = float(design.weights.dot(self.losses))
        if design.l2:
            point = self.point.reshape(self.objective.shape)
            value += float(np.vdot(point, design.penalty @ point))
        return value if value == value else np.inf

    @cached_property
    def rounding(self) -> float:
        size = self.objective.weights.dot(abs(self.losses))
        return 8 * self.objective.precision * size

    @cached_property
    def variation(self) -> float:
        """A typical change in a row's loss: from here to a nearly perfect output."""
        objective = self.objective
        hair = (self.scale + abs(self.point[1:]).max(initial=0)) / 1000
        changes = abs(objective.losses(objective.rough + hair) - self.losses)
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
        misses, middle = abs(self.objective.y - self.z), len(self.z) // 2
        size = max(map(abs, self.point.tolist()))
        misses.partition(middle)
        least = _FEW_ROUNDINGS * self.objective.precision * size
        if misses[middle] < least and misses.max() <= _FEW_ROUNDINGS * DOUBLE * size:
            return size  # A perfect fit has no typical residual.
        return float(max(misses[middle], least)) or 1.0

    @cached_property
    def gradient(self) -> Array:
        """Asking for it also sets each sample's `slopes`, and their `bend`."""
        objective, loss, z = self.objective, self.objective.loss, self.z
        step: Array | float = 0
        if self.nudge and not objective.classes:
            loss = replace(loss, derivatives=None)
        if not loss.derivatives:
            step = (self.nudge or objective.grain**0.25) * self.scale
            if objective.is_regression:  # It must outlast the rounding of z and y.
                step += _SHARE_OF_MISS * abs(objective.y - z)
                step = (z + step + 4 * objective.precision * abs(z)) - z
        self.slopes, self.bend = derivatives(loss, objective.y, z, step)
        return objective.gathered(self.slopes, self.point)

    @cached_property
    def steepness(self) -> float:
        return math.hypot(*self.gradient.tolist())

    @cached_property
    def curvature(self) -> tuple[Array, Array]:
        """How much the objective bends along each of its axes, and those axes."""
        design = self.objective.design
        hessian = design.products(self.bend(design.weights))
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
