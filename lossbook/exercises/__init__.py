"""Exercises that answer back."""

from lossbook.exercises.check import Verdict, check
from lossbook.exercises.key import Exercise
