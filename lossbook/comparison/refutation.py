"""Search a family's misses for a bent mean, a stray row or the wrong noise."""

import numpy as np

from lossbook.comparison.sample import SPIKE, SPIKE_ROWS
from lossbook.comparison.scoring import Score, charge
from lossbook.contract import Array

_MOST_TERMS = 4
_CYCLES = np.arange(3, 50) / 2  # How many waves are tried across a column's range.
_LUCK = 1e-3  # The chance that a search of pure noise finds something.
_NOTHING_NEW = 1e-9  # The share of a term's length that rounding alone could leave.
_STRAY = 6  # As a multiple of the median miss.
_TAILS = 0.2  # The share of misses that count as large.
_LOPSIDED = 0.75  # The share of those on one side. A few outliers cannot reach it.
# A CDF is off if it misses by this much, and by this many over the root of the rows.
_OFF, _OFF_BY_LUCK = 0.08, 1.5


def missing_terms(score: Score, names: list[str]) -> dict[str, Array]:
    """The curves and products of columns that best explain the misses, by name."""
    X, misses = score.sample.X / abs(score.sample.X).max(axis=0), 0 * score.sample.y
    misses[score.sample.scored], terms = score.misses, {}
    for name, column in zip(names, X.T, strict=True):
        terms[f"the square of {name!r}"] = column**2
        terms[f"the cube of {name!r}"] = column**3
        terms[f"the log of {name!r}"] = np.log(column)
        waves = np.exp(2j * np.pi * np.outer(_CYCLES, column / np.ptp(column)))
        wave = waves[abs(waves @ misses).argmax()]
        terms[f"a wave or step in {name!r}"] = (wave * (wave @ misses).conj()).real
    # There may be very many pairs, so only the most promising are built.
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    pairs = np.transpose(np.triu_indices(len(names), 1))
    promise = abs((standard.T * misses) @ standard)[*pairs.T]
    for i, j in pairs[np.argsort(-promise, kind="stable")[: 2 * _MOST_TERMS]]:
        terms[f"{names[i]!r} × {names[j]!r}"] = X[:, i] * X[:, j]

    found: dict[str, Array] = {}
    whole = np.column_stack([misses, *terms.values()])
    while len(found) < _MOST_TERMS:
        basis = np.linalg.qr(np.column_stack([np.ones(len(X)), X, *found.values()]))[0]
        new = whole - basis @ (basis.T @ whole)
        lengths = np.linalg.norm(new, axis=0)
        useful = lengths > _NOTHING_NEW * np.linalg.norm(whole, axis=0)
        correlation = np.where(useful, abs(new[:, 0] @ new) / lengths[0] / lengths, 0)
        evidence = correlation[1:].max() * np.sqrt(len(X) - basis.shape[1])
        if not _beats_luck(evidence, tries=len(terms) + len(pairs)):
            break
        name = list(terms)[correlation[1:].argmax()]
        found[name] = terms[name]
    return found


def stray_row(score: Score) -> int | None:
    """A row that outweighs all others in some direction of X, and that they miss."""
    misses = abs(score.misses) * score.sample.steers[score.sample.scored]
    is_stray = misses.max() > _STRAY * np.median(abs(score.misses)) + score.sample.step
    return int(misses.argmax()) if is_stray else None


def widening_column(score: Score, names: list[str]) -> str | None:
    """The column with which the misses most clearly grow or shrink, if any."""
    from scipy import stats

    ranks = stats.rankdata(
        np.c_[abs(score.misses), score.sample.X[score.sample.scored]], axis=0
    )
    ranks -= ranks.mean(axis=0)
    ranks /= np.linalg.norm(ranks, axis=0).clip(min=1)
    evidence = abs(ranks[:, 0] @ ranks[:, 1:]) * np.sqrt(len(ranks))
    return names[evidence.argmax()] if _beats_luck(evidence.max(), len(names)) else None


def misses_spike(score: Score) -> bool:
    """Whether the family misjudges how many rows hold the commonest value."""
    sample, value = score.sample, score.sample.commonest
    nll = charge(
        score.family, sample, score.y * 0 + value, score.centre, score.settings
    )
    expected = np.exp(-nll).sum() * (sample.step if value else sample.zero_width)
    if sample.has_spike and score.family.support in ("real", "positive"):
        expected = 0  # A density only mimics a spike, by shrinking to a needle.
    observed = np.sum(score.y == value)
    tolerated = SPIKE * (observed if sample.has_spike else len(score.y))
    return abs(observed - expected) >= max(tolerated, SPIKE_ROWS, 4 * expected**0.5)


def is_skewed(score: Score) -> bool:
    """Whether the large misses, beyond what rounding makes, keep to one side."""
    centred = score.misses - np.median(score.misses)
    least = max(np.quantile(abs(centred), 1 - _TAILS), 2 * score.sample.step)
    high, low = np.sum(centred > least), np.sum(centred < -least)
    lopsided = max(high, low) > _LOPSIDED * (high + low)
    return lopsided and _beats_luck(abs(high - low) / np.sqrt(high + low), tries=1)


def is_uneven(score: Score) -> bool:
    """Whether the rows fall unevenly among the family's own quantiles."""
    if score.family.support == "zero or more":  # SciPy has no CDF for the Tweedie.
        return False
    law, arguments = score.family.law(score.centre, score.settings)
    # A rounded value stands for any place in its bin.
    low, high = law.cdf(score.y + np.c_[[-0.5, 0.5]] * score.sample.step, *arguments)
    places = np.sort(low + (high - low) * np.random.default_rng(0).random(len(low)))
    distance = abs(places - (np.arange(len(low)) + 0.5) / len(low)).max()
    return distance > max(_OFF, _OFF_BY_LUCK / len(low) ** 0.5)


def _beats_luck(standard_errors: float, tries: int) -> bool:
    return standard_errors > np.sqrt(2 * np.log(tries / _LUCK))
