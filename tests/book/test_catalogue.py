"""The Catalogue is complete, and what it says of scikit-learn and SciPy is so."""

import re

import numpy as np
import pytest
import sklearn
from scipy import special, stats
from sklearn import ensemble, linear_model, metrics, svm
from threadpoolctl import threadpool_limits

import lossbook as lb
from lossbook import losses
from lossbook.comparison.families import FAMILIES
from tests.book.catalogue_calls import (
    BOXES,
    ENTRIES,
    GROUPS,
    OTHER_SETTINGS,
    PROSE,
    PYTHON_BLOCK,
    ROW,
    TABLE,
    TABLES,
    Call,
    check_estimator,
    check_trees,
    pairs_for,
    run,
    seeded_inputs,
    text_of,
)

TREES = "scikit-learn's trees"


@pytest.mark.parametrize(("seed", "settings"), list(enumerate([{}, *OTHER_SETTINGS])))
@pytest.mark.parametrize(("ours", "theirs"), pairs_for("scikit-learn", BOXES))
def test_a_printed_call_gives_lossbooks_value(ours, theirs, seed, settings):
    inputs = seeded_inputs(seed) | settings
    assert run(theirs, inputs) == pytest.approx(run(ours, inputs), rel=1e-10)


@pytest.mark.parametrize(("ours", "theirs"), pairs_for("scikit-learn", TABLES))
def test_a_printed_estimator_reaches_our_fit(ours, theirs):
    np.random.seed(0)  # noqa: NPY002 - the printed estimators take no seed
    check_estimator(ours, run(theirs, vars(linear_model) | vars(svm) | GROUPS))


@pytest.mark.parametrize(("ours", "theirs"), pairs_for(TREES, TABLES))
def test_printed_trees_reach_our_fit(ours, theirs):
    regressor = ensemble.HistGradientBoostingRegressor
    classifier = ensemble.HistGradientBoostingClassifier
    with threadpool_limits(1):
        check_trees(ours, theirs, regressor, classifier, max_iter=40)


@pytest.mark.parametrize(("ours", "_"), pairs_for("lossbook", TABLES))
def test_a_printed_fit_tells_the_groups_apart(ours, _):
    first, _, last = run(ours, GROUPS).predict(GROUPS["X"][:3])
    assert np.any(first != last)


@pytest.mark.parametrize(
    ("printed", "family"),
    [
        ("gamma_loss", "gamma"),
        ("tweedie", "tweedie"),
        ("partial(negative_binomial, size=1)", "negative_binomial"),
    ],
)
def test_the_families_are_those_that_compare_recommends(printed, family):
    inputs = seeded_inputs(0)
    theirs = FAMILIES[family].loss(inputs["amounts"], log_mean=inputs["log_mean"])
    call = Call("lossbook", f"{printed}(amounts, log_mean)", "")
    assert run(call, inputs) == pytest.approx(theirs)


@pytest.mark.parametrize(
    "name", [*sorted({*vars(losses)} & {*lb.__all__}), "kl_divergence"]
)
def test_every_loss_has_a_box_and_a_line_from_explain(name):
    assert any(f"lb.{name}(" in calls[0].code for _, calls in BOXES)
    assert re.search(rf"\blb\.{name}\b", text_of("code"))


def test_every_entry_says_how_to_score_and_how_to_train():
    assert {title for title, _ in BOXES} == set(ENTRIES)
    for_networks = PROSE.partition("## Losses for neural networks")[2]
    for title, text in ENTRIES.items():
        assert "(your-model.md" in text or f"### {title}\n" in for_networks


def test_every_call_is_for_a_library_that_a_test_runs():
    scorers = {"scikit-learn", "PyTorch"}
    trainers = {*scorers, TREES, "LightGBM", "XGBoost"}
    for groups, tested in (BOXES, scorers), (TABLES, trainers):
        for _, (ours, *others) in groups:
            assert ours.library == "lossbook"
            assert {call.library for call in others} <= tested
    assert all(calls[-1].library == "PyTorch" for _, calls in BOXES)


def test_a_stand_in_is_called_one():
    built_in = re.compile(r"\b(metrics|F|nn)\.\w*([lL]oss|entropy|error|dev|div)")
    for _, (_, *others) in BOXES:
        for call in others:
            assert built_in.search(call.code) or "has no" in call.remark, call


def test_no_call_is_printed_outside_a_tested_box_or_table():
    outside = TABLE.sub(
        lambda table: ROW.sub("", table[0]), PYTHON_BLOCK.sub("", PROSE)
    )
    assert not re.search(r"```|~~~|^    ", outside, re.MULTILINE)
    assert not [code for code in re.findall(r"`(.+?)`", outside) if "(" in code]


def test_the_page_runs_without_either_library():
    assert not re.search("sklearn|torch", text_of("code"))


def test_the_page_names_the_version_tested():
    assert f"scikit-learn {sklearn.__version__}," in PROSE


def test_a_column_is_paired_row_by_row():
    assert metrics.mean_squared_error([1, 2], [[1], [2]]) == 0


@pytest.mark.parametrize(("dtype", "charge"), [(np.float64, 36), (np.float32, 16)])
def test_log_loss_clips_a_certain_mistake(dtype, charge):
    assert round(metrics.log_loss([1, 0], np.array([0, 1], dtype))) == charge


@pytest.mark.parametrize(
    ("labels", "reason"), [([1, 1], "only one label"), ([0.3, 0.6], "label type")]
)
def test_log_loss_refuses_one_class_and_soft_labels(labels, reason):
    with pytest.raises(ValueError, match=reason):
        metrics.log_loss(labels, [0.75, 0.5])


def test_brier_refuses_soft_labels_and_mean_squared_error_takes_them():
    soft, q = [0.3, 0.6], [0.75, 0.5]
    with pytest.raises(ValueError, match="continuous"):
        metrics.brier_score_loss(soft, q)
    ours = lb.brier(soft, probability=q).mean()
    assert metrics.mean_squared_error(soft, q) == pytest.approx(ours)


def test_the_gamma_deviance_refuses_zero():
    with pytest.raises(ValueError, match="strictly positive"):
        metrics.mean_gamma_deviance([0, 1], [1, 1])


def test_dice_on_decisions_is_one_minus_f1():
    inputs = seeded_inputs(0)
    decisions = inputs["probability"].round()
    ours = run(dict(BOXES)["Dice"][0], inputs | {"probability": decisions})
    assert ours == pytest.approx(1 - metrics.f1_score(inputs["labels"], decisions))


def test_the_hinge_estimator_reaches_our_scores_as_well_as_our_classes():
    X, labels = GROUPS["X"], GROUPS["labels"]
    ours = lb.fit(lb.hinge, X, labels)
    theirs = svm.LinearSVC(loss="hinge", random_state=0).fit(X, labels)
    expected = pytest.approx(ours.intercept + X @ ours.coef, abs=0.01)
    assert theirs.decision_function(X) == expected


@pytest.mark.parametrize(("k", "factor"), [(2, 0.5), (3, 1)])
def test_brier_is_halved_for_two_classes_only(k, factor):
    inputs = seeded_inputs(0, k=k)
    classes, q = inputs["classes"], inputs["q"]
    summed = ((np.eye(k)[classes] - q) ** 2).sum(axis=1).mean()
    assert metrics.brier_score_loss(classes, q) == pytest.approx(factor * summed)


def test_hinge_reads_a_batch_of_ones_as_the_negative_class():
    assert metrics.hinge_loss([1, 1], [2, 2]) == lb.hinge(0, score=2)


def test_the_estimators_defaults():
    assert linear_model.QuantileRegressor().alpha > 0
    assert svm.LinearSVC().loss == "squared_hinge"


def test_huber_regressors_threshold_is_epsilon_times_a_fitted_scale():
    engel = lb.load("engel") / 100
    X, y = engel[["income"]], engel["food"]
    theirs = linear_model.HuberRegressor(alpha=0).fit(X, y)
    delta = theirs.epsilon * theirs.scale_
    ours = lb.fit(lambda y, prediction: special.huber(delta, y - prediction), X, y)
    assert ours.coef == pytest.approx(theirs.coef_, rel=1e-4)


def test_scipy_rescales_the_arguments_of_kl():
    expected = lb.kl_divergence([0.25, 0.75], [0.5, 0.5])
    assert stats.entropy([1, 3], [5, 5]) == pytest.approx(expected)
