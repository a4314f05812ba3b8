"""Fit one family by maximum likelihood, and score it on rows that it has not seen."""

from dataclasses import replace
from inspect import signature

import numpy as np

from lossbook.comparison.families import FAMILIES
from lossbook.comparison.sample import Sample, basis_of
from lossbook.contract import Array, resolve
from lossbook.fitting import fit
from lossbook.losses import absolute


class Score:
    """A family's held-out `centre`, `misses` and `nll`, its `settings` and `loss`."""

    def __init__(self, name: str, sample: Sample, X: Array) -> None:
        family, basis, y = FAMILIES[name], basis_of(X), sample.y
        self.name, self.family, self.sample = name, family, sample
        self.link = "identity" if family.support == "real" else "log"
        self.step = sample.step / (sample.typical if self.link == "log" else 1)
        self.centre, nll = np.empty((2, len(y)))
        for held in sample.folds:
            centre = self._predict(basis, ~held)
            # A fit flatters its own rows: with p coefficients and n rows, each draws
            # its centre p / n of the way. The noise is fitted with that undone.
            share = basis.shape[1] / np.sum(~held)
            fair = centre - self._misses(centre) * share / (1 - share)
            settings = self._fit_noise(fair, ~held)
            self.centre[held] = centre[held]
            nll[held] = family.nll(y[held], centre[held], sample.step, **settings)
        if name == "tweedie":  # Zero stands for anything below the least amount.
            nll[y == 0] += np.log(sample.step or y[y > 0].min())
        self.nll = np.where(np.isnan(nll), np.inf, nll)
        self.misses = self._misses(self.centre)
        self.settings = self._fit_noise(self.centre, slice(None))
        self.loss, self.text = family.training_loss(self.settings)

    def _predict(self, basis: Array, rows: Array) -> Array:
        """Every row's centre, from a fit to `rows`."""
        # The Student-t's loss needs a scale, so the median stands in for its centre.
        loss = absolute if self.name == "student_t" else self.family.loss
        y = self.sample.y[rows]
        if self.link == "log":
            loss = replace(resolve(loss), convex=True)  # So one start will do.
            # A group of zeros has log mean −∞, unless the rows share half a typical y.
            y = y + self.sample.typical / 2 / len(y) * (y.min() == 0)
        return basis @ fit(loss, basis[rows], y, intercept=False).coef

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
        y, usual = sample.y[rows], np.quantile(misses, 0.75) + self.step / 2
        ranges = {  # Each setting's first guess, its lowest value and its highest.
            "scale": (usual, usual / 10, usual + 10 * misses.max()),  # never a needle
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
    return gaps.std(ddof=1) / np.sqrt(len(gaps)) if np.isfinite(gaps).all() else np.inf


def within_luck(gaps: Array) -> bool:
    """Whether a family that loses these nats on each row may still be as good."""
    # Near twins have tiny standard errors, but two nats in all decide nothing.
    close = gaps.mean() <= 2 * standard_error(gaps) or gaps.sum() <= 2
    # One disastrous row makes the standard error as large as the gap, yet it is no
    # bad luck: by Markov's inequality, the true distribution loses log(1000 n) nats
    # to a rival on some row in at most one sample in 1,000.
    return close and gaps.max() < np.log(1000 * len(gaps))
