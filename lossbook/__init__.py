"""The helper package of lossbook, a course on how loss functions are designed."""

from lossbook.calculus import curvature, slope
from lossbook.comparison import Comparison, compare
from lossbook.contract.functions import loss
from lossbook.datasets import load
from lossbook.exercises import Exercise, check
from lossbook.explanation import Explanation, explain, implied_noise
from lossbook.fitting import Fit, best_constant, fit
from lossbook.information import (
    cross_entropy,
    entropy,
    js_divergence,
    kl_divergence,
    sigmoid,
    softmax,
    surprisal,
)
from lossbook.losses import (
    absolute,
    binary_cross_entropy,
    brier,
    focal,
    hinge,
    huber,
    log_loss,
    pairwise_logistic,
    pinball,
    poisson,
    softmax_cross_entropy,
    squared,
    student_t,
    weighted,
    zero_one,
)
from lossbook.noise import from_likelihood, from_noise
from lossbook.pytorch import from_torch

__all__ = [name for name, value in globals().items() if callable(value)]
