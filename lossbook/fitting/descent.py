"""Walking downhill: Newton's method, and slower ways for where it jams."""

import math
import sys

import numpy as np

from lossbook.contract import Array
from lossbook.fitting.objective import Candidate, Objective

_NEWTON_STEPS, _CONJUGATE_STEPS, _HALVINGS, _RESTARTS = 40, 200, 200, 10
# The share of the force that conjugate gradients may leave, in a step and in a test.
_ROUGHLY, _CLOSELY = 0.02, 1e-3
_FORETOLD = 2e-3  # As a share both of the scale and of the slope before.
WIDE_NUDGE = 1e-3  # As a share of the scale.
# Wolfe's rule: a step keeps this share of the promised fall, and eases the slope so.
_ENOUGH_FALL, _STILL_STEEP = 1e-4, 0.9


def descend(start: Candidate) -> Candidate:
    """The bottom of the valley that `start` lies in."""
    if len(start.point) == 1:  # Here the loss may jump, which a parabola overlooks.
        start = creep(start)
    best = newton(start)
    if best.is_settled and not start.beats(best):
        return best
    best = creep(min(start, best))
    return min(best, newton(best))


def creep(start: Candidate) -> Candidate:
    """A slower way down, which a kink neither stops nor deceives."""
    return _halving(start) if len(start.point) == 1 else _bfgs(start)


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
        if length < tiny < reach:
            # A sharp bend also makes steps short, so ask that the slopes cancel too.
            last = here.moved(step)
            last.twin = here
            last.is_settled = not objective.is_regression or _slopes_cancel(here)
            return last if last.is_settled else here
        # Trust the parabola only within a reach, which shrinks when it misleads.
        while not _is_progress(here, there := here.moved(step)):
            step, length = step / 4, length / 4
            if not length > tiny:
                return here
        # A parabola that foretold the last step so well will serve for the next too.
        is_short = length < _FORETOLD * here.scale
        if not (is_short and there.steepness < _FORETOLD * here.steepness):
            parabola = there
        here, reach = there, max(4 * length, 2 * tiny)
    return here


def _slopes_cancel(here: Candidate) -> bool:
    pull = here.objective.weights @ abs(here.slopes)
    return bool(abs(here.gradient).max() <= here.objective.grain**0.25 * pull)


def _is_progress(here: Candidate, there: Candidate) -> bool:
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
    move = (force - objective.class_means * force[0]) / objective.stiffness
    move[0] -= (objective.class_means * move).sum(axis=0)
    return move.ravel()


def _halving(best: Candidate) -> Candidate:
    """For one coefficient: try a step each way, and halve it when neither helps."""
    step = np.array([best.scale / 100])
    for _ in range(_HALVINGS):
        other = min(best.moved(step), best.moved(-step))
        best, step = (other, 2 * step) if other < best else (best, step / 4)
        if step < np.spacing(abs(best.point) + best.scale) / 2:
            break
    return best


def _bfgs(best: Candidate) -> Candidate:
    """Restart BFGS until it gains nothing. A wide nudge first rounds the kinks off."""
    objective = best.objective
    for _ in range(_RESTARTS):
        before = best
        for nudge in max(WIDE_NUDGE, objective.grain**0.25), objective.grain**0.55:
            best = _bfgs_run(Candidate(objective, best.point, nudge))
        if not best.beats(before):
            break
    return Candidate(objective, best.point)


def _bfgs_run(here: Candidate) -> Candidate:
    identity = np.eye(len(here.point))
    inverse = identity * here.scale / here.steepness
    for _ in range(200 + 100 * len(identity)):
        there, has_turned = _line_search(here, -inverse @ here.gradient)
        if not has_turned:
            return there
        step, change = there.point - here.point, there.gradient - here.gradient
        turn = np.outer(step, step - inverse @ change) / (step @ change)
        excess = change @ turn @ change / (step @ change) ** 2
        inverse = inverse + turn + turn.T - excess * np.outer(step, step)
        here = there
    return here


def _line_search(here: Candidate, direction: Array) -> tuple[Candidate, bool]:
    """A lower point, and whether the slope has risen there (the weak Wolfe rule).

    SciPy's BFGS wants the slope to get small instead, which at a kink it never does.
    """
    slope, lower = here.gradient @ direction, here
    finest = here.nudge * here.scale / 100
    short, length, long = 0.0, 1.0, np.inf
    for _ in range(40 if slope < 0 else 0):
        trial = here.moved(length * direction)
        if not trial.value < here.value + _ENOUGH_FALL * length * slope:
            long = length
        elif trial.gradient @ direction >= _STILL_STEEP * slope:
            return trial, True
        else:
            short, lower = length, trial
        length = (short + long) / 2 if long < np.inf else 2 * length
        if (long - short) * abs(direction).max() < finest:
            break
    return lower, False
