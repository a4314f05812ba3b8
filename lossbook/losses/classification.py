"""Losses for predicting a class. Two classes are always labelled 0 and 1.

Above each loss stand its slope and curvature with respect to the model's output.
"""

import numpy as np

from lossbook.contract import Array, as_setting, as_shares
from lossbook.contract.functions import Pair, loss, with_derivatives
from lossbook.contract.links import log_sigmoids, log_softmax, sigmoid, softmax, weigh


@loss
def zero_one(y: Array, *, score: Array) -> Array:
    """Zero-one loss: 1 for the wrong class, 0 for the right one.

    A positive score predicts class 1. The loss assumes that all mistakes cost the
    same. Its mean is the error rate, and it has no slope to learn from.

    Examples:
        >>> zero_one([0, 1, 1], score=[-2, 0.25, -1])
        array([0., 0., 1.])
    """
    return ((score > 0) != y).astype(float)


def _hinge_derivatives(y: Array, score: Array) -> Pair:
    sign = 2 * y - 1
    return -sign * np.heaviside(1 - sign * score, 0.5), np.zeros_like(score)


@with_derivatives(_hinge_derivatives, convex=True)
def hinge(y: Array, *, score: Array) -> Array:
    """Hinge loss: max(0, 1 − s · score), where s is +1 for class 1 and −1 for class 0.

    It asks for the right class by a margin of 1. It comes from no likelihood, and
    teaches a model the likelier class but not its probability.

    Examples:
        >>> hinge([0, 1], score=[-2, 0.25])
        array([0.  , 0.75])
    """
    return np.maximum(0, 1 - (2 * y - 1) * score)


def _logistic(y: Array, logit: Array) -> Array:
    # −y log q − (1 − y) log(1 − q) is log(1 + exp(z)) − y z. So that exp cannot
    # overflow, a positive z is taken out of the logarithm.
    return np.log1p(np.exp(-abs(logit))) + weigh((logit > 0) - y, logit)


def _logistic_derivatives(y: Array, logit: Array) -> Pair:
    q, not_q = sigmoid(logit), sigmoid(-logit)
    return (1 - y) * q - y * not_q, q * not_q  # The slope is q − y, with every digit.


@with_derivatives(_logistic_derivatives, convex=True)
def binary_cross_entropy(y: Array, *, logit: Array) -> Array:
    """Binary cross-entropy: −y log q − (1 − y) log(1 − q), where q = sigmoid(logit).

    It is the negative log-likelihood of a Bernoulli label, and teaches a model the
    probability of class 1. A soft label may be anything from 0 to 1.

    Examples:
        >>> binary_cross_entropy([1, 0], logit=[0, 150]).round(3)
        array([  0.693, 150.   ])
    """
    return _logistic(y, logit)


def _log_loss_derivatives(y: Array, q: Array) -> Pair:
    up, down = 1 / q, 1 / (1 - q)
    if_one, if_zero = weigh(y, up), weigh(1 - y, down)
    return if_zero - if_one, weigh(if_zero, down) + weigh(if_one, up)


@with_derivatives(_log_loss_derivatives, convex=True)
def log_loss(y: Array, *, probability: Array) -> Array:
    """Log loss: −y log q − (1 − y) log(1 − q), where q is the probability of class 1.

    This is binary cross-entropy for a model that outputs a probability. Nothing is
    clipped: being certain and wrong costs infinity.

    Examples:
        >>> log_loss([1, 1, 1], probability=[1, 0.5, 0]).round(3)
        array([0.   , 0.693,   inf])
    """
    return 0 - weigh(y, np.log(probability)) - weigh(1 - y, np.log1p(-probability))


def _brier_derivatives(y: Array, q: Array) -> Pair:
    return 2 * (q - y), np.full_like(q, 2)


@with_derivatives(_brier_derivatives)
def brier(y: Array, *, probability: Array) -> Array:
    """The Brier score: (y − q)², where q is the probability of class 1.

    It is squared loss on a label. The mean of a label is a probability, so it rewards
    honest forecasts as log loss does, but no mistake costs more than 1.

    Examples:
        >>> brier([1, 1], probability=[0.75, 0.5])
        array([0.0625, 0.25  ])
    """
    return (y - probability) ** 2


def _focal_derivatives(y: Array, logit: Array, gamma: float) -> Pair:
    def if_true(log_q: Array, log_miss: Array) -> Array:
        q, miss = np.exp(log_q), np.exp(log_miss)
        slope = gamma * q * log_q - miss
        bend = q * (gamma * (miss - gamma * q) * log_q + (2 * gamma + 1) * miss)
        return miss**gamma * np.array([slope, bend])

    log_q, log_not_q = log_sigmoids(logit)
    one, zero = y * if_true(log_q, log_not_q), (1 - y) * if_true(log_not_q, log_q)
    return one[0] - zero[0], one[1] + zero[1]


@with_derivatives(_focal_derivatives)
def focal(y: Array, *, logit: Array, gamma: float = 2) -> Array:
    """Focal loss: −(1 − q)^γ log q, where q is the probability of the true class.

    It assumes that easy examples deserve less attention. With γ = 0 it is binary
    cross-entropy; with more, its best forecast is not the true probability.

    Examples:
        >>> focal([1, 1], logit=[0, 1]).round(3)
        array([0.173, 0.023])
    """
    gamma = as_setting("gamma", gamma, 0, closed=True)
    log_q, log_not_q = log_sigmoids(logit)
    if_one = -(np.exp(log_not_q) ** gamma) * log_q
    if_zero = -(np.exp(log_q) ** gamma) * log_not_q
    return weigh(y, if_one) + weigh(1 - y, if_zero) + 0.0


def _softmax_derivatives(y: Array, logits: Array) -> Pair:
    q = softmax(logits)
    return q - as_shares(y, logits), q  # The curvature is diag(q) − q qᵀ.


@with_derivatives(_softmax_derivatives, convex=True)
def softmax_cross_entropy(y: Array, *, class_logits: Array) -> Array:
    """Multiclass cross-entropy: −Σ y log q, where q = softmax(class_logits).

    It is the negative log-likelihood of a categorical label, and teaches a model the
    probability of every class. y holds a class index or a distribution for each row.

    Examples:
        >>> softmax_cross_entropy([0, 1], class_logits=[[2, 0], [2, 0]]).round(3)
        array([0.127, 2.127])
    """
    return 0 - weigh(as_shares(y, class_logits), log_softmax(class_logits)).sum(-1)


@with_derivatives(_logistic_derivatives, convex=True)
def pairwise_logistic(y: Array, *, score_gap: Array) -> Array:
    """The Bradley–Terry loss: binary cross-entropy on the gap between two scores.

    It assumes that the first side wins (y = 1) with probability sigmoid(score_gap),
    so the loss of a win is log(1 + exp(−score_gap)). Only differences matter.

    Examples:
        >>> pairwise_logistic([1, 0], score_gap=2).round(3)
        array([0.127, 2.127])
    """
    return _logistic(y, score_gap)
