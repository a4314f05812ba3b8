"""Surprisal, entropy and divergences.

The last axis of an array is the distribution. Results are in nats, or in bits with
``base=2``.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lossbook.contract import OUTPUTS, Array, as_numbers, as_setting, links
from lossbook.contract.inputs import PROBABILITIES, as_distribution, check_same_labels

_CLOSE = 1e-3  # A term of KL below this share of q needs a series for its digits.


@np.errstate(divide="ignore")
def surprisal(p: ArrayLike, *, base: float = math.e) -> Array:
    """How surprising an event of probability p is: −log p.

    Examples:
        >>> surprisal([1, 0.5, 0.125, 0], base=2)
        array([ 0.,  1.,  3., inf])
    """
    return _in_base(-np.log(as_numbers("p", p, PROBABILITIES)), base)


def entropy(p: ArrayLike, *, base: float = math.e) -> Array:
    """The average surprisal of a distribution: H(p) = −Σ p log p.

    An impossible outcome adds nothing: 0 log 0 = 0.

    Examples:
        >>> print(entropy([0.5, 0.25, 0.25], base=2))
        1.5
    """
    p = as_distribution("p", p)
    return _in_base(_mean_surprisal(p, p), base)


def cross_entropy(p: ArrayLike, q: ArrayLike, *, base: float = math.e) -> Array:
    """The average surprisal of believing q when p is true: H(p, q) = −Σ p log q.

    Examples:
        >>> print(cross_entropy([0.5, 0.25, 0.25], [0.25, 0.25, 0.5], base=2))
        1.75
    """
    return _in_base(_mean_surprisal(*_as_pair(p, q)), base)


def kl_divergence(p: ArrayLike, q: ArrayLike, *, base: float = math.e) -> Array:
    """The extra surprisal of believing q when p is true: KL(p ‖ q) = Σ p log(p/q).

    It equals H(p, q) − H(p), is never negative, and is infinite if q rules out
    something that p allows.

    Examples:
        >>> print(kl_divergence([0.5, 0.25, 0.25], [0.25, 0.25, 0.5], base=2).round(9))
        0.25
    """
    return _in_base(_divergence(*_as_pair(p, q)), base)


def js_divergence(p: ArrayLike, q: ArrayLike, *, base: float = math.e) -> Array:
    """The Jensen–Shannon divergence: ½ KL(p ‖ m) + ½ KL(q ‖ m), with m = (p + q)/2.

    It is symmetric, and at most one bit.

    Examples:
        >>> print(js_divergence([1, 0], [0, 1], base=2).round(9))
        1.0
    """
    p, q = _as_pair(p, q)
    # Doubling p and q, rather than halving their sum, cannot underflow to zero.
    return _in_base((_divergence(2 * p, p + q) + _divergence(2 * q, p + q)) / 4, base)


@np.errstate(over="ignore")
def softmax(class_logits: ArrayLike) -> Array:
    """Turn one logit for each class into probabilities: exp(z) / Σ exp(z).

    A logit of −inf masks its class.

    Examples:
        >>> softmax([1000, 1000, -np.inf])
        array([0.5, 0.5, 0. ])
    """
    return links.softmax(OUTPUTS["class_logits"].check_values(class_logits))


@np.errstate(over="ignore")
def sigmoid(logit: ArrayLike) -> Array:
    """Turn log-odds into a probability: 1 / (1 + exp(−z)).

    Examples:
        >>> sigmoid([-1000, 0, 1000])
        array([0. , 0.5, 1. ])
    """
    return links.sigmoid(OUTPUTS["logit"].check_values(logit))


@np.errstate(all="ignore")
def _mean_surprisal(p: Array, q: Array) -> Array:
    return -links.weigh(p, np.log(q)).sum(axis=-1)


@np.errstate(all="ignore")
def _divergence(p: Array, q: Array) -> Array:
    # Taking away p − q leaves the sum as it is, and makes every term non-negative.
    terms = np.log(p / q) * p - p + q
    if (odd := ~np.isfinite(terms)).any():  # p or q is 0, or their ratio overflows.
        terms[odd] = links.weigh(p[odd], np.log(p[odd]) - np.log(q[odd])) + (q - p)[odd]
    # With u = (p − q) / (p + q), log(p/q) = 2 (u + u³/3 + u⁵/5 + …). Nothing cancels.
    close = terms < _CLOSE * q
    p, q = p[close], q[close]
    u = (p - q) / (p + q)
    series = u**2 * (1 / 3 + u**2 * (1 / 5 + u**2 / 7))
    terms[close] = (p - q + 2 * p * series) * u
    return terms.sum(axis=-1)


def _as_pair(p: Any, q: Any) -> tuple[Array, ...]:
    if hasattr(p, "columns") == hasattr(q, "columns"):
        check_same_labels({"p": p, "q": q})
    if hasattr(p, "axes") and hasattr(q, "axes") and not p.axes[-1].equals(q.axes[-1]):
        raise ValueError("p and q label their outcomes differently. Align them.")
    p, q = as_distribution("p", p), as_distribution("q", q)
    if p.shape != q.shape and (p.shape[-1] != q.shape[-1] or min(p.ndim, q.ndim) > 1):
        cure = "Give both the same outcomes, along the last axis."
        raise ValueError(f"p has shape {p.shape} but q has shape {q.shape}. {cure}")
    return (p, q) if p.shape == q.shape else np.broadcast_arrays(p, q)


def _in_base(nats: Array, base: float) -> Array:
    # Adding zero turns −0.0 into 0.0.
    return nats / math.log(as_setting("base", base, 1)) + 0.0
