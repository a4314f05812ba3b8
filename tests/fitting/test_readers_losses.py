"""Losses and tables that readers bring: the right fit, or a refusal with its cause."""

import pickle
import subprocess
import sys
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, signal, special, stats
from sklearn.linear_model import LogisticRegression

import lossbook as lb

rng = np.random.default_rng(0)
X = rng.normal(size=(100, 2))
Y = 1 + X @ [2, -1] + rng.standard_t(3, 100)


def naive_log_loss(y, probability):
    return -y * np.log(probability) - (1 - y) * np.log(1 - probability)


def labels_with_slope_three(n):
    rng = np.random.default_rng(0)
    x = rng.normal(size=n)
    return x, 1.0 * (rng.random(n) < special.expit(3 * x))


def test_a_jump_is_minimised_for_a_constant_and_named_with_columns():
    def fined(y, prediction):
        return (y - prediction) ** 2 + 200 * (prediction < y)

    y = [0, 10, 20, 21, 22]
    assert lb.best_constant(fined, y) == 22
    with pytest.raises(ValueError, match="jumps by 200"):
        lb.fit(fined, [1, 2, 3, 4, 5], y)


@pytest.mark.parametrize("seed", range(20))
def test_a_loss_that_only_looks_convex_gets_several_starts(seed):
    def mixture(y, prediction):
        core, wide = (stats.norm.logpdf(y - prediction, scale=s) for s in (0.3, 2))
        return -np.logaddexp(np.log(0.9) + core, np.log(0.1) + wide)

    rng = np.random.default_rng(seed)
    x = np.append(rng.normal(size=40), rng.normal(8, 0.3, 10))
    y = np.append(2 * x[:40], [-10] * 10) + rng.normal(0, 0.3, 50)
    levels, slopes = np.mgrid[-3:3:0.05, -2:3:0.025][..., None]
    lowest = mixture(y, levels + slopes * x).mean(axis=-1).min()
    assert lb.fit(mixture, x, y).risk <= lowest


@pytest.mark.parametrize("seed", range(5))
def test_a_given_start_stays_in_its_valley(seed):
    def cosine(y, prediction):
        return 1 - np.cos(y - prediction)

    rng = np.random.default_rng(seed)
    x = rng.uniform(-10, 10, 200)
    y = 0.3 * x + rng.vonmises(0, 4, 200)
    slopes = np.arange(1, 2, 0.01)
    resultants = np.exp(1j * (y - slopes[:, None] * x)).mean(axis=1)
    peak = signal.find_peaks(abs(resultants))[0][0]
    start = [np.angle(resultants[peak]), slopes[peak]]
    assert lb.fit(cosine, x, y, start=start).coef == pytest.approx(start[1], abs=0.01)


def test_tukeys_loss_ignores_a_fifth_of_a_wide_table():
    def tukey(y, prediction):
        return 1 - (1 - np.minimum(((y - prediction) / 4.685) ** 2, 1)) ** 3

    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 20))
    y = X.sum(axis=1) + rng.normal(size=400) + 300 * (np.arange(400) < 80)
    assert lb.fit(tukey, X, y).risk < tukey(y, X.sum(axis=1)).mean()


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_fit_escapes_outliers_in_both_x_and_y(seed):
    rng, loss = np.random.default_rng(seed), partial(lb.student_t, df=1)
    X = rng.normal(size=(400, 20))
    y = X.sum(axis=1) + rng.normal(size=400) + 300 * (np.arange(400) < 150)
    X[:75] += 1.5 * rng.normal(size=20)
    clean = lb.fit(lb.squared, X[150:], y[150:])
    assert lb.fit(loss, X, y).risk <= loss(y, clean.predict(X)).mean()


@pytest.mark.parametrize("seed", range(6))
def test_a_penalty_does_not_hide_the_lowest_valley(seed):
    def bounded(y, prediction):
        return 1 - 1 / (1 + (y - prediction) ** 2)

    rng = np.random.default_rng(seed)
    X = rng.normal(size=(100, 3))
    y = X @ [2, -1, 1] + 5 * (rng.random(100) < 0.3)
    model = lb.fit(bounded, X, y, l2=0.3)
    penalty = 0.3 * np.sum((model.coef * X.std(axis=0)) ** 2)
    constants = np.linspace(y.min(), y.max(), 500)[:, None]
    assert model.risk + penalty <= bounded(y, constants).mean(axis=1).min()


@pytest.mark.parametrize("rows", [300, 3000])
@pytest.mark.parametrize(
    "loss", [lb.student_t, lambda y, prediction: -np.exp(-((y - prediction) ** 2) / 2)]
)
def test_a_small_category_finds_its_own_lowest_valley(loss, rows):
    rng = np.random.default_rng(0)
    x = rng.normal(size=rows)
    y = 2 * x + rng.normal(size=rows) / 2
    y[:5] += [-40, -15, 0, 30, 30]
    model = lb.fit(loss, np.c_[x, np.arange(rows) < 5], y)
    assert model.coef[1] == pytest.approx(30, abs=2)


@pytest.mark.parametrize("size", [40, 4000, 400_000])
def test_a_capped_deviance_finds_its_narrow_well(size):
    def capped(y, log_rate):
        return np.minimum(y * (np.log(y) - log_rate - 1) + np.exp(log_rate), 4)

    y = size + np.array([0, 1, 2, size])
    assert lb.best_constant(capped, y) == pytest.approx(size + 1, abs=0.1)


@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1), (0, 1e11), (1e9, 1e8)])
@pytest.mark.parametrize(
    "shape",
    [
        lambda r: np.maximum(abs(r) - 1, 0),
        lambda r: np.clip(abs(r) - 0.5, 0, 2),
        lambda r: np.log1p(np.float32(r) ** 2),
    ],
)
def test_a_large_y_costs_no_digits_in_a_loss_on_the_residual(shape, offset, unit):
    plain = lb.fit(lambda y, prediction: shape(y - prediction), X, Y)
    large = lb.fit(
        lambda y, prediction: shape((y - prediction) / unit), X, offset + unit * Y
    )
    assert large.risk == pytest.approx(plain.risk, rel=1e-5)


def test_a_bounded_classification_loss_gets_several_starts():
    x, y = labels_with_slope_three(100)
    x[:5], y[:5] = -30, 1
    assert lb.fit(lb.brier, x, y).risk < ((y - special.expit(3 * x)) ** 2).mean()


@pytest.mark.parametrize(
    "loss",
    [
        lambda y, score: -np.log(stats.norm.cdf((2 * y - 1) * score)),
        lambda y, probability: naive_log_loss(y, probability.clip(1e-6, 1 - 1e-6)),
        lambda y, logit: np.logaddexp(0, np.float32((1 - 2 * y) * logit)),
        lambda y, logit: 1e-9 * np.logaddexp(0, (1 - 2 * y) * logit / 0.07),
    ],
)
@pytest.mark.parametrize("x", [[1, 2, 3, 4, 5, 6], [1, 2, 3, 3, 5, 6]])
def test_separation_is_seen_though_the_loss_rounds_to_its_floor(loss, x):
    with pytest.raises(ValueError, match="separable"):
        lb.fit(loss, x, [0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize(
    "loss",
    [
        lb.log_loss,
        partial(lb.log_loss),
        lb.weighted(lb.log_loss, [2, 2]),
        naive_log_loss,
    ],
)
def test_a_probability_that_rounds_to_one_is_still_fitted(loss):
    x, y = labels_with_slope_three(5000)
    x, y = np.append(x, 30), np.append(y, 0)
    expected = lb.fit(lb.binary_cross_entropy, x, y).coef
    assert_allclose(lb.fit(loss, x, y).coef, expected, rtol=1e-6)


@pytest.mark.parametrize(
    "loss",
    [
        lambda y, prediction: prediction**2 - 2 * y * prediction,
        lambda y, prediction: prediction**2 - 2 * y * prediction + y**2,
    ],
)
def test_a_loss_that_cancels_is_right_or_names_its_lost_digits(loss):
    expected = lb.fit(lb.squared, X, Y).coef
    for offset in 0, 1e3, 1e5, 1e6:
        assert_allclose(lb.fit(loss, X, Y + offset).coef, expected, atol=1e-3)
    with pytest.raises(ValueError, match="digits"):
        lb.fit(loss, X, Y + 1e9)


def test_a_row_of_no_weight_keeps_its_place_in_a_loss_with_its_own_data():
    exposure = np.arange(100) % 7
    counts = np.random.default_rng(0).poisson(exposure * np.exp(X[:, 0]))
    kept = exposure > 0

    def per(exposure):
        return lambda y, log_rate: (
            exposure * np.exp(log_rate) - y * (log_rate + np.log(exposure))
        )

    expected = lb.fit(per(exposure[kept]), X[kept], counts[kept])
    model = lb.fit(per(exposure), X, counts, weights=kept)
    assert_allclose([*model.coef, model.risk], [*expected.coef, expected.risk], 1e-6)


def test_an_infinite_loss_is_traced_to_its_row_and_cause():
    engel = lb.load("engel")
    with pytest.raises(ValueError, match=r"row \d+.*overflow encountered in cosh"):
        lb.fit(
            lambda y, prediction: np.log(np.cosh(y - prediction)),
            engel.income,
            engel.food,
        )
    with pytest.raises(ValueError, match=r"row 2, where y is 0.*divide by zero"):
        lb.fit(lambda y, prediction: abs(y - prediction) / y, range(4), [3, 1, 0, 4])


@pytest.mark.parametrize("noise", [0, 1e-12, 1e-9])
@pytest.mark.parametrize("shape", [lambda r: r**4, lambda r: np.logaddexp(r, -r)])
def test_a_perfect_fit_is_taken_neither_for_a_jump_nor_for_lost_digits(shape, noise):
    def loss(y, prediction):
        return shape(y - prediction)

    assert_allclose(lb.fit(loss, X, X @ [2, -1] + noise * Y).coef, [2, -1], atol=1e-6)
    assert lb.best_constant(loss, [3, 3]) == pytest.approx(3)


def test_a_penalty_settles_twin_columns_for_a_loss_with_several_starts():
    one, other = lb.fit(lb.student_t, X[:, [0, 0]], Y, l2=0.01).coef
    assert one == pytest.approx(other)


def test_a_loss_that_mixes_its_rows_is_refused():
    def dice(y, probability):
        return 1 - 2 * y * probability / (y + probability).mean()

    for use in partial(lb.fit, dice, X, Y > 1), partial(lb.slope, dice, [0, 1], 0.5):
        with pytest.raises(ValueError, match="depends on the other rows"):
            use()


@pytest.mark.parametrize("loss", [lb.squared, lambda y, logit: (y - logit) ** 2])
def test_a_fit_pickles_and_prints_on_any_console(loss):
    table = pd.DataFrame({"x": X[:, 0], "side": np.where(X[:, 1] > 0, "up", "down")})
    model = lb.fit(loss, table, Y > 1)
    assert_allclose(
        pickle.loads(pickle.dumps(model)).predict(table), model.predict(table)
    )
    assert repr(model).isascii()


def test_categories_are_encoded_and_messages_use_the_readers_names():
    groups = pd.Categorical([1, 2, 3] * 4)
    model = lb.fit(lb.squared, groups, [1, 9, 2] * 4)
    assert_allclose(model.predict(groups[:3]), [1, 9, 2])
    city = pd.Series(["Bern", "Basel", "Lyon", "Nice"] * 25)
    table = pd.DataFrame({"age": X[:, 0], "city": city})
    table["country"] = np.where(city < "C", "CH", "FR")
    with pytest.raises(ValueError, match=r": 'city', 'country'\. Drop"):
        lb.fit(lb.squared, table, Y)
    with pytest.raises(ValueError, match=r"separable.*by 'city', so"):
        lb.fit(lb.log_loss, table[["age", "city"]], (Y > 1) | (city == "Nice"))
    with pytest.raises(ValueError, match="two columns named 'age'"):
        lb.fit(lb.squared, table[["age", "age"]], Y)


@pytest.mark.parametrize(("columns", "classes"), [(64, 10), (10, 100)])
def test_many_columns_or_classes_match_scikit_learn(columns, classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, columns))
    logits = X @ rng.normal(size=(columns, classes)) / columns**0.5
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    peer = LogisticRegression(C=np.inf, tol=1e-8, max_iter=999).fit(X, y)
    model = lb.fit(lb.softmax_cross_entropy, X, y)
    assert_allclose(model.predict(X), peer.predict_proba(X), atol=1e-4)


def test_the_best_constant_for_many_uneven_classes_is_their_shares():
    counts = 900 // np.arange(1, 301)
    best = lb.best_constant(lb.softmax_cross_entropy, np.repeat(range(300), counts))
    assert_allclose(best, counts / counts.sum())


@pytest.mark.parametrize(
    ("columns", "classes", "limit"),
    [(501, 2, "500 columns"), (1, 1001, "1,000 classes"), (101, 100, "10,000 coef")],
)
def test_input_past_a_limit_is_refused(columns, classes, limit):
    with pytest.raises(ValueError, match=f"at most {limit}"):
        lb.fit(
            lb.softmax_cross_entropy,
            np.ones((2002, columns)),
            np.arange(2002) % classes,
        )


def test_a_regression_needs_only_numpy():
    script = (
        "import sys; sys.modules['scipy'] = None; import lossbook as lb\n"
        "for loss in lb.squared, lb.pinball, lb.huber, lb.student_t, lb.poisson:\n"
        "    lb.fit(loss, [1, 2, 3, 4], [1, 2, 4, 9])"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize("steepness", [1e-5, 0.005, 0.03, 1000])
def test_separation_is_seen_whatever_the_scale_of_the_scores(steepness):
    def scaled(y, score_gap):
        return np.logaddexp(0, -steepness * (2 * y - 1) * score_gap)

    with pytest.raises(ValueError, match="separable"):
        lb.fit(scaled, [1, 1, 0, 0, 0, -1], [1, 1, 1, 0, 1, 0])
    x, y = [1, 2, 3, 4, 5], [0, 1, 0, 1, 1]
    expected = LogisticRegression(C=np.inf, tol=1e-10).fit(np.c_[x], y).coef_[0]
    assert_allclose(steepness * lb.fit(scaled, x, y).coef, expected, rtol=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_a_loss_far_narrower_than_the_residuals_finds_its_lowest_valley(seed):
    rng = np.random.default_rng(seed)
    area = rng.uniform(500, 4000, 40)
    price = np.round(150 * area * np.exp(0.2 * rng.normal(size=40)), -3)
    i, j = np.triu_indices(40, 1)
    slopes = (price[i] - price[j]) / (area[i] - area[j])
    misses = price - price[i, None] - slopes[:, None] * (area - area[i, None])
    through_two_rows = lb.student_t(misses, 0).mean(axis=1).min()
    assert lb.fit(lb.student_t, area, price).risk <= through_two_rows + 1e-9


@pytest.mark.parametrize("seed", range(4))
def test_a_narrow_loss_finds_the_lowest_valley_with_two_columns_too(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(25, 2))
    y = 1e4 * (X.sum(axis=1) + rng.normal(size=25))
    A, triples = np.c_[np.ones(25), X], np.array([*combinations(range(25), 3)])
    planes = np.linalg.solve(A[triples], y[triples, None])[..., 0]
    through_three_rows = lb.student_t(y - planes @ A.T, 0).mean(axis=1).min()
    assert lb.fit(lb.student_t, X, y).risk <= through_three_rows + 1e-9


def test_a_search_that_cannot_find_one_valley_twice_is_refused():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 12)), rng.normal(0, 1e5, 300)
    with pytest.raises(ValueError, match=r"too many local minima.*about [\d.]+e\+04"):
        lb.fit(lb.student_t, X, y)
    start = lb.fit(lb.absolute, X, y)
    local = lb.fit(lb.student_t, X, y, start=start)
    assert local.risk <= lb.student_t(y, start.predict(X)).mean()


def test_the_ramp_loss_leaves_its_shallow_valleys():
    rng = np.random.default_rng(0)
    x = rng.normal(size=60)
    sign = np.sign(x + rng.logistic(size=60))

    def ramp(y, score):
        return np.clip(1 - (2 * y - 1) * score, 0, 2)

    fewest_errors = min(np.mean(np.sign(x - cut) != sign) for cut in x + 1e-9)
    assert lb.fit(ramp, x, sign > 0).risk <= 2 * fewest_errors + 1e-6


def test_a_start_on_a_ridge_slides_off_it():
    model = lb.fit(lb.student_t, None, [-9, 9], start=[0])
    assert abs(model.intercept) > 8


def test_a_steep_but_unbroken_loss_is_not_said_to_jump():
    def guarded(y, prediction):
        return abs(np.log(np.maximum(prediction, 1e-9) / y))

    y = 1e5 * np.exp(Y / 4)
    assert lb.fit(guarded, X, y).risk < guarded(y, np.median(y)).mean()


@pytest.mark.parametrize("output", ["probability", "logit"])
def test_the_steps_of_a_float32_probability_are_no_jump(output):
    def clipped(y, at):
        q = at if output == "probability" else special.expit(at)
        return naive_log_loss(np.float32(y), np.float32(q).clip(1e-6, 1 - 1e-6))

    x, y = labels_with_slope_three(300)
    expected = lb.fit(lb.log_loss, x, y).coef
    assert_allclose(lb.fit(lb.loss(clipped, output=output), x, y).coef, expected, 1e-2)


def test_a_loss_that_soars_at_the_ends_of_a_probability_fits_as_on_the_logit():
    def boosting(y, probability):
        return ((1 - probability) / probability) ** (y - 0.5)

    x, y = labels_with_slope_three(200)
    expected = lb.fit(lambda y, logit: np.exp((0.5 - y) * logit), x, y).coef
    assert_allclose(lb.fit(boosting, x, y).coef, expected, rtol=1e-6)


def test_a_constant_finds_a_dip_that_is_only_at_a_target():
    def boxes(y, prediction):
        return np.ceil(abs(y - prediction)) + abs(y - prediction) / 1000

    y = np.random.default_rng(0).normal(3, 2, 40)
    at_targets = boxes(y, y[:, None]).mean(axis=1).min()
    assert boxes(y, lb.best_constant(boxes, y)).mean() <= at_targets


def test_a_tube_far_wider_than_the_data_is_fitted():
    def tube(y, prediction):
        return np.maximum(abs(y - prediction) - 0.5, 0)

    assert lb.fit(tube, X, 1e-7 * Y).risk == 0


@pytest.mark.parametrize("columns", [X, None])
def test_the_rounding_of_a_tiny_loss_is_not_called_a_jump(columns):
    with pytest.raises(ValueError, match=r"digits.*Rescale y"):
        lb.fit(lambda y, prediction: np.log(np.cosh(y - prediction)), columns, 1e-7 * Y)


def by_product(y, class_logits):
    return -(y * special.log_softmax(class_logits, axis=-1)).sum(axis=-1)


def by_argmax(y, class_logits):
    logs = special.log_softmax(class_logits, axis=-1)
    return -logs[np.arange(len(logs)), y.argmax(axis=-1)]


@pytest.mark.parametrize("loss", [by_product, by_argmax])
@pytest.mark.parametrize("y", [[0, 1], [0, 1, 1], [0, 1, 2], [0, 1, 2, 2]])
def test_a_loss_written_for_one_hot_rows_takes_class_indices(loss, y):
    shares = np.bincount(y) / len(y)
    assert_allclose(lb.best_constant(loss, y), shares, atol=1e-6)
    logits = np.random.default_rng(0).normal(size=(len(y), len(shares)))
    exact = special.softmax(logits, axis=1) - np.eye(len(shares))[y]
    assert_allclose(lb.slope(loss, y, logits), exact, atol=1e-7)
    assert lb.explain(loss).proper


def test_a_loss_that_takes_either_coding_gets_the_one_given():
    def smoothed_if_indices(y, class_logits):
        return by_product(0.7 * np.eye(3)[y] + 0.1 if y.ndim == 1 else y, class_logits)

    y = np.array([0, 1, 2, 2])
    plain = np.bincount(y) / 4
    best = partial(lb.best_constant, smoothed_if_indices)
    assert_allclose(best(y), 0.7 * plain + 0.1, atol=1e-6)
    assert_allclose(best(np.eye(3)[y]), plain, atol=1e-6)


def test_a_loss_written_for_indices_takes_one_hot_rows_and_refuses_soft_ones():
    def by_index(y, class_logits):
        return -special.log_softmax(class_logits, axis=1)[np.arange(len(y)), y]

    rows = np.eye(3)[[0, 1, 2, 2]]
    assert_allclose(lb.best_constant(by_index, rows), rows.mean(axis=0), atol=1e-6)
    with pytest.raises(ValueError, match="y is soft"):
        lb.best_constant(by_index, 0.7 * rows + 0.1)


@pytest.mark.parametrize("offset", [0, 1000])
def test_a_dead_zone_in_float32_is_not_taken_for_lost_digits(offset):
    def insensitive(y, prediction, kind):
        return np.maximum(abs(y.astype(kind) - prediction.astype(kind)) - 3, 0)

    single, double = (
        lb.fit(partial(insensitive, kind=kind), X, Y + offset).risk
        for kind in (np.float32, np.float64)
    )
    assert single == pytest.approx(double, abs=1e-4)  # Near 1000, y steps by 6e-5.


def test_a_jump_with_the_sign_may_be_lowest_at_exactly_zero():
    def mistakes_count_double(y, logit):
        margin = (2 * y - 1) * logit
        return np.logaddexp(0, -margin) * (1 + (margin < 0))

    assert lb.best_constant(mistakes_count_double, [0, 1, 1, 1]) == 0.5


def test_capped_class_logits_are_not_left_in_the_commonest_valley():
    def capped(y, class_logits):
        return by_product(y, 5 * np.tanh(class_logits / 5))

    rng, l2 = np.random.default_rng(12), 1e-5
    X = rng.normal(size=(70, 2))
    logits = 1.5 * X @ rng.normal(size=(2, 3)) + rng.gumbel(size=(70, 3))
    y, X = np.eye(3)[[0, 1, 2, *logits.argmax(axis=1)[3:]]], stats.zscore(X)

    def objective(values):
        intercept, *coef = values.reshape(3, 3)
        return capped(y, X @ coef + intercept).mean() + l2 * np.square(coef).sum()

    least = min(optimize.minimize(objective, x).fun for x in rng.normal(0, 4, (20, 9)))
    found = lb.fit(capped, X, y, l2=l2)
    assert objective(np.vstack([found.intercept, found.coef])) < least + 1e-5
