from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import lossbook as lb

rng = np.random.default_rng(1)
X = pd.DataFrame(rng.normal(size=(60, 2)), columns=["age", "dose"])
Y = 1 + X.age - X.dose + rng.normal(size=60)
PROBLEMS = [
    (lb.squared, Y),
    (lb.huber, Y),
    (partial(lb.pinball, quantile=0.31), Y),
    (lb.poisson, Y.clip(0).round()),
    (lb.brier, Y.index % 3 == 0),
    (lb.softmax_cross_entropy, np.digitize(Y, [0, 2])),
]


@pytest.mark.parametrize("l2", [0, 0.1])
@pytest.mark.parametrize(("loss", "y"), PROBLEMS)
def test_a_weight_is_a_number_of_copies(loss, y, l2):
    copies = np.arange(60) % 4
    weighed = lb.fit(loss, X, y, weights=copies, l2=l2)
    copied = lb.fit(loss, np.repeat(X.values, copies, 0), np.repeat(y, copies), l2=l2)
    assert_allclose(weighed.predict(X), copied.predict(X), atol=1e-4)
    assert_allclose(weighed.risk, copied.risk, rtol=1e-5)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("loss", "y"), PROBLEMS)
def test_a_warm_start_reaches_the_same_fit(loss, y, intercept):
    cold = lb.fit(loss, X, y, intercept=intercept)
    assert intercept or not np.any(cold.intercept)
    for start in cold, np.full((3, *cold.coef.shape[1:]), 0.1):
        warm = lb.fit(loss, X, y, intercept=intercept, start=start)
        assert_allclose(warm.coef, cold.coef, atol=1e-8)


def test_predictions_are_on_the_scale_of_y():
    x, y = [0, 0, 0, 1, 1, 1], [0, 0, 1, 0, 1, 1]
    for loss in lb.squared, lb.poisson, lb.log_loss, lb.brier, lb.pairwise_logistic:
        assert_allclose(lb.fit(loss, x, y).predict([0, 1]), [1 / 3, 2 / 3])
    assert lb.fit(lb.hinge, x, y).predict([0, 1]).tolist() == [0, 1]
    for targets in y, np.eye(2)[y]:
        model = lb.fit(lb.softmax_cross_entropy, x, targets)
        assert_allclose(model.predict(0), [2 / 3, 1 / 3])


@given(st.lists(st.integers(-99, 99), min_size=1, max_size=20))
def test_the_best_constants_are_the_mean_and_the_median(y):
    assert_allclose(lb.best_constant(lb.squared, y), np.mean(y), atol=1e-13)
    assert lb.best_constant(lb.absolute, y) == np.median(y)


@pytest.mark.parametrize(
    ("loss", "y", "best"),
    [
        (lb.log_loss, [1, 1], 1),
        (lb.binary_cross_entropy, [0, 0], 0),
        (lb.poisson, [0, 0], 0),
        (lb.zero_one, [0, 1, 1], 1),
        (lb.hinge, [0, 0, 1], 0),
        (lambda y, probability: abs(y - probability), [0, 1, 1], 1),
    ],
)
def test_the_best_constant_may_be_at_an_end_of_the_range(loss, y, best):
    assert lb.best_constant(loss, y) == best


def test_an_end_is_no_answer_when_the_middle_is_better():
    with pytest.raises(ValueError, match="no slope"):
        lb.best_constant(lambda y, probability: (y - probability.round(1)) ** 2, [0, 1])


def test_the_display_names_columns_and_hides_rounding():
    assert repr(lb.fit(lb.squared, X, 0.125 - 3 * X.dose)).splitlines() == [
        "Fit with squared: risk 0",
        "  intercept  0.125",
        "  age            0",
        "  dose          -3",
    ]


def test_predict_matches_columns_by_name():
    model = lb.fit(lb.squared, X, Y)
    assert_allclose(model.predict(X[["dose", "age"]]), model.predict(X.to_numpy()))
    with pytest.raises(ValueError, match=r"'weight'.*fitted to \['age', 'dose'\]"):
        model.predict(X.rename(columns={"dose": "weight"}))
    with pytest.raises(ValueError, match=r"shape \(rows, 2\)"):
        model.predict([1, 2])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (X.assign(total=X.age + X.dose), "collinear.*'age', 'dose', 'total'"),
        (X.assign(born=2020.1 - X.age), "collinear.*: 'age', 'born'"),
        (X.assign(site=0.1), "or constant: 'site'. Drop"),
        (X.assign(old=X.age > 0, young=X.age <= 0), "collinear.*: 'old', 'young'"),
        (X[:2], "Too few rows"),
    ],
)
def test_collinear_columns_are_named_unless_l2_settles_them(table, message):
    y = Y[: len(table)]
    with pytest.raises(ValueError, match=f"{message}.*l2"):
        lb.fit(lb.huber, table, y)
    assert lb.fit(lb.huber, table, y, l2=0.01).risk < lb.fit(lb.huber, None, y).risk


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": Y.to_numpy()[1:]}, "X has 60 rows but y has 59"),
        ({"y": Y.to_frame()}, r"y has shape \(60, 1\)"),
        ({"y": Y[::-1]}, "X and y have different indexes"),
        ({"weights": -np.ones(60)}, "weights must be at least 0"),
        ({"weights": [1, 2]}, r"weights has shape \(2,\)"),
        ({"l2": -1}, "l2 must be at least 0"),
        ({"start": [0, 0]}, r"start has shape \(2,\), not \(3,\)"),
        ({"X": None, "intercept": False}, "nothing to fit"),
        ({"loss": "squared"}, "must be a function"),
        ({"loss": lb.softmax_cross_entropy, "y": [1, 2] * 30}, "no class 0"),
        ({"loss": lb.softmax_cross_entropy, "y": [0, 10**12] * 30}, "no class 1"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        lb.fit(**{"loss": lb.squared, "X": X, "y": Y} | change)
