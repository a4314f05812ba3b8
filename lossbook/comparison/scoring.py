"""Fit one family by maximum likelihood, and score it on rows that it has not seen."""

from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np

from lossbook.comparison.families import FAMILIES, lifted
from lossbook.comparison.sample import Sample, basis_of
from lossbook.contract import Array, Loss, resolve
from lossbook.fitting import fit
from lossbook.losses import absolute


class Score:
    """A family's held-out `centre`, `misses` and `nll`, its `settings` and `loss`."""

    def __init__(self, name: str, sample: Sample, X: Array) -> None:
        family, basis, y = FAMILIES[name], basis_of(X), sample.y
        self.name, self.family, self.sample = name, family, sample
        self.link = "identity" if family.support == "real" else "log"
        self.step = sample.step / (sample.typical if self.link == "log" else 1)
        # The Student-t's loss needs a scale, so the median has to go first.
        first_loss = absolute if name == "student_t" else family.loss
        self.centre, nll = np.empty((2, len(y)))
        for held in sample.folds:
            centre = self._predict(first_loss, basis, ~held)
            # A fit flatters its own rows: with p coefficients and n rows, each draws
            # its centre p / n of the way. The noise is fitted with that undone.
            n, p = basis[~held].shape
            fair = centre - self._misses(centre) * p / (n - p)
            settings = self._fit_noise(fair, ~held)
            if name == "student_t":
                loss, _ = family.training_loss(settings)
                centre = self._predict(loss, basis, ~held, start=basis.T @ centre)
            self.centre[held] = centre[held]
            nll[held] = family.nll(y[held], centre[held], sample.step, **settings)
        if name == "tweedie":  # Zero stands for anything below the least amount.
            nll[y == 0] += np.log(sample.step or y[y > 0].min())
        self.nll = np.fmin(nll, np.inf)  # An overflow may have left NaN.
        self.misses = self._misses(self.centre)
        self.settings = self._fit_noise(self.centre, slice(None))
        self.loss, self.text = family.training_loss(self.settings)
        if self.link == "log" and sample.has_zero_group:
            self.loss = lifted(self.loss, sample.lift)
            self.text = f"lb.comparison.lifted({self.text}, {sample.lift})"

    def _predict(self, loss: Loss, X: Array, rows: Array, start: Any = None) -> Array:
        """Every row's centre, from a fit to `rows`."""
        y = self.sample.y[rows]
        if self.link == "log":  # Ours are convex, so one start will do.
            loss, y = replace(resolve(loss), convex=True), y + self.sample.lift
        return X @ fit(loss, X[rows], y, intercept=False, start=start).coef

    def _misses(self, centre: Array) -> Array:
        """The residuals on the scale of the link, on which y's grid has `self.step`."""
        y = self.sample.y
        if self.link == "identity":
            return y - centre
        shift = self.sample.typical / 10 * (y.min() == 0)  # Zeros need a log too.
        return np.log((y + shift) / (np.exp(centre) + shift))

    def _fit_noise(self, centre: Array, rows: Array | slice) -> dict[str, float]:
        """The noise's likeliest settings, on these rows."""
        from scipy.optimize import minimize

        sample, misses = self.sample, abs(self._misses(centre)[rows])
        names = list(signature(self.family.spelling).parameters)[1:]
        if not names:
            return {}
        y, usual = sample.y[rows], np.quantile(misses, 0.75) + self.step
        ranges = {  # Each setting's first guess, its lowest value and its highest.
            "scale": (usual, usual / 10, usual + misses.max()),  # never a needle
            "df": (4, 1, 100),
            "size": (1, 1e-4, 1e3 * sample.typical),
            "spread": sample.typical * np.array([1, 1e-12, 1e24]),
            "power": (1.5, 1.1, 1.9),
        }
        logs = np.log([ranges[name] for name in names])

        def risk(point: Array) -> float:
            settings = dict(zip(names, np.exp(point), strict=True))
            return self.family.nll(y, centre[rows], sample.step, **settings).mean()

        best = minimize(risk, logs[:, 0], bounds=logs[:, 1:], method="SLSQP", tol=1e-10)
        return dict(zip(names, np.exp(best.x), strict=True))


def standard_error(gaps: Array) -> float:
    return np.fmin(gaps.std(ddof=1) / len(gaps) ** 0.5, np.inf)  # inf, and never NaN


def within_luck(gaps: Array) -> bool:
    """Whether a family that loses these nats on each row may still be as good."""
    # Near twins have tiny standard errors, but two nats in all decide nothing.
    close = gaps.mean() <= 2 * standard_error(gaps) or gaps.sum() <= 2
    # One disastrous row makes the standard error as large as the gap, yet it is no
    # bad luck: by Markov's inequality, the true distribution loses log(1000 n) nats
    # to a rival on some row in at most one sample in 1,000.
    return close and gaps.max() < np.log(1000 * len(gaps))
