"""What each loss assumes, and what it teaches."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

import lossbook as lb
from lossbook.contract import resolve

SAMPLES = st.lists(st.integers(1, 50), min_size=1, max_size=12).map(np.array)
CHANCES = st.floats(0.01, 0.99)
NUDGES = [-1, -0.1, -0.001, 0.001, 0.1, 1]


@pytest.mark.parametrize(
    ("loss", "target"),
    [
        (lb.squared, np.mean),
        (lb.absolute, np.median),
        (
            partial(lb.pinball, quantile=0.8),
            partial(np.quantile, q=0.8, method="inverted_cdf"),
        ),
        (partial(lb.huber, delta=100), np.mean),
        (lb.poisson, lambda y: np.log(y.mean())),
    ],
)
@given(y=SAMPLES)
def test_the_risk_is_least_at_the_documented_summary(loss, target, y):
    best, *others = (resolve(loss)(y, target(y) + d).mean() for d in [0, *NUDGES])
    assert best <= min(others) + 1e-12


@pytest.mark.parametrize(
    ("loss", "target"),
    [
        (lb.log_loss, lambda p: p),
        (lb.brier, lambda p: p),
        (lb.binary_cross_entropy, special.logit),
        (lb.pairwise_logistic, special.logit),
        (lb.hinge, lambda p: np.sign(p - 0.5)),
        (lb.zero_one, lambda p: p - 0.5),
        (lb.weighted(lb.log_loss, [1, 3]), lambda p: 3 * p / (1 + 2 * p)),
    ],
)
@given(p=CHANCES)
def test_the_expected_loss_is_least_at_the_documented_forecast(loss, target, p):
    loss = resolve(loss)
    forecasts = (target(p) + np.array([0, *NUDGES])).clip(*loss.output.allowed[:2])
    risks = p * loss(1, forecasts) + (1 - p) * loss(0, forecasts)
    assert risks[0] <= risks.min() + 1e-12


def test_focal_loss_is_not_honest():
    assert lb.best_constant(lb.focal, [0, 1], [9, 1]) == pytest.approx(0.306, abs=5e-4)


@pytest.mark.parametrize(
    ("loss", "noise"),
    [
        (lb.squared, stats.norm(scale=0.5**0.5)),
        (lb.absolute, stats.laplace()),
        (partial(lb.pinball, quantile=0.2), stats.laplace_asymmetric(0.5, scale=2.5)),
        (partial(lb.student_t, df=3, scale=2), stats.t(3, scale=2)),
    ],
)
@given(y=SAMPLES, at=st.floats(0, 50))
def test_a_loss_is_its_noise_nll_up_to_a_constant(loss, noise, y, at):
    assert_allclose(loss(y, at), noise.logpdf(0) - noise.logpdf(y - at), atol=1e-12)


@given(SAMPLES, CHANCES)
def test_discrete_losses_are_whole_nlls(y, p):
    assert_allclose(lb.poisson(y, log_rate=np.log(p)), -stats.poisson.logpmf(y, p))
    bernoulli = -stats.bernoulli.logpmf(y % 2, p)
    assert_allclose(lb.log_loss(y % 2, probability=p), bernoulli)
    assert_allclose(lb.binary_cross_entropy(y % 2, logit=special.logit(p)), bernoulli)


@given(CHANCES, st.floats(-5, 5), st.floats(-1e3, 1e3))
def test_softmax_loss_is_entropy_plus_kl_whatever_the_shift(p, logit, shift):
    truth, logits = [p / 2, p / 2, 1 - p], np.array([logit, 0, 1])
    expected = lb.entropy(truth) + lb.kl_divergence(truth, lb.softmax(logits))
    assert_allclose(
        lb.softmax_cross_entropy(truth, class_logits=logits + shift), expected
    )


@pytest.mark.parametrize(
    "loss",
    [
        partial(lb.huber, delta=0.3),
        lb.poisson,
        lb.weighted(lb.focal, [1, 3]),
        lb.softmax_cross_entropy,
    ],
)
def test_a_long_batch_gives_what_a_list_does_and_is_checked_to_its_end(loss):
    rng, loss = np.random.default_rng(0), resolve(loss)
    y = rng.integers(2, size=70_000)
    at = rng.normal(size=(len(y), 3) if loss.output.targets == "class" else len(y))
    assert_allclose(loss(y, at), loss(y.tolist(), at), rtol=1e-14)
    with pytest.raises(ValueError, match=r"shape \(69999,\)"):
        loss(y[1:], at)
    at[-1] = np.nan
    with pytest.raises(ValueError, match="missing"):
        loss(y, at)
