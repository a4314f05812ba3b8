"""Each loss and fit beside the fastest peer call that gives the same answer."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import special, stats
from sklearn import linear_model, metrics
from threadpoolctl import threadpool_limits

import lossbook as lb
from benchmarks.timing import Row, side_by_side

Call = Callable[[], Any]
# What is measured, our call, and the peers' calls by name.
Case = tuple[str, Call, dict[str, Call]]


def _loss_cases(n: int) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    y, z = rng.normal(size=(2, n))
    p, logits = special.expit(z), rng.normal(size=(n, 3))
    labels, counts, classes = (
        rng.integers(2, size=n),
        rng.poisson(3, n),
        np.arange(n) % 3,
    )

    def case(loss: Call, peers: dict[str, Call], *args: Any, **kwargs: Any) -> Case:
        call = partial(loss, *args, **kwargs)
        return loss.__name__, lambda: call().mean(), peers

    def bernoulli(probability: Call) -> dict[str, Call]:
        return {
            "sklearn log_loss": lambda: metrics.log_loss(labels, probability()),
            "stats.bernoulli": lambda: (
                -stats.bernoulli.logpmf(labels, probability()).mean()
            ),
        }

    def sklearn(metric: Callable[..., Any], *args: Any) -> dict[str, Call]:
        return {f"sklearn {metric.__name__}": partial(metric, *args)}

    peak = stats.t.logpdf(0, 4)
    huber = {
        "statsmodels HuberT, unchecked": lambda: (
            sm.robust.norms.HuberT(1).rho(y - z).mean()
        )
    }
    student = {"stats.t": lambda: peak - stats.t.logpdf(y, 4, loc=z).mean()}
    poisson = {"stats.poisson": lambda: -stats.poisson.logpmf(counts, np.exp(z)).mean()}
    errors = {"sklearn zero_one_loss": lambda: metrics.zero_one_loss(labels, z > 0)}
    softmax = {
        "sklearn log_loss": lambda: metrics.log_loss(
            classes, special.softmax(logits, axis=1)
        )
    }
    from_logit = bernoulli(lambda: special.expit(z))
    yield case(lb.squared, sklearn(metrics.mean_squared_error, y, z), y, z)
    yield case(lb.absolute, sklearn(metrics.mean_absolute_error, y, z), y, z)
    yield case(lb.pinball, sklearn(metrics.mean_pinball_loss, y, z), y, z)
    yield case(lb.huber, huber, y, z)
    yield case(lb.student_t, student, y, z)
    yield case(lb.poisson, poisson, counts, log_rate=z)
    yield case(lb.zero_one, errors, labels, score=z)
    yield case(lb.hinge, sklearn(metrics.hinge_loss, labels, z), labels, score=z)
    yield case(lb.binary_cross_entropy, from_logit, labels, logit=z)
    yield case(lb.pairwise_logistic, from_logit, labels, score_gap=z)
    yield case(lb.log_loss, bernoulli(lambda: p), labels, probability=p)
    yield case(
        lb.brier, sklearn(metrics.brier_score_loss, labels, p), labels, probability=p
    )
    yield case(lb.focal, {}, labels, logit=z)
    yield case(lb.softmax_cross_entropy, softmax, classes, class_logits=logits)


def _divergence_case(outcomes: int) -> Case:
    p, q = np.random.default_rng(0).dirichlet(np.ones(outcomes), 2)
    peers: dict[str, Call] = {"stats.entropy": partial(stats.entropy, p, q)}
    return "kl_divergence", partial(lb.kl_divergence, p, q), peers


def _fit_cases(n: int, columns: int, frames: bool) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, columns))
    z = 0.3 + X @ np.resize([1, -0.5, 0.2], columns) * (3 / columns) ** 0.5
    y, counts = z + rng.standard_t(4, n), rng.poisson(np.exp(z))
    labels = (z + rng.logistic(size=n) > 0) * 1
    classes = (np.outer(z, [-1, 0, 1]) + rng.gumbel(size=(n, 3))).argmax(axis=1)
    X = pd.DataFrame(10 * X + 50).add_prefix("x") if frames else X
    ones_and_X = sm.add_constant(X)

    def case(name: str, loss: Call, target: Any, peers: dict[str, Call]) -> Case:
        return (
            f"fit {name}",
            lambda: _last_coefficients(lb.fit(loss, X, target).coef),
            peers,
        )

    def sklearn(model: Any, target: Any) -> dict[str, Call]:
        name = f"sklearn {type(model).__name__} {getattr(model, 'solver', '')}".strip()
        return {name: lambda: _last_coefficients(model.fit(X, target).coef_.T)}

    def statsmodels(
        model: Any, target: Any, M: Any = None, **options: Any
    ) -> dict[str, Call]:
        def call() -> Any:
            built = model(target, ones_and_X, **({"M": M} if M else {}))
            params = np.asarray(built.fit(**options).params)[1:]
            return params if params.ndim == 1 else params[:, -1]

        return {f"statsmodels {model.__name__}": call}

    def logistic(model: Any, target: Any) -> dict[str, Call]:
        regression = partial(linear_model.LogisticRegression, C=np.inf, tol=1e-7)
        return (
            statsmodels(model, target, disp=0)
            | sklearn(regression(solver="newton-cholesky"), target)
            | sklearn(regression(solver="lbfgs"), target)
        )

    def robust(norm: Any) -> dict[str, Call]:
        return statsmodels(
            sm.RLM, y, norm, update_scale=False, start_scale=1.0, conv="coefs", tol=1e-6
        )

    rates = linear_model.PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-7)
    norms = sm.robust.norms
    yield case(
        "squared",
        lb.squared,
        y,
        statsmodels(sm.OLS, y) | sklearn(linear_model.LinearRegression(), y),
    )
    yield case("absolute", lb.absolute, y, statsmodels(sm.QuantReg, y, q=0.5))
    yield case(
        "pinball",
        partial(lb.pinball, quantile=0.9),
        y,
        statsmodels(sm.QuantReg, y, q=0.9),
    )
    yield case("huber", lb.huber, y, robust(norms.HuberT(1)))
    yield case("student_t", lb.student_t, y, robust(norms.StudentT(c=1, df=4)))
    yield case(
        "poisson",
        lb.poisson,
        counts,
        statsmodels(sm.Poisson, counts, disp=0) | sklearn(rates, counts),
    )
    for loss in lb.binary_cross_entropy, lb.log_loss, lb.pairwise_logistic:
        yield case(loss.__name__, loss, labels, logistic(sm.Logit, labels))
    softmax = lb.softmax_cross_entropy
    yield case(softmax.__name__, softmax, classes, logistic(sm.MNLogit, classes))
    for loss in lb.hinge, lb.brier, lb.focal:
        yield case(loss.__name__, loss, labels, {})


def _last_coefficients(coef: Any) -> Any:
    """With several classes, those of the last against the first, which all agree on."""
    return coef.ravel() if coef.size == len(coef) else coef[:, -1] - coef[:, 0]


def measure(case: Case, size: str, tolerance: float) -> Row:
    what, ours, peers = case
    for name, peer in peers.items():
        np.testing.assert_allclose(
            peer(), ours(), atol=tolerance, err_msg=f"{what}: {name}"
        )
    # On one thread, processor time is the time that a user waits.
    with threadpool_limits(1):
        our_time, *times = side_by_side(ours, *peers.values(), seconds=0.4)
    if not peers:
        return Row(f"{what}, {size}", our_time, against="no peer")
    best, name = min(zip(times, peers, strict=True))
    # No call that takes over a millisecond may be slower than its peer. A peer that
    # checks no input does less work, so it is shown but sets no target.
    target = None if name.endswith("unchecked") or our_time < 1 else 1
    return Row(f"{what}, {size}", our_time, best, target=target, against=name)


def rows() -> Iterator[Row]:
    for n in 100, 1_000_000:
        yield from (measure(case, f"n = {n:,}", 1e-12) for case in _loss_cases(n))
    for n in 100, 700_000:
        yield measure(_divergence_case(n), f"{n:,} outcomes", 1e-12)
    for n in 200, 20_000:
        yield from fit_rows(n, columns=3)


def fit_rows(
    n: int, columns: int, tolerance: float = 1e-4, frames: bool = False
) -> Iterator[Row]:
    size = f"{n:,} × {columns}" + " in a DataFrame" * frames
    for case in _fit_cases(n, columns, frames):
        yield measure(case, size, tolerance)
