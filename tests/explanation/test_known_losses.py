"""explain against losses whose properties are known from theory."""

import inspect
import re
from functools import cache, partial

import numpy as np
import pytest
from scipy import optimize, special, stats

import lossbook as lb
from lossbook.contract import resolve


def of_residual(rho):
    return lambda y, prediction: rho(y - prediction)


def of_margin(phi):
    return lambda y, score: phi((2 * y - 1) * score)


def of_true_probability(rule):
    return lambda y, probability: rule(np.where(y == 1, probability, 1 - probability))


def of_softmax(rule):
    def loss(y, class_logits):
        q = special.softmax(class_logits, axis=1)
        return rule(q[np.arange(len(y)), y], q)

    return loss


def tukey(r, c=4.685):
    return c**2 / 6 * np.where(abs(r) < c, 1 - (1 - (r / c) ** 2) ** 3, 1)


def smoothed(y, logit):
    return lb.binary_cross_entropy(0.9 * y + 0.05, logit=logit)


def naive_cross_entropy(y, logit):
    q = 1 / (1 + np.exp(-logit))
    return -y * np.log(q) - (1 - y) * np.log(1 - q)


def crammer_singer(y, class_logits):
    true = np.eye(class_logits.shape[1])[y]
    return (class_logits + 1 - true).max(axis=1) - (class_logits * true).sum(axis=1)


def beta_without_constants(y, logit):
    a, b = 30 * special.expit([logit, -logit])
    return special.betaln(a, b) - a * np.log(y / (1 - y))


# name: loss, what it predicts, and which hold of
# Convex, Bounded influence, a Noise model exists, Proper.
KNOWN = {
    "squared": (lb.squared, "mean", "CN"),
    "absolute": (lb.absolute, "median", "CBN"),
    "huber": (lb.huber, "other", "CBN"),
    "wide huber": (partial(lb.huber, delta=1e6), "other", "CBN"),
    "narrow huber": (partial(lb.huber, delta=1e-4), "other", "CBN"),
    "pinball": (partial(lb.pinball, quantile=0.9), 0.9, "CBN"),
    "student_t": (lb.student_t, "other", "BN"),
    "poisson": (lb.poisson, "mean", "CN"),
    "zero_one": (lb.zero_one, "class", "BN"),
    "hinge": (lb.hinge, "class", "CB"),
    "binary_cross_entropy": (lb.binary_cross_entropy, "probability", "CBNP"),
    "log_loss": (lb.log_loss, "probability", "CBNP"),
    "brier": (lb.brier, "probability", "CBP"),
    "focal": (lb.focal, "other", "B"),
    "softmax_cross_entropy": (lb.softmax_cross_entropy, "probability", "CBNP"),
    "pairwise_logistic": (lb.pairwise_logistic, "probability", "CBNP"),
    "unequal costs": (of_residual(lambda r: np.maximum(2 * r, -5 * r)), 2 / 7, "CBN"),
    "expectile": (of_residual(lambda r: abs(0.8 - (r < 0)) * r**2), "other", "CN"),
    "log-cosh": (of_residual(lambda r: np.log(np.cosh(r))), "other", "CBN"),
    "tukey": (of_residual(tukey), "other", "B"),
    "capped square": (of_residual(lambda r: np.minimum(r**2, 9)), "other", "B"),
    "itakura-saito": (
        lambda y, prediction: y / prediction - np.log(y / prediction) - 1,
        "mean",
        "",
    ),
    "quartic bregman": (
        lambda y, prediction: y**4 - prediction**3 * (4 * y - 3 * prediction),
        "mean",
        "",
    ),
    "gamma": (lambda y, log_mean: y * np.exp(-log_mean) + log_mean, "mean", "CN"),
    "poisson without y!": (
        lambda y, log_rate: np.exp(log_rate) - y * log_rate,
        "mean",
        "C",
    ),
    "spherical": (
        of_true_probability(lambda q: -q / np.hypot(q, 1 - q)),
        "probability",
        "BP",
    ),
    "linear score": (of_true_probability(lambda q: 1 - q), "class", "CB"),
    "label smoothing": (smoothed, "other", "CB"),
    "class weights": (lb.weighted(lb.binary_cross_entropy, [1, 9]), "other", "CB"),
    "weighted hinge": (lb.weighted(lb.hinge, [1, 3]), "other", "CB"),
    "exponential": (of_margin(lambda m: np.exp(-m)), "class", "C"),
    "multiclass brier": (
        of_softmax(lambda true, q: (q**2).sum(axis=1) - 2 * true),
        "probability",
        "BP",
    ),
    "multiclass linear": (of_softmax(lambda true, q: 1 - true), "class", "B"),
    "four weighted classes": (
        lb.weighted(lb.softmax_cross_entropy, [1, 2, 3, 4]),
        "other",
        "CB",
    ),
    "crammer-singer": (crammer_singer, "other", "CB"),
    "naive cross-entropy": (naive_cross_entropy, "probability", "CBNP"),
    "laplace noise": (lb.from_noise(stats.laplace()), "median", "CBN"),
    "epsilon-insensitive": (
        of_residual(lambda r: np.maximum(abs(r) - 0.5, 0)),
        "other",
        "CBN",
    ),
    "percentage": (lambda y, prediction: abs(1 - prediction / y), "other", "C"),
    "squared log": (
        lambda y, prediction: np.log((1 + y) / (1 + prediction)) ** 2,
        "other",
        "",
    ),
    "absolute log": (lambda y, prediction: abs(np.log(y / prediction)), "median", "B"),
    "quartic": (of_residual(lambda r: r**4), "other", "CN"),
    "nearly squared": (of_residual(lambda r: abs(r) ** 1.98), "other", "CN"),
    "square root": (of_residual(lambda r: abs(r) ** 0.5), "other", "BN"),
    "linex": (of_residual(lambda r: np.exp(r / 100) - 1 - r / 100), "other", "CN"),
    "pseudo-huber": (
        of_residual(lambda r: np.sqrt(1 + (r / 1e3) ** 2) - 1),
        "other",
        "CBN",
    ),
    "tweedie": (
        lambda y, log_mean: y * np.exp(-log_mean / 2) + np.exp(log_mean / 2),
        "mean",
        "C",
    ),
    "guarded poisson": (
        lambda y, prediction: prediction - y * np.log(prediction + 1e-8),
        "mean",
        "C",
    ),
    "cosine": (of_residual(lambda r: 1 - np.cos(r)), "other", "BN"),
    "tolerance": (of_residual(lambda r: abs(r) > 1), "other", "B"),
    "signed error": (of_residual(lambda r: r), "other", "CB"),
    "sign slip": (of_residual(lambda r: -(r**2)), "other", ""),
    "squared hinge": (of_margin(lambda m: np.maximum(0, 1 - m) ** 2), "class", "C"),
    "naive softplus": (of_margin(lambda m: np.log(1 + np.exp(-m))), "class", "CBN"),
    "perceptron": (of_margin(lambda m: np.maximum(0, -m)), "other", "CB"),
    "unhinged": (of_margin(lambda m: 1 - m), "other", "CB"),
    "ramp": (of_margin(lambda m: np.clip(1 - m, 0, 1)), "class", "B"),
    "boosting": (lambda y, logit: np.exp((0.5 - y) * logit), "probability", "CP"),
    "accuracy": (lambda y, probability: (probability > 0.5) != y, "class", "BN"),
    "one-hot labels": (
        lambda y, class_logits: -(y * special.log_softmax(class_logits, axis=1)).sum(1),
        "probability",
        "CBNP",
    ),
    "truncated noise": (lb.from_noise(stats.truncnorm(-2, 2)), "other", "CN"),
    "off-centre noise": (lb.from_noise(stats.norm(3, 2)), "other", "CN"),
    "negative binomial": (
        lb.from_likelihood(
            lambda log_mean: stats.nbinom(3, 3 / (3 + np.exp(log_mean)))
        ),
        "mean",
        "CN",
    ),
    "huber on logs": (
        lambda y, prediction: lb.huber(np.log(y), np.log(prediction)),
        "other",
        "B",
    ),
    "pinball through exp": (
        lambda y, log_mean: lb.pinball(y, np.exp(log_mean), quantile=0.3),
        0.3,
        "B",
    ),
    "skewed t": (lb.from_noise(stats.jf_skew_t(2, 5)), "other", "BN"),
    "derived poisson": (
        lb.from_likelihood(lambda log_rate: stats.poisson(np.exp(log_rate))),
        "mean",
        "CN",
    ),
}


@cache
def explained(name):
    return lb.explain(KNOWN[name][0])


def verdicts(found):
    return found.predicts, found.convex, found.bounded_influence, found.proper


@pytest.mark.parametrize("name", KNOWN)
def test_the_verdicts_agree_with_theory(name):
    loss, predicts, holds = KNOWN[name]
    found = explained(name)
    level = {"median": 0.5}.get(predicts)
    if isinstance(predicts, float):
        predicts, level = "quantile", pytest.approx(predicts, abs=1e-6)
    forecasts = {"probability", "logit", "score_gap", "class_logits"}
    proper = "P" in holds if resolve(loss).output.name in forecasts else None
    assert verdicts(found) == (predicts, "C" in holds, "B" in holds, proper)
    assert found.quantile == level
    assert (found.noise is not None) == ("N" in holds)


def without_levels(growth):
    return re.sub(r" at [-+.e\d]+, with no pull left( on the logit)?", "", growth)


def rescaled(loss, factor, constant):
    inner = resolve(loss)

    def changed(y, *args, **kwargs):
        return factor * inner.unchecked(y, *args, *kwargs.values()) + constant

    changed.__signature__ = inspect.signature(loss)
    return changed


@pytest.mark.parametrize("name", KNOWN)
@pytest.mark.parametrize(("factor", "constant"), [(1e-7, 0), (1e7, 0), (3, -1e4)])
def test_a_factor_or_a_constant_changes_no_verdict(name, factor, constant):
    found, plain = (
        lb.explain(rescaled(KNOWN[name][0], factor, constant)),
        explained(name),
    )
    assert verdicts(found) == verdicts(plain)
    assert found.quantile == pytest.approx(plain.quantile, abs=1e-6)
    assert found.symmetry == plain.symmetry
    if name != "skewed t":  # SciPy's formula runs out of digits in the tails.
        assert without_levels(found.growth) == without_levels(plain.growth)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("squared", f"Gaussian noise with standard deviation {0.5**0.5:.3f}"),
        ("squared", "such as the squared bias"),
        ("pinball", "too low costs 9 times as much as too high"),
        ("huber", "Neither the mean nor any one quantile"),
        ("absolute", "Laplace noise with scale 1."),
        ("tukey", "the area under exp(-loss) is infinite"),
        ("student_t", "like the logarithm"),
        ("quartic", "to the power 4"),
        ("linex", "too low, the loss grows faster than any power"),
        ("percentage", "An extreme y can pull"),
        ("cosine", "The circular mean"),
        ("log_loss", "is the KL divergence from the truth"),
        ("brier", "is a divergence from the truth"),
        ("focal", "probability 0.1, no forecast does better than 0.306"),
        ("class weights", "treats the classes differently"),
        ("exponential", "multiply the score by 2 to get the true log-odds"),
        ("accuracy", "a false forecast can do as well"),
        ("unhinged", "no best output"),
        ("signed error", "no best output"),
        ("sign slip", "no best output"),
        ("tweedie", "When the log mean is far too low"),
        ("percentage", "The median weighted by 1/y"),
    ],
)
def test_the_answers_say_what_theory_says(name, words):
    assert words in " ".join(explained(name).answers.values())


@pytest.mark.parametrize(
    ("name", "best"),
    [
        ("class weights", lambda p: 9 * p / (9 * p + 1 - p)),
        ("label smoothing", lambda p: 0.9 * p + 0.05),
        ("exponential", lambda p: special.logit(p) / 2),
        ("squared hinge", lambda p: 2 * p - 1),
        ("four weighted classes", lambda p: 2 * p / (2 * p + 8 * (1 - p) / 3)),
    ],
)
def test_the_curve_of_best_forecasts_matches_its_closed_form(name, best):
    p, found = explained(name).forecasts
    np.testing.assert_allclose(found, best(p), atol=1e-5)


@pytest.mark.parametrize("name", KNOWN)
def test_every_panel_of_the_figure_shows_something(name):
    panels = explained(name).scene().panels
    # No constant keeps every point of the sample inside a wall.
    for panel in panels[:3] if name == "truncated noise" else panels:
        assert np.isfinite([*panel.marks[0].coordinates.values()]).all(0).sum() > 5


def test_an_overflow_is_told_from_a_true_wall():
    assert lb.explain(lb.from_noise(stats.hypsecant())).bounded_influence
    assert "becomes infinite" in lb.explain(lb.from_noise(stats.truncexpon(5))).growth


@pytest.mark.parametrize(
    ("loss", "predicts", "is_likelihood"),
    [
        (beta_without_constants, "other", False),
        (
            lb.from_likelihood(
                lambda probability: stats.beta(9 * probability, 9 - 9 * probability)
            ),
            "other",
            True,
        ),
        (lambda y, logit: abs(special.logit(y) - logit), "median", False),
    ],
)
def test_a_loss_for_shares_is_a_loss_on_numbers(loss, predicts, is_likelihood):
    found = lb.explain(loss)
    assert (found.predicts, found.proper, found.forecasts) == (predicts, None, None)
    assert (found.noise is not None) == is_likelihood
    assert "y between 0 and 1" in found.caveat


def test_the_best_share_solves_the_betas_likelihood_equation():
    y = 0.05 * stats.fisk(2).ppf((np.arange(101) + 0.5) / 101)
    target = special.logit(y).mean()
    best = optimize.brentq(
        lambda mu: special.digamma(30 * mu) - special.digamma(30 - 30 * mu) - target,
        0.01,
        0.9,
    )
    marks = lb.explain(beta_without_constants).scene().panels[2].marks
    (drawn,) = (mark.x for mark in marks if mark.label == "best")
    assert drawn == pytest.approx(best, rel=0.01)


@pytest.mark.parametrize(
    ("level", "words"),
    [
        (0.9999, "The 0.9999 quantile of y: the value that has 99.99%"),
        (0.5004, "The 0.5004 quantile of y: the value that has 50.04%"),
        (0.5004, "costs 1.0016 times as much"),
    ],
)
def test_rounding_does_not_turn_one_quantile_into_another(level, words):
    found = lb.explain(partial(lb.pinball, quantile=level))
    assert words in " ".join(found.answers.values())


def test_it_says_how_it_read_the_output():
    probit = lb.explain(lambda y, logit: -special.log_ndtr((2 * y - 1) * logit))
    assert "reading sigmoid(logit) as the forecast" in probit.caveat
