"""The plan of a fit: which solver to use, where to start, and when to believe it."""

import numpy as np

from lossbook.contract import Array
from lossbook.fitting import refusals
from lossbook.fitting.descent import creep, descend, newton
from lossbook.fitting.exact import solve_exactly
from lossbook.fitting.objective import Candidate, Objective
from lossbook.fitting.separation import require_overlap
from lossbook.fitting.starts import RUGGED, Starts, first_guess

_SAME_DEPTH = 1e-5  # Valleys that differ by this share of the variation count as one.
_HOPELESS = 0.25  # So do all that are higher than the best by this share.
_REFUTATIONS = 30
# The most losses that a search may work out. A call costs as much as 1,000 of them.
_PATIENCE, _CALL = 2e8, 1000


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
    refusals.require_true_bottom(best)
    return best


def _lowest_valley(best: Candidate) -> Candidate:
    """Descend from fresh starts. The more valleys they find, the longer it goes on."""
    objective, starts = best.objective, Starts(best)
    best = _try_to_refute(best, starts)
    depths = [best.value]
    while len(depths) < starts.wanted:
        for rival in starts.fresh(best):
            end = best
            if starts.care == RUGGED or not _share_a_bowl(best, rival, 3 * starts.care):
                # Between kinks, a hill means that shallow valleys may lie side by side.
                starts.care = starts.care if best.is_settled else RUGGED
                end = newton(rival) if objective.loss.derivatives else descend(rival)
            hopeless = best.value + best.tolerance(_HOPELESS)
            if end is not best and end.value < hopeless:
                if objective.loss.derivatives and not end.is_settled:
                    end = descend(end)  # Its slow descent was put off until now.
                end = _try_to_refute(end, starts)
            depths.append(min(end.value, hopeless))
            best = end if end.beats(best) else best
        is_new = np.diff(sorted(depths)) > best.tolerance(_SAME_DEPTH)
        starts.valleys = 1 + is_new.sum()
        if objective.evaluations * (_CALL + best.z.size) > _PATIENCE:
            break
    if is_new[0]:  # A valley that was found only once may well have a lower rival.
        refusals.require_true_bottom(best)
        raise refusals.too_many_valleys(best)
    # A numerical slope may have stepped over a kink.
    crept = best if objective.loss.derivatives else creep(best)
    return crept if crept.beats(best) else best


def _try_to_refute(best: Candidate, starts: Starts) -> Candidate:
    """Look around for a lower point, and go on from there, until none is found."""
    for _ in range(_REFUTATIONS):
        if not (rival := starts.around(best)).beats(best):
            break
        best = descend(rival)
    return best


def _share_a_bowl(best: Candidate, rival: Candidate, looks: int) -> bool:
    """Whether the objective is convex from one to the other, so a descent is idle."""
    step = (rival.point - best.point) / (looks + 1)
    between = [best.moved(k * step).value for k in range(1, looks + 1)]
    values = [best.value, best.value, *between, rival.value]  # It is level at first.
    return rival.value == np.inf or np.diff(values, 2).min() >= -best.tolerance()
