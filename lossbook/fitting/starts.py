"""Where a descent begins: at fits to some of the rows, or after a random move."""

import numpy as np
from numpy.random import Generator

from lossbook.contract import Array
from lossbook.fitting.objective import CALL, Candidate, Objective

_SUBSETS, _KEPT = 32, 5  # Among so many, a few are likely to hold no outlier.
_TRIES, _MOST_TRIES = 6, 600  # For each degree of care, and at most.
_POOL = 25  # How many rows for each coefficient a subset is refined on.
_ROWS_IN_SUBSETS = 20_000  # Large subsets are slow to fit, so fewer are tried.
_BOLDEST = 6  # The log of the most by which a classifier's fit is magnified.
_FAR = 5  # Misses that differ by so many large changes have nothing in common.
_HAIR = 1e-9  # As a share of a large change.
_RIDGE = 1e-10  # Gives an answer even where a few rows do not determine one.


def first_guess(objective: Objective, start: Array | None) -> Candidate:
    """The given start or least squares, or a stand-in if the loss is infinite there."""
    guess = Candidate(objective, objective.least_squares if start is None else start)
    if start is not None:  # It may be balanced on a ridge.
        guess = guess.jolted(_HAIR)
    if (start is None and objective.loss.convex) or guess.value < np.inf:
        return guess
    # Try a constant, and every residual on one side, as one-sided noise needs.
    z, misses = guess.z, objective.rough - guess.z
    options = [z + misses.min() - guess.scale, z + misses.max() + guess.scale]
    options += [0 * z + objective.weights @ z]
    stand_ins = [Candidate(objective, objective.design.project(z)) for z in options]
    stand_ins += map(guess.moved, afresh(guess, np.random.default_rng(0), 1, 0))
    return min(guess, *stand_ins)


def afresh(best: Candidate, rng: Generator, care: int, refits: int) -> Array:
    """Large random moves, and moves to fits that outliers seldom spoil.

    Each fit is to a few random rows, and then again to the half that it is nearest.
    """
    objective, size = best.objective, best.objective.size
    # A label says less than a number does, so it takes more rows to place a line.
    few = size if objective.has_units else 3 * size
    moves = _fits_to(best, rng.integers(len(best.z), size=(_SUBSETS, few)))
    moves[::4, 1:] = -best.point[1:]  # With many columns, a level line starts better.
    for _ in range(refits):
        pool = rng.integers(len(best.z), size=_POOL * size)
        X = objective.design.basis[:, pool]
        fits = (best.point + moves).reshape(len(moves), -1, size)
        misses = abs(objective.rough[pool].T - fits @ X).sum(axis=1)
        # A row that is far out in X draws a fit towards it, so counts as further.
        nearest = (misses * np.vecdot(X.T, X.T)).argsort()[:, : len(pool) // 2]
        moves = _fits_to(best, pool[nearest])
    moves = _emboldened(best, moves, rng.uniform(0, _BOLDEST, (len(moves), 1)))
    kicks = _shaken(best, rng, 2 ** rng.uniform(-4, 2, (care - 1, 1)))
    if objective.classes:  # Fits to rows all lead to the same few of their valleys.
        widths = 2 ** rng.uniform(0, 3, (2 * care, 1))
        blind = widths * rng.normal(size=(2 * care, len(best.point)))
        kicks = np.vstack([kicks, blind - best.point])
    # A loss that jumps with the output's sign may be lowest at exactly 0.
    moves = _best_first(best, np.vstack([moves, -best.point]))
    return np.vstack([moves[:_KEPT], kicks])


def around(best: Candidate, rng: Generator, care: int) -> Candidate:
    """The best of moves of many lengths, fits to nearby rows, and shifts of a group.

    A loss that is narrow beside the residuals has a valley at every such fit.
    """
    rows, size = len(best.z), best.objective.size
    nearest = abs(best.objective.rough - best.z).reshape(rows, -1).sum(1).argsort()
    tries = min(_TRIES * care, _MOST_TRIES)
    chances, others = rng.random((2, tries, size))
    ranks = np.where(chances < 2 / size, rows**others - 0.5, range(size))
    fits = _fits_to(best, nearest.take(ranks.astype(int), mode="wrap"))
    if best.objective.loss.derivatives:  # Ours take many moves at once, on few rows.
        tries *= 1 + CALL // rows
    shakes = _shaken(best, rng, 10 ** rng.triangular(-4, 0, 2, (tries, 1)))
    moves = np.vstack([fits, shakes, _shifts(best, rng, _TRIES * size)])
    return best.moved(_best_first(best, moves)[0])


def _shifts(best: Candidate, rng: Generator, count: int) -> Array:
    """Moves that each fit a few missed rows, and take only their neighbours along.

    A small category has valleys of its own, which a random move would never find.
    """
    design, far = best.objective.design, _FAR * best.scale
    misses = (best.objective.rough - best.z).reshape(len(best.z), -1)
    leverage = np.vecdot(design.basis.T, design.basis.T)
    promise = leverage * abs(misses).sum(axis=1).clip(max=far) ** 2
    moves = []
    for row in (promise * rng.uniform(0.5, 1, len(promise))).argsort()[-count:]:
        group = design.basis[:, row] @ design.basis >= leverage[row] / 2
        alike = misses[group][abs(misses[group] - misses[row]).sum(axis=1) < far]
        shift = alike.sum(axis=0) / len(alike)
        moves.append(np.outer(shift, design.project(group)).ravel())
    return np.array(moves)


def _shaken(best: Candidate, rng: Generator, lengths: Array) -> Array:
    """Random moves, with these multiples of a large change."""
    size = len(best.point)
    ways = rng.normal(size=(len(lengths), size)) / size**0.5
    ways[:, 0] *= size**0.5  # Valleys most often lie side by side in the intercept.
    ways *= best.scale * lengths
    if not best.objective.has_units:
        ways *= (1 + abs(best.z).mean()) / 4
    growth = rng.uniform(-1, 3, lengths.shape) * lengths.clip(max=1) ** 0.25
    return _emboldened(best, ways, growth)


def _emboldened(best: Candidate, moves: Array, log_growth: Array) -> Array:
    """A classifier may do best when so bold that it only counts its mistakes."""
    if best.objective.has_units:
        return moves
    return np.exp(log_growth) * (best.point + moves) - best.point


def _fits_to(best: Candidate, subsets: Array) -> Array:
    """For each set of rows, the move from `best` to their least-squares fit."""
    objective, design = best.objective, best.objective.design
    count = subsets.shape[1]
    subsets = subsets[: 1 + _ROWS_IN_SUBSETS // count]
    X = design.basis.take(subsets, axis=1).transpose(1, 2, 0)
    misses = (objective.rough - best.z).reshape(len(best.z), -1)[subsets]
    # A constant can hit a target exactly, which matters if the loss jumps there.
    slight = 0 if objective.size == design.intercept else _RIDGE
    # How the loss weighs against a penalty is unknown, so many strengths are tried.
    strengths = count * 4.0 ** (np.arange(len(X)) % 5 - 1)[:, None, None]
    ridge = slight * np.eye(objective.size) + strengths * design.penalty
    return np.linalg.solve(X.mT @ X + ridge, X.mT @ misses).mT.reshape(len(X), -1)


def _best_first(best: Candidate, moves: Array) -> Array:
    return moves[best.objective.values(best.point + moves).argsort()]
