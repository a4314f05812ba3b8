"""From an assumption about the data to a loss: the negative log-likelihood."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from lossbook.contract import OUTPUTS, Array, Loss, ResolvedLoss, as_function, as_shares


def _family(distribution: Any) -> str:
    return getattr(getattr(distribution, "dist", distribution), "name", "...")


def _log_density(distribution: Any, y: Array) -> Array:
    # SciPy takes the log of the Laplace density, which rounds to 0 at 745 scales out.
    if _family(distribution) == "laplace":
        scale = distribution.std() / np.sqrt(2)
        return -np.abs(y - distribution.mean()) / scale - np.log(2 * scale)
    return distribution.logpdf(y)


def from_noise(distribution: Any) -> Loss:
    """The loss that follows from assuming y = prediction + noise.

    It is −log f(y − prediction), where f is the density of the noise. It is as exact
    as SciPy's ``logpdf``, which for a few distributions is −∞ far out in a tail.

    Args:
        distribution: A continuous SciPy distribution with its parameters set.

    Examples:
        >>> from scipy import stats
        >>> from_noise(stats.laplace(scale=0.5))([1, 2, 5], 3)
        array([4., 2., 4.])
    """
    usage = (
        "from_noise takes a continuous SciPy distribution with its parameters set, "
        "such as stats.t(df=4). For counts or labels, use from_likelihood."
    )
    try:
        median = distribution.median()
        at_median = distribution.logpdf(median)
    except (AttributeError, TypeError):
        raise TypeError(usage) from None
    if hasattr(distribution, "pmf") and np.any(distribution.pmf(median) > 0):
        raise TypeError(usage)
    if np.ndim(at_median) or np.isnan(at_median):
        cure = "Give one number for each, and a positive scale."
        raise ValueError(f"The distribution's parameters are invalid. {cure}")

    def formula(y: Array, prediction: Array) -> Array:
        """The negative log-density of the residual."""
        return -_log_density(distribution, y - prediction)

    name = f"from_noise({_family(distribution)})"
    return as_function(ResolvedLoss(name, OUTPUTS["prediction"], formula), formula)


def from_likelihood(make_distribution: Callable[..., Any]) -> Loss:
    """The loss that follows from any model of y: its negative log-likelihood.

    Args:
        make_distribution: Turns the model's output into a SciPy distribution of y.
            Its parameter's name says what that output is, as a loss's does.

    Examples:
        >>> from scipy import stats
        >>> counts = from_likelihood(lambda log_rate: stats.poisson(np.exp(log_rate)))
        >>> counts([0, 2], log_rate=np.log(1.5)).round(3)
        array([1.5  , 1.382])
    """
    usage = (
        "from_likelihood takes a function from the model's output to a SciPy "
        "distribution, such as lambda log_rate: stats.poisson(np.exp(log_rate))."
    )
    if not callable(make_distribution) or hasattr(make_distribution, "rvs"):
        raise TypeError(usage)
    name = next(iter(inspect.signature(make_distribution).parameters), None)
    if name not in OUTPUTS:
        raise ValueError(f"{usage} Name its parameter one of: {', '.join(OUTPUTS)}.")

    def formula(y: Array, output: Array) -> Array:
        """The negative log-likelihood of y."""
        if y.ndim < output.ndim:  # SciPy's multinomial wants one-hot rows.
            y = 1.0 * as_shares(y, output)
        model = make_distribution(**{name: output})
        # SciPy's newer classes have both, and an infinite density where there is mass.
        density: Any = _log_density(model, y) if hasattr(model, "logpdf") else np.inf
        if hasattr(model, "logpmf"):
            return -np.where(density == np.inf, model.logpmf(y), density)
        if not hasattr(model, "logpdf"):
            raise TypeError(f"{usage} This one returns a {type(model).__name__}.")
        return -density

    first, second = inspect.signature(formula).parameters.values()
    kind = second.kind if name == "prediction" else second.KEYWORD_ONLY
    shown = inspect.Signature([first, second.replace(name=name, kind=kind)])
    vars(formula)["__signature__"] = shown
    resolved = ResolvedLoss("from_likelihood(...)", OUTPUTS[name], formula)
    return as_function(resolved, like=formula)
