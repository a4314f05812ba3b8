"""The losses. Each takes the truth first and returns one value for each sample."""

from lossbook.losses.classification import (
    binary_cross_entropy,
    brier,
    focal,
    hinge,
    log_loss,
    pairwise_logistic,
    softmax_cross_entropy,
    zero_one,
)
from lossbook.losses.regression import (
    absolute,
    huber,
    pinball,
    poisson,
    squared,
    student_t,
)
from lossbook.losses.weighting import weighted
