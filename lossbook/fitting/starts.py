"""Where a descent begins."""

from collections.abc import Iterator
from heapq import nsmallest
from itertools import islice

import numpy as np

from lossbook.contract import Array
from lossbook.fitting.exact import least_deviations
from lossbook.fitting.objective import Candidate, Objective

# How much care a loss needs. Ours on numbers hold no clip, floor or second dip.
_KNOWN, _UNKNOWN, RUGGED = 1, 4, 8
_TRIES, _MOST_TRIES = 64, 200  # How many points are tried to find one start.
_SUBSETS, _KEPT = 32, 4  # Among so many, a few are likely to hold no outlier.
_STIFFNESS = 30  # Under a penalty, such fits should move mainly the intercept.
_ROWS_IN_SUBSETS = 2000  # A large subset seldom misses every outlier, so few are tried.
_CENTRAL = 0.7  # The share of rows, nearest the middle of X, that gives one start.
_HAIR = 1e-9  # As a share of a large change.
_RIDGE = 1e-10  # Gives an answer even where a few rows do not determine one.
_ALL_PENALTY = 1 - 1e-5  # A direction with this share of penalty has no rows behind it.


def first_guess(objective: Objective, start: Array | None) -> Candidate:
    """The given start or least squares, or a stand-in if the loss is infinite there."""
    guess = Candidate(objective, objective.least_squares if start is None else start)
    if start is not None:  # It may be balanced on a ridge.
        guess = Starts(guess).shaken(guess, np.array([_HAIR]))
    elif objective.loss.convex:
        return guess
    if guess.value < np.inf:
        return guess
    # Try a constant, and every residual on one side, as one-sided noise needs.
    z, misses = guess.z, objective.rough - guess.z
    options = [z + misses.min() - guess.scale, z + misses.max() + guess.scale]
    options += [0 * z + objective.weights @ z]
    stand_ins = [Candidate(objective, objective.design.project(z)) for z in options]
    return min(guess, *stand_ins, *Starts(guess).fresh(guess))


class Starts:
    """Seeded points to try. The more `valleys` are known, the harder it looks."""

    def __init__(self, first: Candidate) -> None:
        self.objective, self.rng = first.objective, np.random.default_rng(0)
        self.robust, self.valleys = _robust(first), 1
        is_known = self.objective.loss.derivatives and self.objective.is_regression
        self.care = _KNOWN if is_known else _UNKNOWN
        self.care = RUGGED if self.objective.has_jumps else self.care

    @property
    def wanted(self) -> int:
        """How many fresh starts it takes to be confident."""
        return 6 * self.care + 10 * (self.valleys**2 - 1)

    @property
    def tries(self) -> int:
        at_first = self.care * max(4, _TRIES // self.objective.size**2)
        return min(at_first * self.valleys**2, max(at_first, _MOST_TRIES))

    def fresh(self, best: Candidate) -> list[Candidate]:
        """Large random moves, fits to a few random rows, and any robust fit left."""
        # A label says less than a number does, so it takes more rows to place a line.
        rows = self.objective.size * (1 if self.objective.is_regression else 3)
        shape = max(_SUBSETS, min(self.tries, self.wanted)), rows
        subsets = self.rng.integers(len(best.z), size=shape)
        fits = _fits_to(best, subsets, stiffness=_STIFFNESS * rows)
        lengths = 2 ** self.rng.uniform(-4, 2, (self.care - 1, 1))
        kicks = [self.shaken(best, length) for length in lengths]
        return [*kicks, *fits, *islice(self.robust, 1)]

    def around(self, best: Candidate) -> Candidate:
        """The best of moves of many lengths, and of fits to rows that `best` is near.

        A loss that is narrow beside the residuals has a valley at every such fit.
        """
        rows, size = len(best.z), self.objective.size
        nearest = abs(self.objective.rough - best.z).reshape(rows, -1).sum(1).argsort()
        chances, others = self.rng.random((2, self.tries, size))
        ranks = np.where(chances < 2 / size, rows**others - 0.5, range(size))
        subsets = nearest.take(ranks.astype(int), mode="wrap")
        shaken = self.shaken(best, 10 ** self.rng.triangular(-4, 0, 2, self.tries))
        return min(shaken, *_fits_to(best, subsets))

    def shaken(self, best: Candidate, lengths: Array) -> Candidate:
        """The best of some random moves, with these multiples of a large change."""
        size = len(best.point)
        ways = self.rng.normal(size=(len(lengths), size)) / size**0.5
        ways[:, 0] *= size**0.5  # Valleys most often lie side by side in the intercept.
        ways *= best.scale * lengths[:, None]
        if not self.objective.is_regression:  # It can also grow bolder, or more timid.
            growth = np.expm1(3 * np.tanh(ways[:, :1]))
            ways = growth * best.point + ways * (1 + abs(best.z).mean() / 4)
        return min(map(best.moved, ways))


def _robust(best: Candidate) -> Iterator[Candidate]:
    """A start that outliers in X cannot lead astray, and then one for outliers in y."""
    objective, design = best.objective, best.objective.design
    by_leverage = np.einsum("ij,ij->j", design.basis, design.basis).argsort()
    yield from _fits_to(best, by_leverage[None, : int(_CENTRAL * len(best.z)) + 1])
    # The simplex ignores a penalty, so the rows alone must determine the fit.
    if objective.is_regression and np.linalg.norm(design.penalty, 2) < _ALL_PENALTY:
        costs = design.weights, design.weights
        yield Candidate(objective, least_deviations(design, objective.y, *costs))


def _fits_to(best: Candidate, subsets: Array, stiffness: float = 0) -> list[Candidate]:
    """The best few of the moves from `best` that fit these sets of rows."""
    objective, design = best.objective, best.objective.design
    subsets = subsets[: 1 + _ROWS_IN_SUBSETS // subsets.shape[1]]
    X = design.basis.take(subsets, axis=1).transpose(1, 2, 0)
    misses = (objective.rough - best.z).reshape(len(best.z), -1)[subsets]
    # A constant can hit a target exactly, which matters if the loss jumps there.
    slight = 0 if objective.size == design.intercept else _RIDGE
    ridge = slight * np.eye(objective.size) + stiffness * design.penalty
    moves = np.linalg.solve(X.mT @ X + ridge, X.mT @ misses)
    fits = map(best.moved, moves.reshape(len(moves), -1))
    return nsmallest(_KEPT, fits, key=lambda fit: fit.value)
