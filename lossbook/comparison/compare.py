"""`compare`: enter every family that suits the data, rank them, and give a verdict."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from lossbook.comparison import refutation
from lossbook.comparison.families import FAMILIES
from lossbook.comparison.result import Comparison
from lossbook.comparison.sample import Sample
from lossbook.comparison.scoring import Score, standard_error, within_luck

_LONG_RUN = 50_000  # The number of cells in X from which progress is printed.
_FAILED = "the fit failed"
_SMALL_COUNT = 20  # Whole numbers typically below this are not taken for amounts.
_LARGEST_COUNT = 1e9  # Beyond this, log y! is too coarse to compare.


@np.errstate(all="ignore")  # A hopeless forecast may cost infinity.
def compare(
    X: Any,
    y: Any,
    *,
    families: Sequence[str] | None = None,
    counts: bool | None = None,
    folds: int = 5,
    seed: int = 0,
) -> Comparison:
    """Ask which noise model, and so which loss, the data support.

    Each family's centre is linear in ``X`` (or its log is, for a log link). Each fold
    is predicted from the others, and scored by negative log-likelihood (NLL). If ``y``
    is rounded, each density is averaged over the rounding's bins, and so can be ranked
    against counts. The verdict says if the straight line itself is at fault.

    Args:
        X: A table of numbers or categories, one column, or ``None`` for a constant.
        y: One number for each row.
        families: Names from ``gaussian``, ``laplace``, ``student_t``, ``lognormal``
            and ``gamma`` (positive y), ``tweedie`` (amounts with zeros), ``poisson``
            and ``negative_binomial`` (counts). By default, all that suit ``y``.
        counts: Whether whole numbers are counts or rounded measurements. If it is
            left out, count families take part and their win is called conditional.
        folds: How many parts the rows are shuffled into.
        seed: Fixes the shuffle.

    Returns:
        The ranking. It displays as a table, a verdict and a figure, and its ``loss``
        is the winner's, ready for ``fit``.

    Raises:
        ValueError: If the data have missing values, collinear columns, too few rows
            or no noise, or if ``y`` holds two-class labels or a value beyond ±1e50.
        TypeError: If a column holds dates, or numbers written as text.

    Examples:
        >>> import lossbook as lb
        >>> result = lb.compare(None, lb.load("horse_kicks")["deaths"], counts=True)
        >>> result.best, sorted(result.tied)
        ('poisson', ['negative_binomial', 'poisson'])
        >>> result.loss is lb.poisson
        True
    """
    import pandas as pd

    sample = Sample(X, y, folds, seed)
    scores, left_out = _contest(families, sample, _objections(sample, counts))
    rows, tied, notes = {}, {}, []
    for score in scores:
        gaps = score.nll - scores[0].nll  # Pairing cancels what is hard for all.
        error = standard_error(gaps)
        rows[score.name] = score.nll.mean(), gaps.mean(), error, score.link, score.text
        if within_luck(gaps):
            tied[score.name] = score
        # Any rows are "most" of a tiny gap, so each must also be a surprise.
        named, total = sample.chief(np.where(gaps < np.log(len(gaps)), 0, gaps))
        if total and total >= gaps.sum() / 2:
            notes.append(f"Most of {score.name}'s gap is in {named}.")
    headers = ["nll", "difference", "standard_error", "link", "loss"]
    table = pd.DataFrame(rows.values(), pd.Index(rows, name="family"), headers)
    # A tie goes to an unskewed family, then fewer settings, then the identity link.
    sound = [s for s in tied.values() if not refutation.skew(s)] or tied.values()
    best = min(sound, key=lambda score: (len(score.settings), score.link))

    # Stray rows or a bent mean come first, since they can pass for any other fault.
    misfit = refutation.spike(best) or refutation.skew(best)
    faults = " ".join(filter(None, [refutation.bent_mean(best, scores, tied), misfit]))
    verdict = faults or refutation.other_noise(best) or _support(best, tied, counts)
    verdict = " ".join(
        filter(None, [refutation.strays(sample), refutation.code(best), verdict])
    )
    if failed := [name for name in left_out if left_out[name] == _FAILED]:
        verdict += f" But {' and '.join(failed)} could not be fitted, and might win."
    remarks, names = (*notes, *_scope(sample, left_out)), tuple(tied)
    if misfit:
        return Comparison(None, (), table, verdict, remarks, left_out, best.loss)
    remarks += (f"For {best.name} ({best.link} link), result.loss is {best.text}.",)
    return Comparison(best.name, names, table, verdict, remarks, left_out, best.loss)


def _objections(sample: Sample, counts: bool | None) -> dict[str, str]:
    """The supports that cannot hold these targets, each with the reason."""
    y, is_small, reasons = sample.every_y, sample.typical < _SMALL_COUNT, {}
    is_whole = y.min() >= 0 and (y % 1 == 0).all()
    if counts not in (None, True, False):
        raise ValueError(f"counts must be True, False or None, but is {counts!r}.")
    if counts and not is_whole:
        raise ValueError("counts is True, but y is negative or fractional.")
    if len(sample.tally[0]) == 2 and not counts:
        raise ValueError(
            "y takes only two values. Code labels as 0 and 1 and train with "
            "lb.binary_cross_entropy; if they really are counts, pass counts=True."
        )
    # People who estimate an amount favour multiples of 5. Events do not.
    is_heaped = not is_small and np.mean(y[y != 0] % 5 == 0) > 0.2 + 2 / len(y) ** 0.5
    seems_count = is_whole and sample.step == 1 and not is_heaped
    may_count = seems_count if counts is None else counts
    if y.min() <= 0:
        reasons["positive"] = f"y is 0 or less in {np.sum(y <= 0)} of {len(y)} rows"
    if y.min() != 0 or counts or (may_count and is_small):
        reasons["zero or more"] = "it is for measured amounts with some exact zeros"
    elif sample.has_spike and sample.commonest == 0:
        reasons["real"] = "a density has no place for the spike at 0"
    if not may_count or y.max() > _LARGEST_COUNT:
        reasons["count"] = "y is not taken for a count"
    return reasons


def _contest(
    families: Sequence[str] | None, sample: Sample, objections: dict[str, str]
) -> tuple[list[Score], dict[str, str]]:
    """The scores, lowest first, and why each other family is left out."""
    names = [families] if isinstance(families, str) else families
    names = list(FAMILIES if names is None else names)
    if not names or set(names) - set(FAMILIES):
        raise ValueError(f"families is {names}. Choose from: {', '.join(FAMILIES)}.")
    scores, left_out = [], {}
    for name in dict.fromkeys(names):
        if reason := objections.get(FAMILIES[name].support):
            left_out[name] = reason
            continue
        if sample.X.size >= _LONG_RUN:
            print(f"Scoring {name}", flush=True)
        try:
            scores.append(Score(name, sample, sample.X))
        except (ValueError, RuntimeError):
            left_out[name] = _FAILED
    if not any(np.isfinite(score.nll.mean()) for score in scores):
        raise ValueError(f"No family fits with a finite loss. Left out: {left_out}.")
    return sorted(scores, key=lambda score: score.nll.mean()), left_out


def _support(best: Score, tied: dict[str, Score], counts: bool | None) -> str:
    """Say who won, how clearly, and on what condition."""
    text = f"Of the families that were scored, {best.name} does best."
    if len(tied) > 1:
        text = f"Too close to call: {', '.join(tied)}. "
        text += f"Prefer {best.name}, since nothing simpler will do."
    bias = best.misses.mean()
    if best.link == "identity" and abs(bias) > np.median(abs(best.misses)):
        named, _ = best.sample.chief(bias * best.misses)
        text += f" Its loss discounts far rows, above all {named}. If those values are "
        text += "real, its predictions are on average "
        text += f"{abs(bias):.3g} too {'low' if bias > 0 else 'high'}."
    if counts is None and best.family.support == "count":
        text += " That holds if y is a count; for a measurement, pass counts=False."
    return text


def _scope(sample: Sample, left_out: dict[str, str]) -> Iterator[str]:
    """Notes on what was scored, and how."""
    if sample.step:
        yield f"Densities are averaged over bins of width {sample.step:.4g}."
    if unscored := len(sample.every_y) - len(sample.y):
        yield f"{unscored} row(s) are not scored, as too few others have a like X."
    if sample.has_zero_group:
        yield f"A group has only zeros, so a log link's loss adds {sample.lift} to y."
    for reason, names in groupby(left_out, left_out.get):
        yield f"Left out {' and '.join(names)}: {reason}."
