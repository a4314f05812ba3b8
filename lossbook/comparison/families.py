"""The noise families: what each charges for a value, and how to train with it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import Any, Literal

import numpy as np

from lossbook.contract import Array, Loss, functions
from lossbook.losses import absolute, poisson, squared, student_t

_SLIVER = 1e-4  # A bin with less of its tail than this has lost digits to subtraction.


@functions.loss
def lognormal(y: Array, *, log_mean: Array, scale: float = 0) -> Array:
    """Squared loss on log y, whose centre lies scale² / 2 below the log of the mean."""
    return (np.log(y) - log_mean + scale**2 / 2) ** 2


@functions.loss
def gamma(y: Array, *, log_mean: Array) -> Array:
    """The terms of the gamma's NLL that hold the mean."""
    return y * np.exp(-log_mean) + log_mean


@functions.loss
def tweedie(y: Array, *, log_mean: Array, power: float = 1.5) -> Array:
    """The same for the Tweedie, whose variance is proportional to mean ** power."""
    mean = np.exp(log_mean)
    return y * mean ** (1 - power) / (power - 1) + mean ** (2 - power) / (2 - power)


@functions.loss
def negative_binomial(y: Array, *, log_mean: Array, size: float = 1) -> Array:
    """The same for the negative binomial, whose variance is mean + mean² / size."""
    return (y + size) * np.logaddexp(log_mean, np.log(size)) - y * log_mean


def lifted(loss: Loss, amount: float) -> Loss:
    """The same loss with `amount` added to y, so that a group of zeros has a log."""
    inner = functions.resolve(loss)

    def formula(y: Array, *, log_mean: Array) -> Array:
        return inner.unchecked(y + amount, log_mean)

    formula.__name__ = inner.name
    return functions.loss(formula)


@dataclass(frozen=True)
class Family:
    """A distribution for y whose centre (or its log) is linear in X."""

    support: Literal["real", "positive", "zero or more", "count"]
    # From the centre, on y's scale, and the noise's settings to SciPy's spelling.
    spelling: Callable[..., tuple]
    loss: Loss  # For training. It takes the settings that it names.

    def law(self, centre: Array, settings: dict[str, float]) -> tuple[Any, list[Any]]:
        from scipy import stats

        middle = centre if self.support == "real" else np.exp(centre)
        name, *arguments = self.spelling(middle, **settings)
        return getattr(stats, name), arguments

    def nll(self, y: Array, centre: Array, step: float, **settings: float) -> Array:
        """Averaged over the bin y ± step / 2. Constants move no fit, but count here."""
        law, given = self.law(centre, settings)
        if self.support == "count":
            return -law.logpmf(y, *given)
        if not step:
            return -law.logpdf(y, *given)
        edges = y + np.c_[[-step, step]] / 2
        # Subtract within the nearer tail: near 1, a CDF has no digits to spare.
        outer, tail = np.minimum(law.cdf(edges, *given), law.sf(edges, *given)[::-1])
        accurate = tail - outer > _SLIVER * tail + np.finfo(float).tiny
        return np.where(accurate, np.log(step / (tail - outer)), -law.logpdf(y, *given))

    def training_loss(self, settings: dict[str, float]) -> tuple[Loss, str]:
        """The loss and its text, with the settings rounded as the text shows them."""
        home = "lb.comparison" if self.loss.__module__ == __name__ else "lb"
        text, taken = f"{home}.{self.loss.__name__}", signature(self.loss).parameters
        rounded = {k: float(f"{v:.3g}") for k, v in settings.items() if k in taken}
        if given := ", ".join(f"{k}={v:g}" for k, v in rounded.items()):
            return partial(self.loss, **rounded), f"partial({text}, {given})"
        return self.loss, text


class Tweedie(Family):
    """A Poisson number of gamma amounts, added up. SciPy has only its series."""

    def nll(self, y: Array, centre: Array, step: float, **settings: float) -> Array:
        from scipy import special

        rate, shape = self.spelling(np.exp(centre), **settings)
        amounts = y + np.c_[np.unique([-step, 0, step])] / 3  # These stand for the bin.
        scaled = amounts * shape * rate / np.exp(centre)
        series = special.log_wright_bessel(shape, 0, rate * scaled**shape)
        total = special.logsumexp(series - scaled, axis=0, b=1 / amounts)
        return rate - np.where(y > 0, total - np.log(len(amounts)), 0)


def _claims(mean: Array, spread: float, power: float) -> tuple[Array, float]:
    """A Tweedie's Poisson rate and gamma shape. `spread` has the units of y."""
    return (mean / spread) ** (2 - power) / (2 - power), (2 - power) / (power - 1)


FAMILIES = {
    "gaussian": Family("real", lambda m, scale: ("norm", m, scale), squared),
    "laplace": Family(  # SciPy's plain Laplace lets its log density underflow.
        "real", lambda m, scale: ("laplace_asymmetric", 1, m, scale), absolute
    ),
    "student_t": Family("real", lambda m, df, scale: ("t", df, m, scale), student_t),
    "lognormal": Family(
        "positive", lambda m, scale: ("lognorm", scale, 0, m), lognormal
    ),
    "gamma": Family(  # Its scale is the standard deviation, as a share of the mean.
        "positive", lambda m, scale: ("gamma", scale**-2, 0, m * scale**2), gamma
    ),
    "tweedie": Tweedie("zero or more", _claims, tweedie),
    "poisson": Family("count", lambda m: ("poisson", m), poisson),
    "negative_binomial": Family(
        "count", lambda m, size: ("nbinom", size, size / (size + m)), negative_binomial
    ),
}
