"""Losses for predicting a number. Throughout, r = y − prediction is the residual.

Above each loss stand its slope and curvature with respect to the model's output.
"""

import math

import numpy as np

from lossbook.contract import Array, as_setting
from lossbook.contract.functions import Pair, with_derivatives
from lossbook.contract.links import weigh


def _squared_derivatives(y: Array, prediction: Array) -> Pair:
    return 2 * (prediction - y), np.full_like(prediction, 2)


@with_derivatives(_squared_derivatives, convex=True)
def squared(y: Array, prediction: Array) -> Array:
    """Squared loss: r², where r = y − prediction.

    It follows from Gaussian noise, and teaches a model the mean under any noise of
    finite variance.

    Examples:
        >>> squared([1, 2, 5], 2)
        array([1., 0., 9.])
    """
    return (y - prediction) ** 2


def _absolute_derivatives(y: Array, prediction: Array) -> Pair:
    return np.sign(prediction - y), np.zeros_like(prediction)


@with_derivatives(_absolute_derivatives, convex=True)
def absolute(y: Array, prediction: Array) -> Array:
    """Absolute loss: ``|r|``, where r = y − prediction.

    It follows from Laplace noise, and teaches a model the median.

    Examples:
        >>> absolute([1, 2, 5], 2)
        array([1., 0., 3.])
    """
    return abs(y - prediction)


def _huber_derivatives(y: Array, prediction: Array, delta: float) -> Pair:
    miss = prediction - y
    return miss.clip(-delta, delta), 1.0 * (abs(miss) <= delta)


@with_derivatives(_huber_derivatives, convex=True)
def huber(y: Array, prediction: Array, *, delta: float = 1) -> Array:
    """Huber loss: r²/2 while ``|r|`` ≤ δ, and δ (``|r|`` − δ/2) beyond.

    It follows from noise with a Gaussian centre and Laplace tails. ``delta`` is in the
    units of y, and no point pulls on the fit with more force than that.

    Examples:
        >>> huber([1, 5], 0, delta=2)
        array([0.5, 8. ])
    """
    size = abs(y - prediction)
    # This is r²/2 where the pull is the size, and δ (size − δ/2) where it is δ.
    pull = np.minimum(size, as_setting("delta", delta, 0))
    return (size - pull / 2) * pull


def _pinball_derivatives(y: Array, prediction: Array, quantile: float) -> Pair:
    return np.heaviside(prediction - y, 0.5) - quantile, np.zeros_like(prediction)


@with_derivatives(_pinball_derivatives, convex=True)
def pinball(y: Array, prediction: Array, *, quantile: float = 0.5) -> Array:
    """Pinball loss: τ r when the prediction is too low, and (τ − 1) r when too high.

    It follows from asymmetric Laplace noise, or from unequal costs of the two errors,
    and teaches a model the quantile τ.

    Examples:
        >>> pinball([2, 18], 10, quantile=0.25)
        array([6., 2.])
    """
    tau = as_setting("quantile", quantile, 0, 1)
    return (y - prediction) * (tau - (y < prediction))


def _t_derivatives(y: Array, prediction: Array, df: float, scale: float) -> Pair:
    miss, core = prediction - y, df * scale**2
    trust = (df + 1) / (core + miss**2)
    return trust * miss, trust * (2 * core / (df + 1) * trust - 1)


@with_derivatives(_t_derivatives)
def student_t(y: Array, prediction: Array, *, df: float = 4, scale: float = 1) -> Array:
    """Student-t loss: (df + 1)/2 · log(1 + (r/scale)²/df).

    It follows from Student-t noise, whose heavy tails expect outliers. A far point's
    pull fades to nothing, so the loss is not convex.

    Examples:
        >>> student_t([0, 1, 100], 0, df=1).round(3)
        array([0.   , 0.693, 9.21 ])
    """
    df = as_setting("df", df, 0)
    width = as_setting("scale", scale, 0) * df**0.5
    growth = np.log1p(((y - prediction) / width) ** 2)
    if np.vdot(growth, growth) == np.inf:  # A square overflowed, but not its log.
        far = 2 * (np.log(abs(y / 2 - prediction / 2)) - np.log(width / 2))
        growth = np.where(growth == np.inf, far, growth)
    return (df + 1) / 2 * growth


def _poisson_derivatives(y: Array, log_rate: Array) -> Pair:
    rate = np.exp(log_rate)
    return rate - y, rate


@with_derivatives(_poisson_derivatives, convex=True)
def poisson(y: Array, *, log_rate: Array) -> Array:
    """Poisson loss: λ − y log λ + log y!, where λ = exp(log_rate).

    It is the whole negative log-likelihood of a count of independent events, and
    teaches a model the mean count.

    Examples:
        >>> poisson([0, 2], log_rate=np.log(1.5)).round(3)
        array([1.5  , 1.382])
    """
    # Past 710 the rate is inf, and the cap keeps inf − inf out of the sum.
    log_rate = np.minimum(log_rate, 710)
    return np.exp(log_rate) - weigh(y, log_rate) + _log_factorial(y)


def _log_factorial(y: Array) -> Array:
    # NumPy has no log-gamma, so Python's is asked once for each distinct count.
    counts, places = np.unique(y, return_inverse=True)
    return np.array([math.lgamma(count + 1) for count in counts.tolist()])[places]
