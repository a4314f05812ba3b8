"""`compare`: check the data, enter every family that suits them, and rank them."""

import copy
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from lossbook.comparison.families import FAMILIES
from lossbook.comparison.refutation import missing_terms
from lossbook.comparison.result import Comparison
from lossbook.comparison.sample import INNER_FOLDS, Sample, resolution
from lossbook.comparison.scoring import Score, loss_to_train
from lossbook.comparison.verdict import Ranking, absences, listed, standard_error
from lossbook.contract import Array, as_numbers
from lossbook.contract.inputs import check_same_labels
from lossbook.contract.tables import Encoding
from lossbook.fitting import fit
from lossbook.losses import squared

_LONG_RUN = 250_000  # rows × coefficients × folds from which progress is printed
_LARGEST = 1e50  # The square of an error in units of a scale must not overflow.
_FEWEST_ROWS = 10
_SMALL_COUNT = 20  # Whole numbers typically below this are not taken for amounts.
_NO_CONVERGENCE = "the fit did not converge"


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

    names = _chosen(families)
    check_same_labels({"X": X, "y": y})
    indexes = [data.index for data in (y, X) if hasattr(data, "iloc")]
    y_name = "y" if getattr(y, "name", None) is None else f"y (column {y.name!r})"
    y, encoding = as_numbers(y_name, y), Encoding(X)
    labels = indexes[0] if indexes else np.arange(y.size)
    _check_sizes(matrix := encoding.encode(X, y.size), y, folds)
    _check_target(y_name, y, labels, counts)
    # These fits also name any collinear columns.
    for target in [y, np.log(y)] if y.min() > 0 else [y]:
        if fit(squared, X, target).risk ** 0.5 < resolution(target):
            raise ValueError(f"X determines {y_name} exactly. Is it a column of X?")
    sample = Sample(matrix, y, folds, seed)
    if counts and not sample.may_be_counts:
        raise ValueError(f"counts is True, but {y_name} is negative or fractional.")

    left_out = {n: why for n in names if (why := _objection(n, sample, counts))}
    ranking = _contest([n for n in names if n not in left_out], sample, left_out)
    # A stray row or a bent mean comes first, since it can pass for any other fault.
    columns, scored = encoding.names, labels[sample.scored]
    blame = columns and (ranking.stray(scored) or _bent_mean(ranking, sample, columns))
    verdict = blame or ranking.sentence(columns, counts)
    best = None if ranking.misfit() else ranking.best
    if failed := [name for name in left_out if left_out[name] == _NO_CONVERGENCE]:
        verdict += f" But {listed(failed)} could not be fitted, and might win."

    notes = ranking.driving_rows(scored)
    if sample.step:
        notes.append(f"Densities are averaged over bins of width {sample.step:.4g}.")
    if unscored := np.sum(~sample.scored):
        notes.append(f"{unscored} row(s) are too unlike the others to be scored.")
    headers = ["nll", "difference", "standard_error", "link", "loss"]
    rows, losses = {}, {}
    for name, gaps in ranking.gaps.items():
        score, error = ranking.scores[name], standard_error(gaps)
        losses[name], text, nudge = loss_to_train(score)
        rows[name] = score.nll.mean(), gaps.mean(), error, score.family.link, text
        if nudge and name == best:
            notes.append(f"A group has only zeros, so the loss adds {nudge} to each y.")
    table = pd.DataFrame(rows.values(), pd.Index(rows, name="family"), headers)
    tied, notes = ranking.tied if best else (), notes + absences(left_out)
    return Comparison(best, tied, table, verdict, tuple(notes), left_out, losses)


def _objection(name: str, sample: Sample, counts: bool | None) -> str | None:
    """Why the family cannot describe these targets, if it cannot."""
    y, support = sample.y, FAMILIES[name].support
    if support == "real" and sample.has_spike and sample.commonest == 0 == y.min():
        return "a density has no place for the spike at 0"
    if support == "positive" and y.min() <= 0:
        return f"y is not always positive ({np.sum(y <= 0)} of {len(y)} rows)"
    may_count = counts or (counts is None and sample.may_be_counts and sample.step == 1)
    is_count = counts or (may_count and sample.typical < _SMALL_COUNT)
    if support == "zero or more" and (is_count or y.min() != 0):
        return "it is for measured amounts with some exact zeros"
    if support == "count" and not may_count:
        return "y is no count" if counts is None else "counts=False"
    if support == "count" and y.max() > 1e9:
        return "y exceeds a billion, where log y! is too coarse to compare"
    return None


def _contest(names: list[str], sample: Sample, left_out: dict[str, str]) -> Ranking:
    """Score and rank the families. Those that cannot be fitted join `left_out`."""
    scores = {}
    for place, name in enumerate(names, 1):
        if (sample.X.size + len(sample.y)) * sample.folds >= _LONG_RUN:
            print(f"Family {place} of {len(names)}: {name}", flush=True)
        try:
            scores[name] = Score(FAMILIES[name], sample)
        except ValueError as reason:
            left_out[name] = str(reason).rstrip(".")
        except RuntimeError:
            left_out[name] = _NO_CONVERGENCE
    if not any(np.isfinite(score.nll.mean()) for score in scores.values()):
        reasons = left_out | dict.fromkeys(scores, "its held-out loss is infinite")
        raise ValueError(" ".join(["No family fits.", *absences(reasons)]))
    return Ranking(scores)


def _bent_mean(ranking: Ranking, sample: Sample, names: list[str]) -> str | None:
    """Try to refute the ranking, by adding the terms that each link asks for."""
    finite = [name for name, gaps in ranking.gaps.items() if np.isfinite(gaps.mean())]
    trials = []
    for link in dict.fromkeys(FAMILIES[name].link for name in finite):
        leader = next(name for name in finite if FAMILIES[name].link == link)
        if terms := missing_terms(ranking.scores[leader], names):
            wider = copy.copy(sample)
            wider.X = np.column_stack([sample.X, *terms.values()])
            with suppress(ValueError):  # No fit is no evidence either way.
                trials.append((_contest(finite, wider, {}), terms))
    trials.sort(key=lambda trial: trial[0].lowest.mean())
    return ranking.blame(*trials[0]) if trials else None


def _chosen(families: Sequence[str] | None) -> list[str]:
    names = [families] if isinstance(families, str) else families
    names = list(FAMILIES if names is None else names)
    if not names or not all(name in FAMILIES for name in names):
        raise ValueError(f"families is {names}. Choose from: {', '.join(FAMILIES)}.")
    return [name for name in FAMILIES if name in names]


def _check_sizes(X: Array, y: Array, folds: int) -> None:
    rows, columns = X.shape
    if y.shape != (rows,):
        raise ValueError(f"y has shape {y.shape}. Give shape ({rows},).")
    if not isinstance(folds, int | np.integer) or folds < 2:
        raise ValueError(f"folds must be a whole number from 2 up, but is {folds!r}.")
    # The smallest training set must outnumber the coefficients, with two to spare.
    trained = (1 - 1 / folds) * (1 - 1 / INNER_FOLDS)
    needed = max(folds, _FEWEST_ROWS, math.ceil((columns + 3) / trained))
    if rows < needed:
        raise ValueError(f"Too few rows: this X needs at least {needed}, not {rows}.")


def _check_target(name: str, y: Array, labels: Any, counts: bool | None) -> None:
    if counts not in (None, True, False):
        raise ValueError(f"counts must be True, False or None, but is {counts!r}.")
    distinct, row = np.unique(y), np.abs(y).argmax()
    if len(distinct) == 1:
        raise ValueError(f"{name} is constant, so it has no noise to model.")
    if len(distinct) == 2 and not counts:
        raise ValueError(
            f"{name} takes only two values. Code labels as 0 and 1 and train with "
            "lb.binary_cross_entropy; if they really are counts, pass counts=True."
        )
    if abs(y[row]) > _LARGEST:
        raise ValueError(
            f"{name} is {y[row]:g} in row {labels[row]}, and compare stops at "
            f"±{_LARGEST:g}. Correct or remove that row, or use larger units."
        )
    if np.median(np.abs(distinct)) < 1 / _LARGEST:
        raise ValueError(f"{name} is mostly below {1 / _LARGEST:g}. Use smaller units.")
