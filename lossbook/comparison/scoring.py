"""Fit one family by maximum likelihood, and score it on rows that it has not seen."""

from dataclasses import replace

import numpy as np

from lossbook.comparison.families import Family
from lossbook.comparison.sample import INNER_FOLDS, Sample, resolution, split_columns
from lossbook.contract import Array, Loss, functions, resolve
from lossbook.fitting import Fit, NoMinimumError, fit


class Score:
    """A family's held-out `centre` and `nll` on each scored row, and its `settings`.

    Each fold is predicted from the others, with noise that is fitted without it too.
    """

    def __init__(self, family: Family, sample: Sample) -> None:
        y, first_loss = sample.y, family.first_loss or family.loss
        nll, centre = np.empty((2, len(y)))
        for held in (sample.fold == fold for fold in range(sample.folds)):
            # A fit flatters its own rows, so the noise is fitted on inner folds.
            inner = np.full(len(y), np.nan)
            for part in range(INNER_FOLDS):
                hidden = ~held & (sample.inner_fold == part)
                inner[hidden] = _predict(first_loss, sample, ~held & ~hidden)[hidden]
            settings = _fit_settings(family, sample, inner)
            loss = (
                family.training_loss(settings)[0] if family.first_loss else first_loss
            )
            centre[held] = _predict(loss, sample, ~held)[held]
            nll[held] = charge(family, sample, y[held], centre[held], settings)
        self.family, self.sample = family, sample
        self.settings = _fit_settings(family, sample, centre)
        self.loss, self.text = family.training_loss(self.settings)
        self.y, self.centre, self.nll = np.array([y, centre, nll])[:, sample.scored]

    @property
    def misses(self) -> Array:
        """The residuals on the scale of the family's link, in about the units of y."""
        if self.family.link == "identity":
            return self.y - self.centre
        shift = self.sample.typical / 10 * (self.y.min() == 0)  # Zeros need a log too.
        ratios = (self.y + shift) / (np.exp(self.centre) + shift)
        return self.sample.typical * np.log(ratios)


def charge(
    family: Family, sample: Sample, y: Array, centre: Array, settings: dict[str, float]
) -> Array:
    """Each row's NLL, of a probability for each unit of y."""
    nll = family.nll(y, centre, sample.step, **settings)
    if family.support == "zero or more":
        nll[y == 0] += np.log(sample.zero_width)
    return np.where(np.isnan(nll), np.inf, nll)


def _predict(loss: Loss, sample: Sample, rows: Array) -> Array:
    """Each row's centre from a fit to `rows`, or NaN if they cannot determine it."""
    X, outside = split_columns(sample.X, rows)
    model, _ = _fit_nudged(loss, sample, X[rows], sample.y[rows])
    return np.where(outside, np.nan, X @ model.coef + model.intercept)


def _fit_nudged(loss: Loss, sample: Sample, X: Array, y: Array) -> tuple[Fit, float]:
    """A fit, and what had to be added to y, since a group of zeros has log mean −∞."""
    resolved = resolve(loss)
    if resolved.output.name == "log_mean":  # Ours are convex, so one start will do.
        loss = replace(resolved, convex=True)
    try:
        return fit(loss, X, y), 0
    except NoMinimumError:
        nudge = float(f"{sample.typical / 2 / len(y):.1g}")
        return fit(loss, X, y + nudge), nudge


def loss_to_train(score: Score) -> tuple[Loss, str, float]:
    """A loss that has a minimum on all the rows, its text, and its nudge to y."""
    sample, inner = score.sample, resolve(score.loss)
    may_diverge = score.family.link == "log" and sample.y.min() == 0
    nudge = may_diverge and _fit_nudged(inner, sample, sample.X, sample.y)[1]
    if not nudge:
        return score.loss, score.text, 0

    def nudged(y: Array, *, log_mean: Array) -> Array:
        return inner.unchecked(y + nudge, log_mean)

    nudged.__name__ = inner.name
    call = f"({score.text})(y + {nudge}, {inner.output.name}=log_mean)"
    return functions.loss(nudged), f"lambda y, log_mean: {call}", nudge


def _fit_settings(family: Family, sample: Sample, centre: Array) -> dict[str, float]:
    """The noise's likeliest settings, on the rows that others can predict."""
    from scipy.optimize import Bounds, minimize

    names, logged = family.settings, family.support == "positive"
    if not names:
        return {}
    rows = ~np.isnan(centre) & ~sample.steers
    y, centre = sample.y[rows], centre[rows]
    # Below 1e-5 of the mean, the gamma's normaliser has lost its digits.
    floor = 1e-5 if logged else max(resolution(sample.y), sample.step / 20)
    misses = np.abs((np.log(y) if logged else y) - centre) + floor
    typical = np.median(misses) if "df" in names else misses.mean()
    ranges = {  # Each setting's lowest value, a first guess, and its highest.
        "scale": (floor, typical, 10 * misses.max()),
        "df": (1, 4, 100),
        "size": (1e-4, 1, 1e3 * sample.typical),
        "spread": sample.typical * np.array([1e-12, 1, 1e24]),
        "power": (1.1, 1.5, 1.9),
    }
    low, guess, high = np.log([ranges[name] for name in names]).T

    def risk(logs: Array) -> float:
        settings = dict(zip(names, np.exp(logs), strict=True))
        return charge(family, sample, y, centre, settings).mean()

    bounds, options = Bounds(low, high), {"ftol": 1e-10, "eps": 1e-6}
    best = minimize(risk, guess, method="SLSQP", bounds=bounds, options=options)
    found = dict(zip(names, np.exp(best.x), strict=True))
    # A density that piles onto tied values grows without limit; a bin holds at most 1.
    if found.get("scale", np.inf) < 2 * floor and (logged or not sample.step):
        raise ValueError("the scale collapses, since many rows fit almost exactly")
    return found
