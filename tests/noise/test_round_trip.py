"""From a distribution to its loss and back, with SciPy and statsmodels as oracles."""

from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special, stats

import lossbook as lb

NOISES = {
    "gaussian": stats.norm,
    "laplace": stats.laplace,
    "logistic": stats.logistic,
    "cauchy": stats.cauchy,
    "very heavy": partial(stats.t, 0.5),
    "barely normalisable": partial(stats.t, 0.1),
    "skew normal": partial(stats.skewnorm, 4),
    "gumbel": stats.gumbel_r,
    "asymmetric laplace": partial(stats.laplace_asymmetric, 3),
    "uniform": stats.uniform,
    "exponential": stats.expon,
    "gamma": partial(stats.gamma, 3),
    "infinite peak": partial(stats.gamma, 0.5),
    "lognormal": partial(stats.lognorm, 1),
    "pareto": partial(stats.pareto, 2),
}


@pytest.mark.parametrize("name", NOISES)
@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
@pytest.mark.parametrize("shift", [0, -2.5])
def test_the_round_trip_recovers_the_density(name, scale, shift):
    noise = NOISES[name](loc=shift * scale, scale=scale)
    r = noise.ppf([0.001, 0.1, 0.4, 0.8, 0.999])
    density = lb.implied_noise(lb.from_noise(noise))
    np.testing.assert_allclose(density(r), noise.pdf(r), rtol=2e-5)


@pytest.mark.parametrize(
    ("loss", "noise"),
    [
        (lb.squared, stats.norm(scale=0.5**0.5)),
        (partial(lb.student_t, df=3, scale=2), stats.t(3, scale=2)),
        (partial(lb.pinball, quantile=0.2), stats.laplace_asymmetric(0.5, scale=2.5)),
        (lambda y, prediction: 1e14 * (y - prediction) ** 2, stats.norm(0, 2e14**-0.5)),
        (lambda y, prediction: abs(y - prediction) + 1e6, stats.laplace()),
        (lambda y, prediction: np.log(np.cosh(y - prediction)), stats.hypsecant()),
        (lambda y, prediction: 2 - 2 * np.cos(y - prediction), stats.vonmises(2)),
    ],
)
def test_a_loss_without_its_constant_is_normalised(loss, noise):
    r = noise.ppf([0.01, 0.3, 0.9])
    np.testing.assert_allclose(lb.implied_noise(loss)(r), noise.pdf(r), rtol=2e-5)


@pytest.mark.parametrize("apart", [5, 100, 2000])
def test_a_second_peak_is_found(apart):
    def density(r):
        return (stats.norm.pdf(r) + stats.norm.pdf(r, apart)) / 2

    found = lb.implied_noise(lambda y, prediction: -np.log(density(y - prediction)))
    r = np.array([-1, 0, apart, apart + 2])
    np.testing.assert_allclose(found(r), density(r), rtol=2e-5)


def test_amounts_with_a_lump_at_zero_have_their_distribution():
    def hurdle(y, log_mean):
        amount = np.log(1 / 0.7) + y * np.exp(-log_mean) + log_mean
        return np.where(y == 0, -np.log(0.3), amount)

    found = lb.implied_noise(hurdle)([0, 2], np.log(3))
    np.testing.assert_allclose(found, [0.3, 0.7 * stats.expon.pdf(2, 0, 3)], rtol=2e-5)


def test_counts_amounts_and_labels_have_their_distributions():
    y = np.array([0, 1, 2.5, 4])
    counts = lb.implied_noise(lb.poisson)
    np.testing.assert_allclose(counts(y, np.log(3)), stats.poisson.pmf(y, 3))
    amounts = lb.implied_noise(lambda y, log_mean: y / np.exp(log_mean) + log_mean)
    np.testing.assert_allclose(amounts([-1, 2], 0), stats.expon.pdf([-1, 2]), rtol=1e-5)
    np.testing.assert_allclose(lb.implied_noise(lb.log_loss)([0, 1], 0.2), [0.8, 0.2])


@pytest.mark.parametrize(
    ("loss", "reason"),
    [
        (lambda y, prediction: np.minimum((y - prediction) ** 2, 9), "infinite"),
        (lambda y, prediction: np.minimum((y - prediction) ** 2, 900), "infinite"),
        (lambda y, prediction: np.log1p(abs(y - prediction)), "infinite"),
        (lambda y, prediction: y - prediction, "infinite"),
        (lambda y, prediction: np.log(np.cosh(y - prediction)) / 1e4, "overflows"),
        (lambda y, prediction: (y / prediction - 1) ** 2, "changes with"),
        (lambda y, log_rate: np.exp(log_rate) - y * log_rate, "no noise model"),
        (lb.hinge, "changes with"),
        (lb.focal, "changes with"),
    ],
)
def test_a_loss_that_is_no_likelihood_is_refused_with_the_reason(loss, reason):
    with pytest.raises(ValueError, match=reason):
        lb.implied_noise(loss)


@pytest.mark.parametrize(
    ("model", "built_in", "output"),
    [
        (lambda log_rate: stats.poisson(np.exp(log_rate)), lb.poisson, "log_rate"),
        (
            lambda logit: stats.bernoulli(special.expit(logit)),
            lb.binary_cross_entropy,
            "logit",
        ),
        (
            lambda probability: stats.Binomial(n=1, p=probability),
            lb.log_loss,
            "probability",
        ),
        (
            lambda prediction: stats.Normal(mu=prediction),
            lb.from_noise(stats.Normal()),
            "prediction",
        ),
    ],
)
def test_a_likelihood_gives_the_textbook_loss(model, built_in, output):
    y, at = [0, 1, 1], {output: [0.2, 0.5, 0.9]}
    np.testing.assert_allclose(lb.from_likelihood(model)(y, **at), built_in(y, **at))


def test_a_multinomial_gives_softmax_cross_entropy():
    derived = lb.from_likelihood(
        lambda class_logits: stats.multinomial(1, lb.softmax(class_logits))
    )
    logits = np.random.default_rng(0).normal(size=(4, 3))
    expected = -special.log_softmax(logits, axis=1)[range(4), [0, 2, 1, 1]]
    np.testing.assert_allclose(derived([0, 2, 1, 1], class_logits=logits), expected)


@pytest.mark.parametrize("family", [stats.logistic, stats.gumbel_r, stats.cauchy])
@pytest.mark.parametrize("scale", [1e-3, 1e3])
def test_a_derived_loss_finds_scipys_maximum_likelihood(family, scale):
    y = family(2, 1).rvs(300, random_state=0)
    found = lb.best_constant(lb.from_noise(family(scale=scale)), scale * y)
    assert found / scale == pytest.approx(family.fit(y, fscale=1)[0], abs=1e-3)


@pytest.mark.parametrize(
    ("model", "family"),
    [
        (lambda log_rate: stats.poisson(np.exp(log_rate)), sm.families.Poisson()),
        (
            lambda log_mean: stats.gamma(3, scale=np.exp(log_mean) / 3),
            sm.families.Gamma(sm.families.links.Log()),
        ),
        (lambda prediction: stats.norm(prediction, 5), sm.families.Gaussian()),
    ],
)
def test_a_derived_loss_fits_as_statsmodels_does(model, family):
    X = np.random.default_rng(0).normal(size=(300, 2))
    y = model(1 + X @ [0.5, -0.3]).rvs(random_state=1)
    found = lb.fit(lb.from_likelihood(model), X, y)
    expected = sm.GLM(y, sm.add_constant(X), family).fit().params
    np.testing.assert_allclose([found.intercept, *found.coef], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("derive", "given", "cause"),
    [
        (lb.from_noise, stats.poisson(3), "use from_likelihood"),
        (lb.from_noise, stats.Binomial(n=3, p=0.5), "use from_likelihood"),
        (lb.from_noise, stats.t, "parameters set"),
        (lb.from_noise, stats.norm(scale=-1), "positive scale"),
        (lb.from_noise, stats.norm(scale=[1, 2]), "one number for each"),
        (lb.from_likelihood, stats.poisson, "takes a function"),
        (lb.from_likelihood, lambda mu: stats.poisson(mu), "Name its parameter"),
        (lb.from_likelihood, lambda prediction: prediction, "This one returns"),
    ],
)
def test_a_wrong_argument_is_named(derive, given, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        derive(given)([1], [1])


@pytest.mark.parametrize(
    "loss",
    [
        lb.from_noise(stats.laplace(scale=0.5)),
        lb.from_likelihood(lambda prediction: stats.laplace(prediction, 0.5)),
    ],
)
def test_laplace_noise_fits_however_many_scales_out_the_data_lie(loss):
    engel = lb.load("engel")
    found = lb.fit(loss, engel["income"], engel["food"])
    median = sm.QuantReg(engel["food"], sm.add_constant(engel["income"])).fit(0.5)
    np.testing.assert_allclose([found.intercept, *found.coef], median.params, rtol=1e-4)
    assert loss(1e6, 0) == pytest.approx(2e6)


@pytest.mark.parametrize("concentration", [0.3, 1, 30, 1e6])
def test_a_share_predicted_through_a_logit_has_its_density(concentration):
    def model(logit):
        return stats.beta(*(concentration * special.expit([logit, -logit])))

    y = model(0.8).ppf([0.01, 0.3, 0.8])
    density = lb.implied_noise(lb.from_likelihood(model))
    np.testing.assert_allclose(density(y, 0.8), model(0.8).pdf(y), rtol=1e-4)


def test_a_tail_that_diverges_too_slowly_to_see_gets_no_density():
    def barely_infinite(y, prediction):
        size = np.e + abs(y - prediction)
        return np.log(size * np.log(size))

    with pytest.raises(ValueError, match="too slowly"):
        lb.implied_noise(barely_infinite)
