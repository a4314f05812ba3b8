"""Try to refute a winner. Each check returns its complaint, or None if it has none."""

from contextlib import suppress

import numpy as np

from lossbook.comparison.sample import SPIKE, SPIKE_ROWS, Sample, basis_of
from lossbook.comparison.scoring import Score, standard_error
from lossbook.contract import Array

_HEAVY_TAILED = "laplace", "student_t"
_NEED_SYMMETRY = *_HEAVY_TAILED, "lognormal"  # Others find the mean in any noise.
_MOST_NAMED, _NEARBY = 10, 10.5  # In rows, and in steps of the rounding.
_LUCK = 1e-3  # The chance that a search of pure noise finds something.
_ONE_TRY = 3.7  # The standard errors that a single look needs for that.
_LARGE_GAIN = 0.02  # In nats a row: 4% of the variance of Gaussian noise.
_CYCLES = np.arange(3, 50) / 2  # How many waves are tried across a column's range.
_NOTHING_NEW = 1e-9  # The share of a term's length that rounding alone could leave.
_SURPRISE = 0.03  # Expecting this share of the zeros is not to expect them.
_TAILS = 0.2  # The share of misses that count as large.
_LOPSIDED = 0.5  # The lead of one side among those. A few outliers cannot reach it.
# A CDF is off if it misses by this much, and by this many over the root of the rows.
_OFF, _OFF_BY_LUCK = 0.08, 1.5


def strays(sample: Sample) -> str | None:
    """Some rows outweigh all others in a direction of X."""
    if not sample.strays:
        return None
    return (
        f"Row(s) {', '.join(sample.strays[:_MOST_NAMED])} lie far enough out in X to "
        "sway any fit, and are set aside. Correct any slip, or take an extreme "
        "column's log."
    )


def code(score: Score) -> str | None:
    """One or two values of y recur, though hardly any row comes near them."""
    y, reach = np.sort(score.sample.every_y), _NEARBY * score.sample.step
    values, counts = score.sample.tally
    nearby = y.searchsorted(values + reach, "right") - y.searchsorted(values - reach)
    is_odd = counts >= SPIKE_ROWS * (1 + nearby - counts)
    is_odd &= (values != 0) | (score.family.support in ("real", "positive"))
    if not 0 < is_odd.sum() <= 2 or spike(score):  # Many are a coarse grid.
        return None
    listed = " or ".join(f"{value:g}" for value in values[is_odd])
    return (
        f"Oddly, {counts[is_odd].sum()} rows have y = {listed}. If that is a code for "
        "a gap, drop them and compare again."
    )


def bent_mean(best: Score, scores: list[Score], tied: dict[str, Score]) -> str | None:
    """One more term in X lets a family beat the leader by much, or from behind."""
    sample, rivals = scores[0].sample, [(scores[0], "nothing")]
    for score in scores:
        terms = _bends(sample, score.misses)
        if term := _clearest(score.misses, terms, sample.X):
            wider = np.c_[sample.X, terms[term]]
            with suppress(ValueError, RuntimeError):  # No fit is no evidence.
                rivals.append((Score(score.name, sample, wider), term))
    rival, term = min(rivals, key=lambda pair: pair[0].nll.mean())
    gain = scores[0].nll - rival.nll
    matters = rival.name not in tied or gain.mean() > _LARGE_GAIN
    if not matters or gain.mean() <= 2 * standard_error(gain):
        return None
    mean = "log-linear" if rival.link == "log" else "straight-line"
    text = (
        f"The {mean} mean is at fault, and its misses pass for noise. Adding {term} to "
        f"X lowers the best NLL by {gain.mean():.3f}. Mend the mean, and compare again."
    )
    if rival.link != best.link:  # It may have the right mean, and a fault of its own.
        text += f" That mean is {rival.name}'s, which would then beat {best.name}. "
        text += other_noise(best) or ""
    return text.strip()


def spike(score: Score) -> str | None:
    """The family misjudges how many rows hold the commonest value, or a Tweedie's 0."""
    sample, y, is_tweedie = score.sample, score.sample.y, score.name == "tweedie"
    value, width = (0, 1) if is_tweedie else (sample.commonest, sample.step)
    nll = score.family.nll(0 * y + value, score.centre, sample.step, **score.settings)
    observed, expected = np.sum(y == value), width * np.exp(-nll).sum()
    if sample.has_spike and score.family.support in ("real", "positive"):
        expected = 0  # A density only mimics a spike, by shrinking to a needle.
    tolerated = SPIKE * (observed if sample.has_spike else len(y))
    is_off = abs(observed - expected) >= max(tolerated, SPIKE_ROWS, 4 * expected**0.5)
    # Even one zero shuts out the Tweedie's rivals, so it must account for that zero.
    if not (is_off or (is_tweedie and expected < _SURPRISE * observed)):
        return None
    return (
        f"No winner: {observed} of {len(y)} rows have y = {value:g}, a spike that no "
        "family models. If y was cut off there, see chapter 3's loss for censored "
        "times. If only some rows were rounded, round them all. Drop such rows if they "
        "are gaps, or else predict them as a yes or no, and fit the other rows apart."
    )


def skew(score: Score) -> str | None:
    """The large misses, beyond what rounding makes, keep to one side."""
    centred = score.misses - np.median(score.misses)
    least = max(np.quantile(abs(centred), 1 - _TAILS), 2 * score.step)
    sides = np.sign(centred[abs(centred) > least])
    needed = max(_LOPSIDED * len(sides), _ONE_TRY * len(sides) ** 0.5)
    if score.name not in _NEED_SYMMETRY or abs(sides.sum()) <= needed:
        return None
    return (
        f"No winner: the misses are more skewed than {score.name} allows, and the "
        "other families do no better. Choose by your goal: lb.squared aims at the "
        "mean whatever the noise, and lb.absolute at the median."
    )


def other_noise(score: Score) -> str | None:
    """The rows' places among the family's quantiles widen with X, or fall unevenly."""
    from scipy import stats

    if score.name == "tweedie":  # SciPy has no CDF for it.
        return None
    sample, (law, given) = score.sample, score.family.law(score.centre, score.settings)
    bins = law.cdf(sample.y + np.c_[[-0.5, 0.5]] * sample.step, *given)
    places = np.random.default_rng(0).uniform(*bins)  # Anywhere in the row's bin.
    sizes, *ranks = stats.rankdata([abs(places - 0.5), *sample.X.T], axis=1)
    terms = dict(zip(sample.columns, ranks, strict=True))
    if column := _clearest(sizes, terms, sample.X[:, :0]):
        hint = ", which can pass for heavy tails" * (score.name in _HEAVY_TAILED)
        return (
            f"The spread of y, relative to what {score.name} assumes, changes with "
            f"{column!r}{hint}. With this X, no other family does clearly better."
        )
    distance = stats.kstest(places, "uniform").statistic
    tolerated = max(_OFF, _OFF_BY_LUCK / len(places) ** 0.5)
    if score.name in _NEED_SYMMETRY or distance <= tolerated:
        return None
    return (
        "No family has the shape of these misses: look for two peaks, a skew or a "
        f"changing spread. The nearest, {score.name}, aims at the mean."
    )


def _bends(sample: Sample, misses: Array) -> dict[str, Array]:
    """Curves and products of columns that might explain the misses, by name."""
    X, terms = sample.X, {}
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    for name, column, scaled in zip(sample.columns, X.T, standard.T, strict=True):
        terms[f"the cube of {name!r}"] = column**3
        terms[f"the log of {name!r}"] = np.log(column)
        # Of the many waves and partners, only the most promising is kept.
        waves = np.exp(2j * np.pi * np.outer(_CYCLES, column / np.ptp(column)))
        wave = waves[abs(waves @ misses).argmax()]
        terms[f"a wave or step in {name!r}"] = (wave * (wave @ misses).conj()).real
        j = abs(misses * scaled @ standard).argmax()
        terms[f"{name!r} × {sample.columns[j]!r}"] = column * X[:, j]
    return terms


def _clearest(signal: Array, terms: dict[str, Array], known: Array) -> str | None:
    """The term that best follows `signal` beyond the `known` columns and luck."""
    whole, basis = np.column_stack([signal, *terms.values()]), basis_of(known)
    new = whole - basis @ (basis.T @ whole)
    # Where a term adds nothing new, rounding alone must not pass for a correlation.
    new /= np.linalg.norm(new, axis=0) + _NOTHING_NEW * np.linalg.norm(whole, axis=0)
    correlation = np.nan_to_num(abs(new[:, 0] @ new[:, 1:]))
    evidence = correlation * np.sqrt(len(basis) - basis.shape[1])
    luck = np.sqrt(2 * np.log(len(terms) / _LUCK))  # The best of many tries is larger.
    return list(terms)[evidence.argmax()] if np.any(evidence > luck) else None
