"""Fits with more columns, more classes or a DataFrame, where the lead is smaller."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from statsmodels.tools.sm_exceptions import IterationLimitWarning

import lossbook as lb
from benchmarks.mathematics import Case, fit_rows, measure
from benchmarks.timing import Row
from lossbook.contract import Array


def rows() -> Iterator[Row]:
    # At this width QuantReg gives up a few thousandths short of the minimum.
    with warnings.catch_warnings(action="ignore", category=IterationLimitWarning):
        yield from fit_rows(5000, columns=20, tolerance=1e-2)
        # On columns that are not standardised, L-BFGS stops a little short too.
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield from fit_rows(3000, columns=8, tolerance=1e-2, frames=True)
    for columns, classes in (30, 10), (64, 10), (10, 100):
        yield _softmax_row(columns, np.ones(classes), f"{classes} classes")
    yield _softmax_row(10, 1 / np.arange(1, 51), "50 classes with shares ∝ 1/k")
    yield _softmax_row(30, np.ones(10), "10 classes with a strong signal", signal=4)


def _softmax_row(columns: int, shares: Array, what: str, signal: float = 1) -> Row:
    rng, n = np.random.default_rng(0), 5000
    X = rng.normal(size=(n, columns))
    coef = rng.normal(size=(columns, len(shares)))
    logits = signal * X @ coef / columns**0.5 + np.log(shares)
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    peer = LogisticRegression(C=np.inf, tol=1e-7, max_iter=1000)
    case: Case = (
        "fit softmax_cross_entropy",
        lambda: lb.fit(lb.softmax_cross_entropy, X, y).coef,
        {"sklearn LogisticRegression lbfgs": lambda: peer.fit(X, y).coef_.T},
    )
    return measure(case, f"{n:,} × {columns}, {what}", tolerance=1e-2)
