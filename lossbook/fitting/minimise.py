"""The plan of a fit: which solver to use, where to start, and when to believe it."""

from itertools import cycle

import numpy as np
from numpy.random import Generator

from lossbook.contract import Array
from lossbook.fitting import refusals
from lossbook.fitting.descent import creep, descend, newton
from lossbook.fitting.exact import solve_exactly
from lossbook.fitting.objective import Candidate, Objective
from lossbook.fitting.separation import require_overlap
from lossbook.fitting.starts import afresh, around, first_guess

_BRIEF, _THOROUGH = 1, 4  # Degrees of care in a search.
_FEW_ROWS = 0.3  # Outliers in a smaller share seldom dig the lowest valley.
_REFITS = 1, 0, 10, 0, 3  # Refitting sheds outliers, but also makes the starts alike.
_SAME_DEPTH = 1e-5  # Valleys that differ by this share of the variation count as one.
_HOPELESS = 0.25  # So do all that are higher than the best by this share.
_REFUTATIONS = 30
_PATIENCE = 2e8  # The most work that a search may take: a few seconds' worth.


def minimise(objective: Objective, start: Array | None) -> Candidate:
    """The point with the lowest objective, or an error that says why there is none."""
    guess, is_convex = first_guess(objective, start), objective.loss.convex
    if not is_convex:
        refusals.require_honest_slope(guess)

    # A parabola or a V has an exact answer.
    best = solve_exactly(guess)
    # A smooth loss needs Newton's method.
    if not best.is_settled:
        best = newton(best)
        require_overlap(best)
    # A kink needs a slower descent.
    if not best.is_settled:
        best = descend(best)
    # A convex bowl has one bottom. Any other answer must survive a search for better.
    if not is_convex and start is None:
        best = _lowest_valley(best)
    # Newton's numerical slope may have stepped over a kink, and BFGS may stall on one.
    for _ in range(0 if is_convex and best.is_settled else _REFUTATIONS):
        if not (crept := creep(best)).beats(best):
            break
        best = crept
    refusals.require_true_bottom(best)
    return best


def _lowest_valley(best: Candidate) -> Candidate:
    """Descend from fresh starts. The more valleys they find, the longer it goes on."""
    objective, rng = best.objective, np.random.default_rng(0)
    care = _BRIEF if _is_nearly_convex(best) else _THOROUGH
    best = best if care == _BRIEF else _unrefuted(best, rng, care)
    depths, valleys = [best.value], 1  # How low each start ends, and in how many ways.
    for refits in cycle(_REFITS):
        moves = afresh(best, rng, care, refits)
        is_idle = _stay_in_the_bowl(best, moves, looks=3 * care)
        depths += [best.value] * is_idle.sum()
        for start in [best.moved(move) for move in moves[~is_idle]]:
            end, care = descend(start), _THOROUGH
            hopeless = best.value + best.tolerance(_HOPELESS)
            if end.value < hopeless and (valleys > 1 or end.beats(best)):
                end = _unrefuted(end, rng, care * valleys**2)
            depths.append(min(end.value, hopeless))
            best = end if end.beats(best) else best
        is_new = np.diff(sorted(depths)) > best.tolerance(_SAME_DEPTH)
        valleys = 1 + is_new.sum()
        enough = 6 * care + 10 * (valleys**2 - 1)
        if len(depths) >= enough or objective.work > _PATIENCE:
            break
    # A valley that was seldom found may well have a lower rival. A classifier's may
    # hide far away, so one whose search was cut short must do better than twice.
    is_hasty = len(depths) < enough and not objective.has_units
    if is_new[: max(1, len(depths) // 5) if is_hasty else 1].any():
        refusals.require_true_bottom(best)
        raise refusals.too_many_valleys(best)
    return best


def _is_nearly_convex(best: Candidate) -> bool:
    """Whether a known loss on numbers curves upwards for most rows, all over X."""
    objective, known = best.objective, best.objective.loss.derivatives
    if not (known and objective.is_regression):
        return False
    outliers = objective.weights * (known(objective.y, best.z)[1] < 0)
    return np.linalg.eigvalsh(objective.design.products(outliers))[-1] < _FEW_ROWS


def _unrefuted(best: Candidate, rng: Generator, care: int) -> Candidate:
    """Look around for a lower point, and go on from there, until none is found."""
    for _ in range(_REFUTATIONS):
        if not (rival := around(best, rng, care)).beats(best):
            break
        best = descend(rival)
        if best.objective.work > _PATIENCE:
            break
    return best


def _stay_in_the_bowl(best: Candidate, moves: Array, looks: int) -> Array:
    """Whether the objective is convex along each move, so that a descent is idle."""
    shares = np.arange(1, looks + 2)[:, None, None] / (looks + 1)
    points = (best.point + shares * moves).reshape(-1, len(best.point))
    values = best.objective.values(points).reshape(-1, len(moves))
    bends = np.diff(values - best.value, 2, axis=0, prepend=np.zeros((2, len(moves))))
    return (values[-1] == np.inf) | (bends.min(axis=0) >= -best.tolerance())
