"""Problems on which a general-purpose optimiser goes wrong."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import lossbook as lb

rng = np.random.default_rng(0)
X = rng.normal(size=(100, 2))
Y = 1 + X @ [2, -1] + rng.standard_t(3, 100)
SEPARABLE = [-3, -1, 2, 5], [0, 0, 1, 1]


def losses_in(unit):
    return [
        lb.squared,
        lb.absolute,
        partial(lb.huber, delta=unit),
        partial(lb.student_t, scale=unit),
        lambda y, prediction: abs(y - prediction) ** 1.1,
    ]


@pytest.mark.parametrize("unit", [1e-100, 1e-9, 1e9])
@pytest.mark.parametrize("which", range(5))
def test_predictions_do_not_depend_on_units(which, unit):
    recast = (X + 50) * [1e-7, 1e12]
    model = lb.fit(losses_in(unit)[which], recast, Y * unit)
    expected = lb.fit(losses_in(1)[which], X, Y).predict(X)
    assert_allclose(model.predict(recast) / unit, expected, atol=1e-5)


@pytest.mark.parametrize("loss", losses_in(1)[:4])
def test_an_offset_moves_only_the_intercept(loss):
    assert_allclose(lb.fit(loss, X, Y + 1e9).coef, lb.fit(loss, X, Y).coef, atol=1e-4)


@pytest.mark.parametrize("size", [1e9, 1e15, 1e30])
@pytest.mark.parametrize("loss", losses_in(1)[1:4])
def test_a_robust_fit_ignores_how_wild_an_outlier_is(loss, size):
    mild, wild = (lb.fit(loss, X, np.append(far, Y[1:])) for far in (1e6, size))
    assert_allclose(wild.coef, mild.coef, atol=1e-6)


@pytest.mark.parametrize("loss", [*losses_in(1), partial(lb.huber, delta=1e-5)])
def test_a_perfect_fit(loss):
    assert_allclose(lb.fit(loss, X, 1 + X @ [2, -1]).coef, [2, -1], rtol=1e-9)
    assert lb.fit(loss, X, 0 * Y).risk == 0


@pytest.mark.parametrize("seed", range(5))
def test_student_t_escapes_a_cluster_of_leverage_points(seed):
    rng = np.random.default_rng(seed)
    x = np.append(rng.normal(size=40), rng.normal(8, 0.3, 10))
    y = np.append(2 * x[:40], [-10] * 10) + rng.normal(0, 0.3, 50)
    loss = partial(lb.student_t, df=2, scale=0.3)
    assert lb.fit(loss, x, y).coef == pytest.approx(2, abs=0.2)
    assert lb.fit(loss, x, y, start=lb.fit(lb.absolute, x, y)).coef < 0


@pytest.mark.parametrize(
    ("mine", "built_in"),
    [
        (lambda y, prediction: 7 + 1e-3 * (y - prediction) ** 2, lb.squared),
        (lambda y, prediction: -stats.laplace.logpdf(y - prediction), lb.absolute),
        (
            lambda y, prediction: np.maximum(y - prediction, 3 * (prediction - y)),
            partial(lb.pinball, quantile=0.25),
        ),
    ],
)
def test_a_learners_function_is_solved_as_exactly_as_ours(mine, built_in):
    assert_allclose(lb.fit(mine, X, Y).coef, lb.fit(built_in, X, Y).coef, rtol=1e-12)


def test_a_loss_may_hold_a_value_for_every_row():
    spread = np.exp(X[:, 0])
    model = lb.fit(lambda y, prediction: ((y - prediction) / spread) ** 2, X, Y)
    assert_allclose(model.coef, lb.fit(lb.squared, X, Y, weights=spread**-2).coef)


@pytest.mark.parametrize("family", [stats.gumbel_r, stats.logistic, stats.cauchy])
def test_maximum_likelihood_matches_scipy(family):
    best = lb.best_constant(lambda y, prediction: -family.logpdf(y - prediction), Y)
    assert_allclose(best, family.fit(Y, fscale=1)[0], atol=1e-3)


def test_one_sided_noise_is_started_inside_its_support():
    y = 3 + stats.gamma.rvs(4, size=50, random_state=0)
    best = lb.best_constant(
        lambda y, prediction: -stats.gamma.logpdf(y - prediction, 4), y
    )
    assert_allclose(np.mean(3 / (y - best)), 1)  # Where the likelihood is level.


def test_a_naive_log_loss_survives_a_very_confident_right_answer():
    def naive(y, probability):
        return -y * np.log(probability) - (1 - y) * np.log(1 - probability)

    x, y = np.append(X[:, 0], 1000), np.append(Y > 1, 1)
    assert_allclose(lb.fit(naive, x, y).coef, lb.fit(lb.log_loss, x, y).coef)


def test_logits_whose_shift_matters_are_not_centred():
    def one_against_rest(y, class_logits):
        return lb.binary_cross_entropy(np.eye(3)[y], logit=class_logits).sum(axis=1)

    classes = np.digitize(Y, [0, 2])
    last = lb.fit(lb.binary_cross_entropy, X, classes == 2)
    assert_allclose(lb.fit(one_against_rest, X, classes).coef[:, 2], last.coef)


@pytest.mark.parametrize(
    "loss",
    [
        lb.binary_cross_entropy,
        lb.log_loss,
        lb.brier,
        lb.focal,
        lambda y, score: np.exp((1 - 2 * y) * score),
    ],
)
@pytest.mark.parametrize(
    "data", [SEPARABLE, ([-3, -1, 0, 0, 2, 5], [0, 0, 0, 1, 1, 1])]
)
def test_separable_labels_need_a_penalty(loss, data):
    with pytest.raises(ValueError, match=r"separable.*l2"):
        lb.fit(loss, *data)
    assert 0 < lb.fit(loss, *data, l2=0.01).coef < 10


def test_losses_with_a_minimum_on_separable_labels_are_not_refused():
    def smoothed(y, logit):
        return lb.binary_cross_entropy(0.05 + 0.9 * y, logit=logit)

    assert lb.fit(smoothed, *SEPARABLE).predict(SEPARABLE[0]).mean() == pytest.approx(
        0.5
    )
    for loss in lb.hinge, lambda y, score: lb.hinge(y, score=score) ** 2:
        assert lb.fit(loss, *SEPARABLE).risk == pytest.approx(0)


def test_many_groups_with_rates_far_apart_each_get_their_own_mean():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(40), rng.integers(3, 60, 40))
    y = 1 + rng.poisson(np.geomspace(1, 1e8, 40)[group])
    means = np.bincount(group, y) / np.bincount(group)
    model = lb.fit(lb.poisson, np.eye(40)[group, 1:], y)
    assert_allclose(model.predict(np.eye(40)[:, 1:]), means, rtol=1e-6)


def test_a_sliver_of_overlap_is_enough():
    x, y = np.array([-3, -1, 0, 1e-6, 2, 5]), [0, 0, 1, 0, 1, 1]
    errors = lb.fit(lb.binary_cross_entropy, x, y).predict(x) - y
    assert_allclose([errors.sum(), errors @ x], 0, atol=1e-9)


@pytest.mark.parametrize(
    ("loss", "x", "y", "l2", "message"),
    [
        (lb.zero_one, X, Y > 1, 0, "no slope.*hinge"),
        (lambda y, prediction: abs(y - prediction) > 1, X, Y, 0, "no slope"),
        (lb.log_loss, [1, 2, 3], [1, 1, 1], 1, "lacks one of the classes"),
        (lb.poisson, [1, 2, 3], [0, 0, 0], 1, "only zeros"),
        (lb.poisson, [0, 0, 1, 1], [1, 2, 0, 0], 0, "separable"),
        (lb.brier, range(12), [0] * 6 + [1] * 5 + [0], 0, "keeps falling.*l2"),
        (lambda y, prediction: y + np.inf, X, Y, 0, "not finite at every start"),
    ],
)
def test_a_problem_with_no_answer_is_refused(loss, x, y, l2, message):
    with pytest.raises(ValueError, match=message):
        lb.fit(loss, x, y, l2=l2)


@pytest.mark.parametrize("shape", [lambda r: r, lambda r: -(r**2), np.exp])
def test_a_search_that_does_not_converge_raises(shape):
    with pytest.raises(RuntimeError, match="did not converge"):
        lb.fit(lambda y, prediction: shape(y - prediction), X, Y)
