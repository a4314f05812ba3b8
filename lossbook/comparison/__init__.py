"""Let data choose a noise model, and with it a loss. Start reading at `compare`."""

from lossbook.comparison.compare import compare
from lossbook.comparison.families import (
    gamma,
    lifted,
    lognormal,
    negative_binomial,
    tweedie,
)
from lossbook.comparison.result import Comparison
