"""The area under exp(−cost), whatever its width and wherever its peaks and edges."""

from collections.abc import Callable

import numpy as np

from lossbook.contract import DOUBLE, Array

_NEAREST = 1e-12
NEGLIGIBLE = 1e-6  # As a share of the whole area.
_CELLS, _MOST_ROUNDS = 1600, 16
# A cell has eight steps, and a point beyond each end to show a peak at its edge.
_POINTS = np.arange(-1, 10) / 8
_SIMPSON = np.array([1, 4, 2, 4, 2, 4, 2, 4, 1]) / 24
_COARSER = np.array([1, 0, 4, 0, 2, 0, 4, 0, 1]) / 12


def log_areas(cost: Callable[[Array, Array], Array], curves: int, eps: float) -> Array:
    """The log of the area under exp(−cost(k, t)) over all t, for each curve k.

    Cells widen with their distance from 0. One is split for as long as two rules
    disagree about its area, or it shows a peak that falls between its points. The
    result is NaN if a curve is still dying away where numbers of precision `eps` end.
    """
    reach = 1e15 if eps > DOUBLE else 1e60  # A loss can still square this.
    ladder = np.geomspace(_NEAREST, reach, _CELLS // 2 // curves)
    edges = np.r_[-ladder[::-1], 0, ladder]
    owner = np.repeat(np.arange(curves), len(edges) - 1)
    left, width = np.tile(edges[:-1], curves), np.tile(np.diff(edges), curves)
    settled = np.full(curves, -np.inf)
    for _ in range(_MOST_ROUNDS):
        costs = cost(owner[:, None], left[:, None] + width[:, None] * _POINTS)
        costs = np.where(np.isfinite(costs), costs, np.inf)
        inner = costs[:, 1:-1]
        least = np.nan_to_num(inner.min(axis=1))
        heights, size = np.exp(least[:, None] - inner), np.log(width) - least
        areas = size + np.log(heights @ _SIMPSON)
        errors = size + np.log(abs(heights @ (_SIMPSON - _COARSER)))
        totals = settled.copy()
        np.logaddexp.at(totals, owner, areas)
        before, after = costs[:, :-2] - inner, costs[:, 2:] - inner
        peak = (before > 0) & (after > 0) & (before + after > 1 + abs(inner) / 100)
        split = peak.any(axis=1) | (errors > totals[owner] + np.log(NEGLIGIBLE))
        if not 0 < split.sum() < _CELLS:
            break
        np.logaddexp.at(settled, owner[~split], areas[~split])
        left = (left[split, None] + width[split, None] * _POINTS[1:9]).ravel()
        owner, width = np.repeat(owner[split], 8), np.repeat(width[split] / 8, 8)
    far = reach * np.tile([-1, 1, -NEGLIGIBLE, NEGLIGIBLE], (curves, 1))
    last, earlier = np.hsplit(np.log(abs(far)) - cost(np.c_[:curves], far), 2)
    totals[(last > totals[:, None] + np.log(NEGLIGIBLE)).any(axis=1)] = np.nan
    # The area is infinite unless each further tenfold step adds less than the last.
    totals[((last >= earlier - NEGLIGIBLE) & (last > -np.inf)).any(axis=1)] = np.inf
    return totals
