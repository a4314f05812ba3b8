"""Fits against published values, other libraries and exact arithmetic."""

from functools import partial

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

import lossbook as lb

PLANT = ["air_flow", "water_temp", "acid_conc"]


def parameters(model):
    return [model.intercept, *model.coef]


@pytest.mark.parametrize(
    ("name", "columns", "target", "loss", "expected"),
    [
        ("galton", "midparent", "height", lb.squared, [22.63624055, 0.63736090]),
        (
            "stackloss",
            PLANT,
            "stack_loss",
            lb.absolute,
            [-39.68985507, 0.83188406, 0.57391304, -0.06086957],
        ),
        (
            "stackloss",
            PLANT,
            "stack_loss",
            lb.squared,
            [-39.91967442, 0.71564020, 1.29528612, -0.15212252],
        ),
        (
            "engel",
            "income",
            "food",
            partial(lb.pinball, quantile=0.1),
            [110.14157420, 0.40176576],
        ),
        ("engel", "income", "food", lb.pinball, [81.48224742, 0.56018055]),
        (
            "engel",
            "income",
            "food",
            partial(lb.pinball, quantile=0.9),
            [67.35087208, 0.68629948],
        ),
        (
            "challenger",
            "temp_f",
            "any_damage",
            lb.binary_cross_entropy,
            [15.04290165, -0.23216274],
        ),
        ("challenger", "temp_f", "any_damage", lb.log_loss, [15.04290165, -0.23216274]),
    ],
)
def test_reference_coefficients(name, columns, target, loss, expected):
    table = lb.load(name)
    assert_allclose(
        parameters(lb.fit(loss, table[columns], table[target])),
        expected,
        rtol=0,
        atol=1e-8,
    )


def test_newcomb():
    times = lb.load("newcomb").deviation_ns
    assert_allclose(lb.best_constant(lb.squared, times), 26.212121, atol=1e-6)
    assert lb.best_constant(lb.absolute, times) == 27
    assert_allclose(lb.best_constant(partial(lb.huber, delta=5), times), 27.369565)


def test_huber_on_stack_loss():
    plant = lb.load("stackloss")
    model = lb.fit(partial(lb.huber, delta=2), plant[PLANT], plant.stack_loss)
    assert_allclose(21 * model.risk, 56.72190396, rtol=1e-9)


def test_horse_kicks():
    kicks = lb.load("horse_kicks")
    assert_allclose(lb.best_constant(lb.poisson, kicks.deaths), 0.7, rtol=1e-9)
    assert_allclose(280 * lb.fit(lb.poisson, None, kicks.deaths).risk, 314.154461)
    trend = lb.fit(lb.poisson, kicks.year - 1875, kicks.deaths)
    assert_allclose(parameters(trend), [-0.54078235, 0.01876428], rtol=0, atol=1e-8)


def test_penguins():
    penguins = lb.load("penguins")
    sizes, species = penguins.iloc[:, 2:6], pd.factorize(penguins.species)[0]
    model = lb.fit(lb.softmax_cross_entropy, sizes.iloc[:, :2], species)
    assert_allclose(model.risk, 0.07001675498, rtol=1e-9)
    assert_allclose(np.sum(parameters(model), axis=1), 0, atol=1e-12)
    with pytest.raises(ValueError, match="separable"):
        lb.fit(lb.softmax_cross_entropy, sizes, species)


def test_white_wine():
    wine = lb.load("white_wine")
    X, y, loss = wine.iloc[:, :5], wine.poor, lb.binary_cross_entropy
    model = lb.fit(loss, X, y)
    assert_allclose([model.risk, lb.fit(loss, None, y).risk], [0.15203684, 0.17945517])
    assert_allclose(roc_auc_score(y, model.predict(X)), 0.79159, atol=5e-6)
    balanced = lb.fit(lb.weighted(loss, 1 / y.value_counts()), X, y)
    assert_allclose(balanced.predict(X).mean(), 0.393, atol=5e-4)


def test_bundesliga():
    games = lb.load("bundesliga").query("home_goals != away_goals")
    X = pd.get_dummies(games.home_team) * 1 - pd.get_dummies(games.away_team) * 1
    y = games.home_goals > games.away_goals
    neutral = lb.fit(lb.pairwise_logistic, X, y, intercept=False)
    assert_allclose(neutral.risk, 0.56481068)
    assert_allclose(np.sort(neutral.coef)[-2:], [1.165638, 1.185418], atol=1e-6)
    home = lb.fit(lb.pairwise_logistic, X, y, start=neutral)
    assert_allclose([home.intercept, home.risk], [0.76394944, 0.51615844])


@pytest.mark.parametrize(("degree", "noise"), [(10, 1e-3), (5, 1e3)])
def test_ill_conditioned_least_squares_keeps_seven_digits(degree, noise):
    rng = np.random.default_rng(0)
    X = np.linspace(-9, -3, 60)[:, None] ** np.arange(degree + 1)
    y = np.sin(X[:, 1]) + noise * rng.normal(size=60)
    with mp.workdps(80):
        A = mp.matrix(X.tolist())
        exact = [float(c) for c in mp.lu_solve(A.T * A, A.T * mp.matrix(y.tolist()))]
    assert_allclose(parameters(lb.fit(lb.squared, X[:, 1:], y)), exact, rtol=1e-7)


@pytest.mark.parametrize(
    ("X", "y", "expected"),
    [
        ([1e16, 2e16, 3e16], [7, 9, 11], [5, 2e-16]),
        ([1e300, 2e300, 3e300], [7, 9, 11], [5, 2e-300]),
        ([[0, 0], [1e8, 1], [2e8, 0], [3e8, 1]], [1, 5, 3, 7], [1, 1e-8, 3]),
    ],
)
def test_columns_of_any_size(X, y, expected):
    assert_allclose(parameters(lb.fit(lb.squared, X, y)), expected, rtol=1e-12)


def lowest_risk(X, corners, under, over):
    """The optimum of a piecewise-linear loss, from its dual linear programme."""
    A = np.column_stack([np.ones(len(X)), X]).T
    bounds = np.broadcast_to(np.column_stack([-over, under]), (len(X), 2))
    dual = optimize.linprog(-corners, A_eq=A, b_eq=np.zeros(len(A)), bounds=bounds)
    return -dual.fun / len(X)


@pytest.mark.parametrize("seed", range(24))
def test_kinked_losses_reach_the_optimum_despite_ties(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(3, size=(100, [1, 4, 12][seed % 3]))
    noise = rng.integers(3, size=100) if seed % 2 else 5 * (rng.random(100) < 0.2)
    y = X @ rng.integers(-1, 2, X.shape[1]) + noise
    labels = (y > np.median(y)) * 1
    pinball = lb.fit(partial(lb.pinball, quantile=0.75), X, y)
    assert_allclose(pinball.risk, lowest_risk(X, y, 0.75, 0.25), rtol=1e-12)
    hinge = lowest_risk(X, 2 * labels - 1, labels, 1 - labels)
    assert_allclose(lb.fit(lb.hinge, X, labels).risk, hinge, atol=1e-12)

    def two_kinks(y, prediction):
        return (abs(y - prediction - 0.3) + abs(y - prediction + 0.3)) / 2

    best = lowest_risk(np.vstack([X, X]), np.hstack([y - 0.3, y + 0.3]), 1, 1)
    assert_allclose(lb.fit(two_kinks, X, y).risk, best, rtol=1e-5)


def test_the_penalty_is_on_standardised_columns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 3)) * [1, 100, 0.01] + 5
    Z, strength = (X - X.mean(axis=0)) / X.std(axis=0), 80 * 0.05
    y = Z @ [1, -1, 0.5] + rng.normal(size=80)
    logistic = LogisticRegression(C=1 / (2 * strength), tol=1e-10, solver="newton-cg")
    for loss, peer, target in [
        (lb.squared, Ridge(alpha=strength), y),
        (lb.binary_cross_entropy, logistic, y > 0),
        (lb.softmax_cross_entropy, logistic, np.digitize(y, [-1, 1])),
        (lb.hinge, SVC(kernel="linear", C=1 / (2 * strength), tol=1e-10), y > 0),
    ]:
        ours = lb.fit(loss, X, target, l2=0.05).coef.T * X.std(axis=0)
        tolerance = 1e-4 if loss is lb.hinge else 1e-8
        assert_allclose(ours, peer.fit(Z, target).coef_.squeeze(), atol=tolerance)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("l2", [1e-4, 1e-6])
@pytest.mark.parametrize(
    "hinge", [lb.hinge, lambda y, score: np.maximum(0, 1 - (2 * y - 1) * score)]
)
def test_a_slight_penalty_finds_the_widest_margin(hinge, l2, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(100, 3 * seed + 2))
    X, y = (X - X.mean(axis=0)) / X.std(axis=0), X.sum(axis=1) > 0
    peer = SVC(kernel="linear", C=1 / (200 * l2), tol=1e-10).fit(X, y).coef_[0]
    assert_allclose(lb.fit(hinge, X, y, l2=l2).coef, peer, atol=1e-3 * peer.max())


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_penalised_kink_reaches_its_dual_bound(seed):
    rng, l2 = np.random.default_rng(seed), 0.02
    X = rng.normal(size=(300, 30))
    X /= np.sqrt(np.mean(X**2, axis=0))
    y = X @ rng.normal(size=30) + rng.standard_t(2, 300)

    def negative_dual(signs):
        coef = X.T @ signs / 300 / (2 * l2)
        return 300 * l2 * coef @ coef - y @ signs, X @ coef - y

    bounds = [(-1, 1)] * 300
    dual = optimize.minimize(negative_dual, 0 * y, jac=True, bounds=bounds, tol=1e-15)
    model = lb.fit(lb.absolute, X, y, intercept=False, l2=l2)
    assert_allclose(model.risk + l2 * model.coef @ model.coef, -dual.fun / 300, 1e-7)
