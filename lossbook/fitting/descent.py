"""Walking downhill: Newton's method, and BFGS for the kinks where it jams."""

import math
import sys

import numpy as np

from lossbook.contract import Array
from lossbook.fitting.objective import Candidate, Objective

_NEWTON_STEPS, _LINE_STEPS, _CONJUGATE_STEPS = 40, 60, 200
# The share of the force that conjugate gradients may leave, in a step and in a test.
_ROUGHLY, _CLOSELY = 0.02, 1e-3
_FORETOLD = 2e-3  # As a share both of the scale and of the slope before.
_JOLT, _HAIR = 1e-3, 1e-9  # As shares of the scale, and of a step.
_BFGS_STEPS = 200  # For each coefficient.


def descend(start: Candidate) -> Candidate:
    """The bottom of the valley that `start` lies in."""
    # Without exact derivatives, one Newton step on class logits costs many slopes.
    is_dear = start.objective.classes and not start.objective.loss.derivatives
    best = start if is_dear else newton(start)
    if best.is_settled and not start.beats(best):
        return best
    best = creep(min(start, best))
    return min(best, newton(best))


def creep(start: Candidate) -> Candidate:
    """BFGS, which learns the curvature from its own steps, and so can follow a kink.

    SciPy's is not used, since it wants a small slope, which a kink never has.
    """
    objective, size = start.objective, len(start.point)
    if objective.loss.derivatives and (objective.classes or not objective.loss.convex):
        return start  # Of our own losses, only convex ones on one output have kinks.
    here, unit = Candidate(objective, start.point, is_sharp=True), start.variation
    is_level = here.steepness * start.scale <= objective.grain**0.25 * unit
    if start.is_settled and is_level:
        return start
    # A slope that is taken across a kink belongs to neither side, so step off it.
    here = here.jolted(_JOLT)
    # The inverse curvature is kept as axes @ axes.T, so no rounding makes it negative.
    axes = np.eye(size) * start.scale / (unit or 1) ** 0.5
    for _ in range(_BFGS_STEPS * size):
        way = -here.gradient.dot(axes)
        step = axes.dot(way)
        there = _search_line(here, step, _HAIR * abs(step).max(), np.inf)
        move, change = there.point - here.point, there.gradient - here.gradient
        here, bend = there, move.dot(change)
        if not bend > 0:
            break
        # Mend the axes, so that they would have foretold this change in the slope.
        mend = way * (bend / way.dot(way)) ** 0.5 - change.dot(axes)
        axes += np.outer(move / bend, mend)
    return min(start, Candidate(objective, here.point))


def newton(here: Candidate) -> Candidate:
    """Go to the bottom of the parabola that fits here, and repeat."""
    objective, reach, parabola = here.objective, 4 * here.scale, here
    # After so short a step, the next would be rounding. An inexact one must be shorter.
    shortest = objective.grain ** (3 / 8 if objective.classes else 1 / 3)
    for _ in range(_NEWTON_STEPS):
        if not here.steepness < np.inf:
            break
        step = solve_curvature(parabola, -here.gradient, reach)
        length = max(map(abs, step.tolist()))
        tiny = shortest * here.scale + math.ulp(here.point[0])
        if length < tiny < reach and _slopes_cancel(here):
            last = here.moved(step)
            last.is_settled, last.twin = True, parabola
            return last
        there = _search_line(here, step, 4 * tiny, 1)
        if there is here:
            break
        length = max(map(abs, (there.point - here.point).tolist()))
        # A parabola that foretold the last step so well will serve for the next too.
        is_short = length < _FORETOLD * here.scale
        if not (is_short and there.steepness < _FORETOLD * here.steepness):
            parabola = there
        # Trust it only within a reach, which shrinks when it misleads.
        here, reach = there, max(4 * length, 2 * tiny)
    return here


def _search_line(
    here: Candidate, step: Array, shortest: float, high: float
) -> Candidate:
    """A share of the step that gains: `high`, or one at which the way has eased."""
    best, low, share = here, 0.0, 1.0
    for _ in range(_LINE_STEPS):
        if not _is_progress(here, there := here.moved(share * step)):
            high = share
        elif share < high and there.gradient.dot(step) < here.gradient.dot(step) / 2:
            best, low = there, share
        else:
            return there
        if not (high - low) * abs(step).max() > shortest:
            break
        share = min((low + high) / 2, 2 * low) if low else high / 4
    return best


def _slopes_cancel(here: Candidate) -> bool:
    """In a regression a sharp bend also makes steps short, so this must hold too."""
    if not here.objective.is_regression:
        return True
    pull = here.objective.weights.dot(abs(here.slopes))
    return bool(here.steepness <= here.objective.grain**0.25 * pull)


def _is_progress(here: Candidate, there: Candidate) -> bool:
    if here.is_sharp and not there < here:
        # Slopes round a kink off a little. Within that, they are the better guide.
        step, blur = there.point - here.point, here.objective.grain**0.5
        is_level = there.value < here.value + blur * here.variation
        is_level &= not here.objective.loss.derivatives
        return is_level and there.gradient.dot(step) < -here.gradient.dot(step) / 2
    # A convex objective is level only at its bottom, so its slope is guide enough.
    if here.objective.loss.convex and there.steepness < here.steepness / 2:
        return True
    return there.value <= here.value + here.rounding


def solve_curvature(
    here: Candidate, force: Array, reach: float = np.inf, damping: float = 0
) -> Array:
    """The move that changes the gradient by `force`, if the objective is a parabola."""
    objective = here.objective
    if objective.classes:
        move = _conjugate_gradients(here, force, damping)
        return move * min(1, reach / abs(move).max())
    bends, axes = here.curvature
    # Along an axis that does not curve upwards, go as far as is allowed.
    bends = np.maximum(bends, sys.float_info.min) + damping
    return axes.dot((force.dot(axes) / bends).clip(-reach, reach))


def _conjugate_gradients(here: Candidate, force: Array, damping: float) -> Array:
    """With many classes the Hessian is too large to build, so it is only applied."""
    objective = here.objective
    move, direction = 0 * force, 0 * force
    before = np.inf
    for count in range(min(2 * len(force), _CONJUGATE_STEPS)):
        eased = _guess_move(objective, force.reshape(objective.shape))
        left = float(force.dot(eased))
        if not count:
            enough = left * (_CLOSELY if damping else _ROUGHLY) ** 2
        if left <= enough:
            break
        direction, before = eased + left / before * direction, left
        change = objective.gathered(here.bend(objective.linear(direction)), direction)
        if damping:
            change += damping * direction
        if not (bend := direction.dot(change)) > 0:
            return move if count else direction / abs(direction).max()
        move, force = move + left / bend * direction, force - left / bend * change
    return move


def _guess_move(objective: Objective, force: Array) -> Array:
    """Roughly, a class is as stiff as it is common, and tilts about its mean row."""
    move = (force - objective.class_means * force[:, :1]) / objective.stiffness
    move[:, 0] -= np.vecdot(objective.class_means, move)
    return move.ravel()
