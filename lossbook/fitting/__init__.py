"""Fit a linear model under any loss. Read fit.py first, and then minimise.py."""

from lossbook.fitting.fit import best_constant, fit
from lossbook.fitting.result import Fit
from lossbook.fitting.separation import NoMinimumError
