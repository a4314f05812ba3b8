"""From each family's held-out loss on each row to a ranking, a verdict and notes."""

from collections.abc import Iterable

import numpy as np

from lossbook.comparison import refutation
from lossbook.comparison.scoring import Score
from lossbook.contract import Array

_LARGE_GAIN = 0.02  # In nats a row: 4% of the variance of Gaussian noise.
_HEAVY_TAILED = "laplace", "student_t"
_NEED_SYMMETRY = *_HEAVY_TAILED, "lognormal"  # Others find the mean in any noise.


def nats(value: float) -> str:
    """Round so that every machine prints the same text."""
    return f"{value:z.3f}" if abs(value) < 1000 else f"{value:.2e}"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def standard_error(gaps: Array) -> float:
    return gaps.std(ddof=1) / np.sqrt(len(gaps)) if np.isfinite(gaps).all() else np.inf


def _within_luck(gaps: Array) -> bool:
    # Near twins have tiny standard errors, but two nats in all decide nothing.
    close = gaps.mean() <= 2 * standard_error(gaps) or gaps.sum() <= 2
    # One disastrous row makes the standard error as large as the gap, yet it is no
    # bad luck: by Markov's inequality, the true distribution loses log(1000 n) nats
    # to a rival on some row in at most one sample in 1,000.
    return close and gaps.max() < np.log(1000 * len(gaps))


class Ranking:
    """Each family's `gaps` from the leader, those `tied` with it, and the `best`."""

    def __init__(self, scores: dict[str, Score]) -> None:
        order = sorted(scores, key=lambda name: scores[name].nll.mean())
        self.scores, self.y, self.lowest = (
            scores,
            scores[order[0]].y,
            scores[order[0]].nll,
        )
        # Pairing row by row cancels what is hard for every family.
        self.gaps = {name: scores[name].nll - self.lowest for name in order}
        self.tied = tuple(name for name in order if _within_luck(self.gaps[name]))
        sound = [name for name in self.tied if not self._is_skewed(name)] or self.tied
        identity_first = sorted(sound, key=lambda name: scores[name].family.link)
        self.best = min(identity_first, key=lambda name: len(scores[name].settings))

    def sentence(self, names: list[str], counts: bool | None) -> str:
        """Say who won, how clearly, and on what condition."""
        best, score = self.best, self.scores[self.best]
        if misfit := self.misfit():
            return f"No winner: {misfit}"
        suspect = names and best in _HEAVY_TAILED
        if suspect and (column := refutation.widening_column(score, names)):
            return (
                f"The spread of y changes with {column!r}, which can pass for heavy "
                f"tails. If one spread must serve every row, {best} does best."
            )
        if best not in _NEED_SYMMETRY and refutation.is_uneven(score):
            return (
                "No family has the shape of these misses: look for two peaks, a skew "
                f"or a changing spread. The nearest is {best}, whose loss aims at the "
                "mean in any noise."
            )
        if len(self.scores) == 1:
            return f"Only {best} was scored, so nothing is ranked against it."
        text = f"Of these families, the data support {best}."
        if len(self.tied) > 1:
            text = f"Too close to call between {listed(self.tied)}. "
            text += f"Prefer {best}, since nothing simpler will do."
        if counts is None and score.family.support == "count":
            text += " That holds if y is a count; for a measurement, pass counts=False."
        return text

    def misfit(self) -> str | None:
        """Why there is no winner, if the data refute even the best family."""
        if refutation.misses_spike(score := self.scores[self.best]):
            y, value = score.sample.y, score.sample.commonest
            return (
                f"{np.sum(y == value)} of {len(y)} rows have y = {value:g}, a spike "
                "that none of these families models. If y was cut off or rounded "
                "there, the loss must say so, as chapter 3's does for censored times. "
                "If those rows are another kind of outcome, predict it as a yes or no."
            )
        if self._is_skewed(self.best):
            return (
                f"the misses are more skewed than {self.best} allows, and the other "
                "families do no better. Choose by your goal: lb.squared aims at the "
                "mean whatever the noise, and lb.absolute at the median."
            )
        return None

    def _is_skewed(self, name: str) -> bool:
        return name in _NEED_SYMMETRY and refutation.is_skewed(self.scores[name])

    def stray(self, labels: Array) -> str | None:
        """Blame a row, if it is far from the others both in X and from their fit."""
        if (row := refutation.stray_row(self.scores[self.best])) is None:
            return None
        return (
            f"Row {labels[row]} lies so far out in X that the others cannot predict "
            "it, which sways any fit and this ranking. Correct it if it is a slip, or "
            f"take the log of its extreme column. As X stands, {self.best} does best."
        )

    def blame(self, bent: "Ranking", terms: Iterable[str]) -> str | None:
        """Blame the mean, if adding `terms` gains much or changes the winner."""
        gain = self.lowest - bent.lowest
        matters = bent.best not in self.tied or gain.mean() > _LARGE_GAIN
        if not matters or gain.mean() <= 2 * standard_error(gain):
            return None
        is_log = bent.scores[bent.best].family.link == "log"
        mean = "log-linear mean" if is_log else "straight-line mean"
        misfit = bent.misfit()
        then = f"but still {misfit}" if misfit else f"and {bent.best} is preferred."
        return (
            f"The {mean} is at fault, so this ranking judges its misses "
            f"along with the noise. With {listed(terms)} added to X, the NLL "
            f"falls to {nats(bent.lowest.mean())} {then}"
        )

    def driving_rows(self, labels: Array) -> list[str]:
        """Name the row, if there is one, that makes up most of a family's gap."""
        driven: dict[int, list[str]] = {}
        for name, gaps in self.gaps.items():
            # Any row is "most" of a tiny gap, so it must also be a surprise.
            if gaps.max() >= max(gaps.sum() / 2, np.log(len(gaps))):
                driven.setdefault(int(gaps.argmax()), []).append(name)
        return [
            f"Row {labels[i]} (y = {self.y[i]:g}) is most of the gap of {listed(of)}."
            for i, of in driven.items()
        ]


def absences(left_out: dict[str, str]) -> list[str]:
    """One note for each reason why families were left out."""
    return [
        f"Left out {listed(n for n in left_out if left_out[n] == reason)}: {reason}."
        for reason in dict.fromkeys(left_out.values())
    ]
