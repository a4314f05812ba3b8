"""Losses as people really write them: clipped, guarded, weighted, in float32."""

import numpy as np
import pytest
from scipy import special, stats

import lossbook as lb

single = np.float32


def cross_entropy(y, q):
    return -y * np.log(q) - (1 - y) * np.log(1 - q)


def naive_sigmoid(logit):
    return 1 / (1 + np.exp(-logit))


def log_true_class(y, logits):
    return special.log_softmax(logits, axis=1)[np.arange(len(y)), y]


def checked_gamma(y, prediction):
    assert (y > 0).all()
    assert (prediction > 0).all()
    return y / prediction - np.log(y / prediction) - 1


def pinball_in_float32(y, prediction):
    r = single(y) - single(prediction)
    return np.maximum(0.3 * r, -0.7 * r)


def zero_inflated_poisson(y, log_rate):
    chance = 0.3 * (y == 0) + 0.7 * stats.poisson.pmf(y, np.exp(log_rate))
    return -np.log(chance)


# name: loss, what it predicts, which hold of Convex, Bounded influence, a Noise model
# exists and Proper, and some words of the answers.
WRITTEN = {
    "cross-entropy in float32": (
        lambda y, logit: cross_entropy(single(y), naive_sigmoid(single(logit))),
        "probability CBNP",
        "overflows at an error of 16.6",
    ),
    "pinball in float32": (pinball_in_float32, "quantile CBN", "The 0.3 quantile"),
    "squared in float16": (
        lambda y, prediction: (np.float16(y) - np.float16(prediction)) ** 2,
        "mean CN",
        "The mean",
    ),
    "clipped log loss": (
        lambda y, probability: cross_entropy(y, probability.clip(1e-7, 1 - 1e-7)),
        "probability BNP",
        "levels off at 16.1, with no pull",
    ),
    "coarsely clipped log loss": (
        lambda y, probability: cross_entropy(y, probability.clip(0.05, 0.95)),
        "other BN",
        "not proper",
    ),
    "wrong sign": (
        lambda y, prediction: (y - prediction) ** 2 + 5 * (y * prediction < 0),
        "other",
        "changes with the model's output",
    ),
    "small jump": (
        lambda y, prediction: (y - prediction) ** 2 + (abs(y - prediction) > 10) / 2,
        "other N",
        "not convex",
    ),
    "weighted above 100": (
        lambda y, prediction: np.where(y > 100, 5, 1) * (y - prediction) ** 2,
        "other C",
        "no noise model",
    ),
    "exact match": (
        lambda y, prediction: 1.0 * (y != prediction),
        "other B",
        "off at 1",
    ),
    "rounded": (
        lambda y, prediction: (prediction.round() - y) ** 2,
        "other N",
        "Neither",
    ),
    "clipped prediction": (
        lambda y, prediction: (y - prediction.clip(-1e3, 1e3)) ** 2,
        "other N",
        "levels off",
    ),
    "dpo": (
        lambda y, score_gap: np.logaddexp(0, -0.1 * (2 * y - 1) * score_gap),
        "other CBN",
        "multiply the score gap by 0.1 ",
    ),
    "dpo, winner first": (
        lambda y, score_gap: np.logaddexp(0, -0.1 * score_gap),
        "other CBN",
        "multiply the score gap by 0.1 ",
    ),
    "temperature": (
        lambda y, class_logits: -log_true_class(y, class_logits / 0.07),
        "other CBN",
        "multiply the class logits by 14.3 ",
    ),
    "only the last of ten is weighted": (
        lambda y, class_logits: -np.r_[[1] * 9, 3][y] * log_true_class(y, class_logits),
        "other CB",
        "treats the classes differently",
    ),
    "signed hinge": (
        lambda y, score: np.maximum(0, 1 - y * score),
        "class CB",
        "-1 and +1",
    ),
    "log-cosh": (
        lambda y, prediction: np.log(np.cosh(y - prediction)),
        "other CBN",
        "overflows at an error of 710",
    ),
    "log-cosh with an epsilon": (
        lambda y, prediction: np.log(np.cosh(prediction - y + 1e-12)),
        "other CBN",
        "by the same amount costs the same",
    ),
    "logistic on a score": (
        lambda y, score: np.logaddexp(0, (1 - 2 * y) * score),
        "class CBN",
        "the best score is the true log-odds",
    ),
    "guarded percentage": (
        lambda y, prediction: abs(y - prediction) / np.maximum(abs(y), 1e-7),
        "other C",
        "median weighted by 1/y",
    ),
    "squared log": (
        lambda y, prediction: np.log(y / prediction) ** 2,
        "other",
        "mean of log y",
    ),
    "squared log1p": (
        lambda y, prediction: (np.log1p(y) - np.log1p(prediction.clip(0))) ** 2,
        "other",
        "mean of log(1 + y)",
    ),
    "expectile": (
        lambda y, prediction: abs(0.8 - (y < prediction)) * (y - prediction) ** 2,
        "other CN",
        "The 0.8 expectile",
    ),
    "ratio": (
        lambda y, prediction: np.maximum(y / prediction, prediction / y),
        "other C",
        "Neither",
    ),
    "penalty below zero": (
        lambda y, prediction: (y - prediction) ** 2 + 9 * prediction.clip(max=0) ** 2,
        "other C",
        "Neither",
    ),
    "censored": (
        lambda y, prediction: (
            np.where(y >= 500, (500 - prediction).clip(0), y - prediction) ** 2
        ),
        "other C",
        "too low can cost more than",
    ),
    "waiting time": (
        lambda y, log_rate: y * np.exp(log_rate) - log_rate,
        "other CN",
        "negative log-likelihood",
    ),
    "bregman of exp": (
        lambda y, prediction: np.exp(y) - np.exp(prediction) * (1 + y - prediction),
        "mean",
        "The mean",
    ),
    "bregman of softplus": (
        lambda y, prediction: (
            special.expit(prediction) * (prediction - y) - np.logaddexp(0, prediction)
        ),
        "mean",
        "The mean",
    ),
    "poisson with an exposure": (
        lambda y, log_rate: np.exp(log_rate) / 4 - y * log_rate,
        "other C",
        "which side costs more depends on the error",
    ),
    "rectified prediction": (
        lambda y, prediction: (y - prediction.clip(0)) ** 2,
        "mean",
        "not convex",
    ),
    "ripples that grow": (
        lambda y, prediction: abs(y - prediction) * (2 + np.cos(7 * (y - prediction))),
        "other N",
        "no clear rate",
    ),
    "doubling tariff": (
        lambda y, prediction: 4 ** np.ceil(np.log2(1 + abs(y - prediction))),
        "other N",
        "no clear rate",
    ),
    "z-loss": (
        lambda y, class_logits: (
            1e-4 * special.logsumexp(class_logits, axis=1) ** 2
            - log_true_class(y, class_logits)
        ),
        "probability P",
        "without limit",
    ),
    "level that depends on the rival": (
        lambda y, class_logits: (
            (special.softmax(class_logits, axis=1) - np.eye(3)[y]) ** 2
        ).sum(axis=1),
        "probability BP",
        "the loss levels off. ",
    ),
    "weights that cancel for class 1": (
        lambda y, class_logits: -np.r_[1, 2, 3][y] * log_true_class(y, class_logits),
        "other CB",
        "Not the true probability. It is not proper",
    ),
    "slightly weighted hinge": (
        lambda y, score: (1 + y / 20) * np.maximum(0, 1 - (2 * y - 1) * score),
        "other CB",
        "When class 1 has probability 0.499, a score",
    ),
    "regularised signed hinge": (
        lambda y, score: np.maximum(0, 1 - y * score) + 0.01 * score**2,
        "class C",
        "-1 and +1",
    ),
    "slight ridge": (
        lambda y, prediction: (y - prediction) ** 2 + 1e-4 * prediction**2,
        "other C",
        "Neither",
    ),
    "masked": (
        lambda y, prediction: np.where(y == -999, 0, (y - prediction) ** 2),
        "mean CN",
        "It ignores rows where y is -999.",
    ),
    "absolute log": (
        lambda y, prediction: abs(np.log(y) - np.log(prediction)),
        "median B",
        "the area under exp(-loss) is infinite",
    ),
    "guarded poisson": (
        lambda y, prediction: prediction - y * np.log(prediction + 1e-7),
        "mean C",
        "convex in the prediction, while that is positive",
    ),
    "gamma likelihood": (
        lambda y, log_mean: -stats.gamma.logpdf(y, 5, scale=np.exp(log_mean) / 5),
        "mean CN",
        "proportional to exp(-loss). The loss is",
    ),
    "ramp in float32": (
        lambda y, score: np.clip(1 - single((2 * y - 1) * score), 0, 1),
        "class B",
        "levels off at 1",
    ),
    "focal in float32": (
        lambda y, probability: (
            (single(y) - single(probability)) ** 2
            * cross_entropy(single(y), single(probability))
        ),
        "other CB",
        "the loss grows like log(1/q).",
    ),
    "geometric in float32": (
        lambda y, log_mean: (
            single(y + 1) * np.logaddexp(0, single(log_mean))
            - single(y) * single(log_mean)
        ),
        "mean CN",
        "The mean",
    ),
    "slightly smoothed brier": (
        lambda y, probability: (0.999 * y + 0.0005 - probability) ** 2,
        "other CB",
        "not proper",
    ),
    "signed zero-one": (
        lambda y, score: 1.0 * (np.sign(score) != y),
        "class BN",
        "-1 and +1",
    ),
    "small overlap": (
        lambda y, prediction: (
            (1 - np.minimum(y, prediction) / np.maximum(y, prediction)) / 300
        ),
        "other B",
        "is infinite",
    ),
    "turned cosine": (
        lambda y, prediction: 1 - np.cos(y - prediction - 1),
        "other BN",
        "repeats every 6.28",
    ),
    "checked gamma": (checked_gamma, "mean", "The mean"),
    "zero-inflated": (zero_inflated_poisson, "other N", "negative log-likelihood"),
}


@pytest.mark.parametrize("name", WRITTEN)
def test_the_verdicts_agree_with_theory(name):
    loss, expected, words = WRITTEN[name]
    found = lb.explain(loss)
    held = found.convex, found.bounded_influence, found.noise, found.proper
    letters = "".join(letter for letter, it in zip("CBNP", held, strict=True) if it)
    assert f"{found.predicts} {letters}".strip() == expected
    assert words in " ".join(found.answers.values())


@pytest.mark.parametrize("share", [0.001, 0.01, 0.05])
@pytest.mark.parametrize(
    "forgiving",
    [
        lambda y, r, share: np.maximum(abs(r) - share * abs(y), 0),
        lambda y, r, share: np.maximum(9 * (r - share * abs(y)), np.maximum(-r, 0)),
        lambda y, r, share: r**2 * (abs(r) > share * abs(y)),
    ],
)
def test_forgiving_a_share_of_y_moves_the_best_prediction(forgiving, share):
    found = lb.explain(lambda y, prediction: forgiving(y, y - prediction, share))
    assert found.predicts == "other"


def test_a_symmetric_loss_teaches_no_tilted_quantile():
    found = lb.explain(lambda y, prediction: np.hypot(y - prediction, y / 1000))
    assert found.quantile in (None, 0.5)


@pytest.mark.parametrize(
    "loss",
    [
        lambda y, probability: (y - probability) ** 2 / 1000,
        lambda y, class_logits: -log_true_class(y, class_logits) / 60_000,
        lambda y, score_gap: (y - 1 / (1 + 10 ** (-score_gap / 400))) ** 2,
        lambda y, score_gap: np.maximum(0, 1 - 0.005 * (2 * y - 1) * score_gap),
    ],
)
def test_being_small_does_not_make_a_loss_a_likelihood(loss):
    found = lb.explain(loss)
    assert found.noise is None
    assert "KL" not in " ".join(found.answers.values())


@pytest.mark.parametrize("beta", [1e-4, 0.01, 1])
def test_a_slow_link_is_still_a_likelihood(beta):
    def preference(y, score_gap):
        return cross_entropy(y, naive_sigmoid(beta * score_gap))

    assert lb.implied_noise(preference)(1, 2 / beta) == pytest.approx(special.expit(2))


@pytest.mark.parametrize(
    "loss",
    [
        lambda y, logit: np.logaddexp(0, (1 - 2 * y) * logit.clip(-500, 500)),
        lambda y, score: (1 - y * score).clip(0, 1000),
    ],
)
def test_a_loss_that_levels_off_far_away_is_not_convex(loss):
    assert not lb.explain(loss).convex


@pytest.mark.parametrize(
    ("loss", "signed"),
    [
        (lambda y, score: np.maximum(0, np.where(y > 0, 2, 1) - y * score), True),
        (lambda y, score: np.maximum(0, 1 - y * (score - 0.5)), True),
        (lambda y, logit: y * np.logaddexp(0, -logit), False),
        (lambda y, logit: (y == 1) * np.logaddexp(0, -logit), False),
    ],
)
def test_signed_labels_are_found_without_symmetry(loss, signed):
    words = " ".join(lb.explain(loss).answers.values())
    assert ("labels of -1 and +1" in words) == signed


def balanced(y, probability):
    weights = np.where(y == 1, 1 / y.mean(), 1 / (1 - y.mean()))
    return weights * cross_entropy(y, probability)


def dice(y, probability):
    return 0 * y - 2 * (y * probability).sum() / (y.sum() + probability.sum())


@pytest.mark.parametrize("examine", [lb.explain, lb.implied_noise])
@pytest.mark.parametrize(
    "loss",
    [
        balanced,
        dice,
        lambda y, prediction: abs(y - prediction) / abs(y).mean(),
        lambda y, prediction: (y - prediction) ** 2 / y.var(),
        lambda y, prediction: (y - prediction) ** 2 / len(y),
        lambda y, prediction: abs(y - prediction).clip(
            0, np.median(abs(y - prediction))
        ),
    ],
)
def test_a_loss_that_depends_on_the_batch_gets_no_verdict(examine, loss):
    with pytest.raises(ValueError, match="depends on the other rows"):
        examine(loss)


def test_a_shift_by_the_whole_batch_is_no_dependence():
    def shifted(y, class_logits):
        powers = np.exp(class_logits - class_logits.max())
        return np.log(powers.sum(axis=1) / powers[np.arange(len(y)), y])

    assert lb.explain(shifted).proper


@pytest.mark.parametrize("cap", [500, 1000, 5000])
def test_a_cap_is_not_taken_for_a_mask(cap):
    found = lb.explain(lambda y, prediction: np.minimum(abs(y - prediction), cap))
    assert "ignores" not in found.answers["What does it punish?"]


def test_gains_on_both_sides_are_given_no_ratio_of_costs():
    def wrong_signs(y, prediction):
        return np.minimum(0.8 * (y - prediction), 0.2 * (prediction - y))

    assert lb.explain(wrong_signs).symmetry.startswith("Predicting too low can cost")


def test_a_loss_with_a_best_output_for_only_some_truths_is_not_denied_one():
    def corrected_for_flips(y, logit):
        margin = (2 * y - 1) * logit
        return 0.9 * np.logaddexp(0, -margin) - 0.1 * np.logaddexp(0, margin)

    found = lb.explain(corrected_for_flips)
    assert "For some or all distributions" in " ".join(found.answers.values())
    assert np.interp(0.7, *found.forecasts) == pytest.approx(0.75, abs=1e-4)
