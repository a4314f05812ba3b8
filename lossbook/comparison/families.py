"""The noise families: what each charges for a value, and how to train with it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import Any, Literal

import numpy as np

from lossbook import losses
from lossbook.contract import Array, Loss, functions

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


@dataclass(frozen=True)
class Family:
    """A distribution for y whose centre (or its log) is linear in X."""

    support: Literal["real", "positive", "zero or more", "count"]
    # From the centre and the noise's own settings to SciPy's name and arguments.
    spelling: Callable[..., tuple]
    loss: Loss  # For training. It takes the settings that it names.
    text: str  # The same loss, to paste.
    # Where the settings move the best centre, this loss places it until they are known.
    first_loss: Loss | None = None

    @property
    def link(self) -> str:
        return "identity" if self.support == "real" else "log"

    @property
    def settings(self) -> list[str]:
        return list(signature(self.spelling).parameters)[1:]

    def law(self, centre: Array, settings: dict[str, float]) -> tuple[Any, list[Any]]:
        from scipy import stats

        name, *arguments = self.spelling(centre, **settings)
        return getattr(stats, name), arguments

    def nll(self, y: Array, centre: Array, step: float, **settings: float) -> Array:
        """Averaged over the bin y ± step / 2. Constants move no fit, but count here."""
        law, given = self.law(centre, settings)
        if self.support == "count":
            return -law.logpmf(y, *given)
        if not step:
            return -law.logpdf(y, *given)
        edges = np.array([y - step / 2, y + step / 2])
        below, above = law.cdf(edges, *given), law.sf(edges, *given)
        # Subtract within the nearer tail: near 1, a CDF has no digits to spare.
        outer, tail = np.where(below[1] < above[0], below, above[::-1])
        accurate = tail - outer > _SLIVER * tail + np.finfo(float).tiny
        return np.where(accurate, np.log(step / (tail - outer)), -law.logpdf(y, *given))

    def training_loss(self, settings: dict[str, float]) -> tuple[Loss, str]:
        """The loss and its text, with the settings rounded as the text shows them."""
        taken = signature(self.loss).parameters
        rounded = {k: float(f"{v:.3g}") for k, v in settings.items() if k in taken}
        loss = partial(self.loss, **rounded) if rounded else self.loss
        return loss, self.text.format(**rounded)


class Tweedie(Family):
    """A Poisson number of gamma amounts, added up. SciPy has only its series."""

    def nll(self, y: Array, centre: Array, step: float, **settings: float) -> Array:
        from scipy import special

        rate, shape = self.spelling(centre, **settings)  # At 0, the NLL is the rate.
        amounts = y[y > 0] + step * np.c_[[-1 / 3, 0, 1 / 3] if step else [0]]
        scaled = amounts * shape * (rate / np.exp(centre))[y > 0]
        series = special.log_wright_bessel(shape, 0, rate[y > 0] * scaled**shape)
        log_density = series - scaled - np.log(amounts)
        rate[y > 0] -= special.logsumexp(log_density, axis=0, b=1 / len(amounts))
        return rate


def _claims(log_mean: Array, spread: float, power: float) -> tuple[Array, float]:
    """A Tweedie's Poisson rate and gamma shape. `spread` has the units of y."""
    rate = (np.exp(log_mean) / spread) ** (2 - power) / (2 - power)
    return rate, (2 - power) / (power - 1)


FAMILIES = {
    "gaussian": Family(
        "real", lambda z, scale: ("norm", z, scale), losses.squared, "lb.squared"
    ),
    "laplace": Family(
        "real",
        # With no asymmetry it is the Laplace, and its log density does not underflow.
        lambda z, scale: ("laplace_asymmetric", 1, z, scale),
        losses.absolute,
        "lb.absolute",
    ),
    "student_t": Family(
        "real",
        lambda z, df, scale: ("t", df, z, scale),
        losses.student_t,
        "partial(lb.student_t, df={df:g}, scale={scale:g})",
        first_loss=losses.absolute,
    ),
    "lognormal": Family(
        "positive",
        lambda z, scale: ("lognorm", scale, 0, np.exp(z)),
        lognormal,
        "lambda y, log_mean: (np.log(y) - log_mean + {scale:g}**2 / 2) ** 2",
    ),
    "gamma": Family(
        "positive",  # Its scale is the standard deviation, as a share of the mean.
        lambda z, scale: ("gamma", scale**-2, 0, np.exp(z) * scale**2),
        gamma,
        "lambda y, log_mean: y * np.exp(-log_mean) + log_mean",
    ),
    "tweedie": Tweedie(
        "zero or more",
        _claims,
        tweedie,
        "lambda y, log_mean, p={power:g}: y * np.exp((1 - p) * log_mean) / (p - 1) "
        "+ np.exp((2 - p) * log_mean) / (2 - p)",
        first_loss=tweedie,
    ),
    "poisson": Family(
        "count", lambda z: ("poisson", np.exp(z)), losses.poisson, "lb.poisson"
    ),
    "negative_binomial": Family(
        "count",
        lambda z, size: ("nbinom", size, size / (size + np.exp(z))),
        negative_binomial,
        # Spelt out, because SciPy and PyTorch mean opposite things by its probability.
        "lambda y, log_mean, size={size:g}: "
        "(y + size) * np.logaddexp(log_mean, np.log(size)) - y * log_mean",
        first_loss=losses.poisson,
    ),
}
