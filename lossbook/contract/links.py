"""Arithmetic on logits and probabilities that keeps its digits, however large."""

import numpy as np

from lossbook.contract.inputs import Array, has_nan


def weigh(weight: Array | float, cost: Array) -> Array:
    """weight × cost, where what never happens costs nothing: 0 × inf = 0."""
    product = weight * cost
    return np.where(weight == 0, 0, product) if has_nan(product.ravel("K")) else product


def sigmoid(logit: Array) -> Array:
    return 1 / (1 + np.exp(-logit))


def log_sigmoids(logit: Array) -> tuple[Array, Array]:
    """log q and log(1 − q), where q = sigmoid(logit), even if q rounds to 0 or 1."""
    shared = np.log1p(np.exp(-abs(logit)))
    return np.minimum(logit, 0) - shared, np.minimum(-logit, 0) - shared


def softmax(logits: Array) -> Array:
    powers = np.exp(_less_largest(logits))
    return powers / powers.sum(axis=-1, keepdims=True)


def log_softmax(logits: Array) -> Array:
    """z − log Σ exp(z): each logit less the log-sum-exp of its row."""
    shifted = _less_largest(logits)
    # The top class adds exactly 1 to the sum. Leaving it to log1p keeps tiny losses.
    is_top = shifted == 0
    others = (np.exp(shifted) - is_top).sum(axis=-1) + (is_top.sum(axis=-1) - 1)
    return shifted - np.log1p(others)[..., None]


def _less_largest(logits: Array) -> Array:
    """A common shift changes no probability, and after this one exp cannot overflow."""
    logits = np.asfortranarray(logits)  # NumPy is slow to sum short rows otherwise.
    return logits - logits.max(axis=-1, keepdims=True)
