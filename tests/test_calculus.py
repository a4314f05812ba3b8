from functools import partial

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

import lossbook as lb
from lossbook.contract.functions import resolve, with_derivatives

expit = special.expit


def as_a_learners(loss):
    """The same formula, without the derivatives that it carries."""
    resolved = resolve(loss)
    return lb.loss(lambda y, at: resolved.unchecked(y, at), output=resolved.output.name)


@pytest.fixture(params=["exact", "nudged"], autouse=True)
def either_way(request, monkeypatch):
    """Every test holds for the built-in derivatives and for the numerical ones."""
    if request.param == "nudged":
        for use in lb.slope, lb.curvature:
            monkeypatch.setattr(
                lb, use.__name__, lambda f, y, at, use=use: use(as_a_learners(f), y, at)
            )


# A loss, then its slope and curvature as derived by hand.
BY_HAND = [
    (lb.squared, lambda y, z: 2 * (z - y), lambda y, z: 2),
    (
        lb.student_t,
        lambda y, z: 5 * (z - y) / (4 + (z - y) ** 2),
        lambda y, z: 5 * (4 - (z - y) ** 2) / (4 + (z - y) ** 2) ** 2,
    ),
    (lb.poisson, lambda y, z: np.exp(z) - y, lambda y, z: np.exp(z)),
    (
        lb.binary_cross_entropy,
        lambda y, z: expit(z) - y,
        lambda y, z: expit(z) * expit(-z),
    ),
    (
        lb.pairwise_logistic,
        lambda y, z: expit(z) - y,
        lambda y, z: expit(z) * expit(-z),
    ),
]


@pytest.mark.parametrize(("loss", "slope", "curvature"), BY_HAND)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(y=st.integers(0, 1), at=st.integers(-3000, 3000).map(lambda k: k / 100))
def test_derivatives_match_those_found_by_hand(loss, slope, curvature, y, at):
    assert_allclose(lb.slope(loss, y, at), slope(y, at), rtol=1e-7, atol=1e-9)
    assert_allclose(lb.curvature(loss, y, at), curvature(y, at), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("unit", [1e-100, 1e-9, 1, 1e9])
@pytest.mark.parametrize("y", [0, 1e6])
def test_steps_follow_the_units(unit, y):
    misses = np.array([-5, -0.5, 0, 1e-3, 0.5, 1e6])
    huber, y, at = partial(lb.huber, delta=unit), y * unit, (y + misses) * unit
    assert_allclose(lb.slope(huber, y, at) / unit, misses.clip(-1, 1), atol=1e-8)
    assert_allclose(lb.curvature(huber, y, at), abs(misses) < 1, atol=1e-6)
    assert_allclose(lb.slope(lb.absolute, y, at), np.sign(misses), atol=1e-8)


@pytest.mark.parametrize("p", [1e-200, 1e-30, 1e-9, 0.3, 1 - 1e-9])
def test_steps_stay_inside_the_range_of_a_probability(p):
    assert_allclose(lb.slope(lb.log_loss, [1, 0], p), [-1 / p, 1 / (1 - p)], rtol=1e-6)
    assert_allclose(lb.slope(lb.brier, 1, p), 2 * (p - 1), rtol=1e-6)
    assert_allclose(lb.curvature(lb.brier, 1, p), 2, rtol=1e-6)


def test_the_ends_of_the_range():
    assert_allclose(lb.slope(lb.brier, 1, [0, 1]), [-2, 0], atol=1e-9)
    assert_allclose(lb.slope(lb.log_loss, 1, [0, 1]), [-np.inf, -1])
    assert_allclose(lb.slope(lb.log_loss, 0, [0, 1]), [1, np.inf])
    logits = [-np.inf, 150, 1e17, np.inf]
    assert_allclose(lb.slope(lb.binary_cross_entropy, 0, logits), [0, 1, 1, 1])
    focal = partial(lb.focal, gamma=0.5)
    assert_allclose(lb.slope(focal, 1, 40), -1.5 * np.exp(-60), rtol=1e-8)


@pytest.mark.parametrize("at", [0, 4e-16, 1e-9])
def test_a_constant_does_not_drown_a_small_residual(at):
    def gumbel(y, prediction):
        return -stats.gumbel_r.logpdf(y - prediction + 1)

    assert_allclose(lb.slope(gumbel, 0, at), np.exp(-1) - 1, rtol=1e-6)
    assert_allclose(lb.curvature(gumbel, 0, at), np.exp(-1), rtol=1e-5)


def test_kinks_and_flats():
    assert lb.slope(lb.zero_one, 1, [-2, -0.001, 3]).tolist() == [0, 0, 0]
    assert_allclose(lb.slope(lb.hinge, 1, [0, 1, 2]), [-1, -0.5, 0])
    assert_allclose(
        lb.slope(partial(lb.pinball, quantile=0.9), 0, [-1, 1]), [-0.9, 0.1]
    )


def test_a_loss_that_needs_a_positive_prediction():
    def deviance(y, prediction):
        return prediction - y * np.log(prediction)

    assert_allclose(lb.slope(deviance, 1, [1e-9, 2]), [1 - 1e9, 0.5], rtol=1e-6)


@pytest.mark.parametrize("logits", [[2, -1, 0.5], [2, -np.inf, 0], [1e17, 1e17, 1e17]])
def test_softmax_has_a_slope_for_each_class_and_a_matrix_of_curvatures(logits):
    loss, q = lb.softmax_cross_entropy, special.softmax(logits)
    assert_allclose(lb.slope(loss, [0, 1], [logits] * 2), q - np.eye(3)[:2], atol=1e-7)
    assert_allclose(
        lb.curvature(loss, 0, logits), np.diag(q) - np.outer(q, q), atol=1e-6
    )


@pytest.mark.parametrize(
    "loss",
    [
        partial(lb.huber, delta=0.7),
        partial(lb.student_t, df=2, scale=3),
        partial(lb.weighted(lb.focal, [1, 3]), gamma=0.5),
        lb.focal,
        lb.weighted(lb.log_loss, [2, 5]),
        lb.weighted(lb.brier, [2, 5]),
    ],
)
def test_settings_and_weights_reach_the_derivatives(loss):
    y, at = np.random.default_rng(0).uniform(0.05, 0.95, (2, 30))
    resolved, h = resolve(loss), 1e-4
    assert resolved.derivatives
    below, middle, above = (resolved(y, at + k * h) for k in (-1, 0, 1))
    assert_allclose(lb.slope(loss, y, at), (above - below) / (2 * h), 1e-4, 1e-6)
    bends = (above - 2 * middle + below) / h**2
    assert_allclose(lb.curvature(loss, y, at), bends, 1e-4, 1e-5)


def test_class_weights_scale_the_matrix_of_curvatures():
    loss, q = lb.weighted(lb.softmax_cross_entropy, [1, 3]), special.softmax([1, 0])
    assert_allclose(lb.slope(loss, 1, [1, 0]), 3 * (q - [0, 1]))
    assert_allclose(
        lb.curvature(loss, 1, [1, 0])[0], 3 * q.prod() * np.array([1, -1]), 1e-6
    )


def test_a_wrapper_may_supply_its_own_derivatives():
    @with_derivatives(lambda y, at: (4 * (at - y) ** 3, 12 * (at - y) ** 2))
    def quartic(y, prediction):
        return (y - prediction) ** 4

    assert_allclose([lb.slope(quartic, 1, 3), lb.curvature(quartic, 1, 3)], [32, 48])
    line = lb.fit(quartic, [0, 0, 1, 1], [0, 2, 3, 7])
    assert_allclose([line.intercept, *line.coef], [1, 4])


@pytest.mark.parametrize("at", [0, 1e-12, 1e-6, 1e-5, 1e-4, 1])
def test_a_tiny_loss_may_round_as_a_large_number_does(at):
    bend = lb.curvature(lambda y, prediction: np.log(np.cosh(y - prediction)), 0, at)
    assert_allclose(bend, np.cosh(at) ** -2, rtol=1e-6)


def test_a_far_target_does_not_widen_the_step():
    slope = lb.slope(lambda y, prediction: np.log(y / prediction) ** 2, 1e5, 1)
    assert_allclose(slope, -2 * np.log(1e5))


@pytest.mark.parametrize("y", [0.3, 10, 5000])
def test_float32_does_not_bend_a_parabola_at_its_bottom(y):
    def squared(y, prediction):
        return (np.float32(y) - np.float32(prediction)) ** 2

    assert_allclose(lb.curvature(squared, y, [y, y + 1]), 2, rtol=1e-3)


def test_a_large_float32_loss_keeps_two_digits_of_a_small_curvature():
    def poisson(y, log_rate):
        return np.exp(np.float32(log_rate)) - np.float32(y) * np.float32(log_rate)

    at = np.linspace(-2.5, 6, 18)
    assert_allclose(lb.curvature(poisson, 31, at), np.exp(at), rtol=1e-2)


def test_a_loss_in_float32_keeps_several_digits():
    at = np.random.default_rng(0).normal(size=200)
    slopes = lb.slope(lambda y, logit: np.logaddexp(0, np.float32(logit)), 0, at)
    assert_allclose(slopes, expit(at), atol=1e-3)
