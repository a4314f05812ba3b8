"""The answer to the third question: what a loss teaches a model to predict."""

from dataclasses import dataclass
from enum import Enum

from lossbook.contract import Array

_BELOW = "of y: the value that has {share}% of the distribution below it."


class Target(Enum):
    MEAN = "The mean of y."
    MEDIAN = "The median " + _BELOW
    QUANTILE = "The {number} quantile " + _BELOW
    EXPECTILE = "The {number} expectile of y: a mean that favours one side."
    MEAN_OF_LOG = "The mean of log y, turned back by exp: the geometric mean."
    MEAN_OF_LOG1P = "The mean of log(1 + y), turned back into a value of y."
    MEDIAN_OVER_Y = "The median weighted by 1/y, which favours small values."
    CIRCULAR_MEAN = "The circular mean: the direction of the average unit vector of y."
    UNNAMED = "Neither the mean nor any one quantile of y."
    PROBABILITY = "The true probability of each class."
    RESCALED = (
        "The true probability, once rescaled: multiply the {output} by {number} to get "
        "the true log-odds."
    )
    CLASS = "Only the likeliest class, not its probability."
    SIGN = "The likelier class, through the sign of the score."
    DISTORTED = "Not the true probability."
    WRONG_CLASS = (
        "Not always the likelier class. When class 1 has probability {number}, a "
        "score of zero, or one that picks the less likely class, is as good as any."
    )
    NOTHING = "There is no best output: the expected loss falls without end."


@dataclass(frozen=True)
class Lesson:
    target: Target
    # A quantile's or expectile's level, a factor, or a truth that shows a fault.
    number: float = 0.5
    best: Array | None = None  # The best forecast or score, for each truth in SWEEP.
    scale: float = 1  # The size of error at which a loss stops teaching the mean.
