"""Each family's likelihood and fit, against SciPy and statsmodels."""

import pickle
from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, stats

import lossbook as lb
from lossbook.comparison.families import FAMILIES
from lossbook.comparison.sample import Sample
from lossbook.comparison.scoring import Score

# The settings of each family, and its distribution when the centre is 1.2.
LAWS = {
    "gaussian": ({"scale": 2}, stats.norm(1.2, 2)),
    "laplace": ({"scale": 2}, stats.laplace(1.2, 2)),
    "student_t": ({"df": 3, "scale": 2}, stats.t(3, 1.2, 2)),
    "lognormal": ({"scale": 0.5}, stats.lognorm(0.5, scale=np.exp(1.2))),
    "gamma": ({"scale": 0.5}, stats.gamma(4, scale=np.exp(1.2) / 4)),
    "poisson": ({}, stats.poisson(np.exp(1.2))),
    "negative_binomial": ({"size": 3}, stats.nbinom(3, 3 / (3 + np.exp(1.2)))),
}
SETTINGS = {name: settings for name, (settings, _) in LAWS.items()}
SETTINGS["tweedie"] = {"spread": 2, "power": 1.3}


def nll(name, y, centre, step=0, **settings):
    y = np.asarray(y, dtype=float)
    with np.errstate(all="ignore"):
        return FAMILIES[name].nll(y, y * 0 + centre, step, **settings)


def likeliest_settings(name, y, centre):
    with np.errstate(all="ignore"):
        sample = Sample(None, y, folds=5, seed=0)
        return Score(name, sample, sample.X)._fit_noise(y * 0.0 + centre, slice(None))


@pytest.mark.parametrize("name", LAWS)
def test_whole_numbers_are_charged_for_a_probability(name):
    settings, law = LAWS[name]
    y = np.arange(1, 60)
    expected = -np.log(law.sf(y - 0.5) - law.sf(y + 0.5))
    assert_allclose(nll(name, y, 1.2, step=1, **settings), expected, rtol=1e-9)


@pytest.mark.parametrize("name", list(LAWS)[:5])
def test_densities_keep_every_constant(name):
    settings, law = LAWS[name]
    y = np.geomspace(0.01, 50, 30)
    assert_allclose(nll(name, y, 1.2, **settings), -law.logpdf(y), rtol=1e-12)


@pytest.mark.parametrize("power", [1.1, 1.5, 1.9])
def test_the_tweedie_is_a_poisson_number_of_gamma_amounts(power):
    y, mean, dispersion = np.array([0, 0.01, 0.5, 3, 20]), 3.0, 1.5
    spread = dispersion ** (1 / (2 - power))
    ours = nll("tweedie", y, np.log(mean), spread=spread, power=power)
    theirs = sm.families.Tweedie(var_power=power)
    assert_allclose(ours, -theirs.loglike_obs(y, y * 0 + mean, scale=dispersion))
    rate = mean ** (2 - power) / dispersion / (2 - power)
    shape, claims = (2 - power) / (power - 1), np.arange(1, 200)[:, None]
    amounts = stats.gamma.pdf(y[1:], claims * shape, scale=mean / rate / shape)
    density = (stats.poisson.pmf(claims, rate) * amounts).sum(axis=0)
    assert_allclose(ours, [rate, *-np.log(density)])


def test_a_rounded_tweedie_claims_no_more_than_all_the_probability():
    costs = nll("tweedie", np.arange(100), 0.5, step=1, spread=1, power=1.1)
    assert 0.95 < np.exp(-costs).sum() < 1.001


def test_far_tails_and_huge_numbers_keep_their_digits():
    assert_allclose(nll("laplace", [2000], 0, step=1, scale=1), 2000 + np.log(2))
    sliver = nll("gaussian", [3e15], 2e15, step=1, scale=1e15)
    assert_allclose(sliver, -stats.norm.logpdf(3e15, 2e15, 1e15))


def test_the_settings_reach_scipys_and_statsmodels_maximum_likelihood():
    rng = np.random.default_rng(1)
    y = rng.lognormal(2, 0.6, 301)
    df, centre, scale = stats.t.fit(y)
    found = likeliest_settings("student_t", y, centre)
    assert found == pytest.approx({"df": df, "scale": scale}, rel=1e-3)
    found = likeliest_settings("gamma", y, np.log(y.mean()))
    assert found["scale"] ** -2 == pytest.approx(stats.gamma.fit(y, floc=0)[0], 1e-3)
    y = rng.negative_binomial(4, 0.3, 400)
    centre, alpha = sm.NegativeBinomial(y, np.ones(400)).fit(disp=0).params
    found = likeliest_settings("negative_binomial", y, centre)
    assert found["size"] == pytest.approx(1 / alpha, rel=1e-3)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_the_tweedies_power_reaches_statsmodels_maximum_in_any_units(unit):
    rng = np.random.default_rng(2)
    y = rng.gamma(0.6 * rng.poisson(0.4, 500), 5)

    def risk(point):
        family = sm.families.Tweedie(var_power=point[0])
        return -family.loglike(y, y * 0 + y.mean(), scale=point[1])

    power = optimize.minimize(risk, [1.6, 8], method="Nelder-Mead").x[0]
    found = likeliest_settings("tweedie", y * unit, np.log(y.mean() * unit))
    assert found["power"] == pytest.approx(power, abs=1e-3)


def test_the_table_scores_only_rows_that_neither_centre_nor_scale_has_seen():
    rng = np.random.default_rng(2)
    x = rng.normal(size=40)
    y = x + rng.normal(size=40)
    with np.errstate(all="ignore"):
        sample = Sample(x, y, folds=5, seed=0)

    def misses(rows):
        return y - np.polyval(np.polyfit(x[rows], y[rows], 1), x)

    costs = []
    for held in sample.folds:
        r = misses(~held)
        scale = np.mean(r[~held] ** 2) ** 0.5 * 32 / (32 - 2)
        costs += [*-stats.norm.logpdf(r[held], 0, scale)]
    table = lb.compare(x, y, families="gaussian").table
    assert table.nll["gaussian"] == pytest.approx(np.mean(costs), rel=1e-5)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_familys_text_is_its_loss_and_its_loss_is_its_nll(name):
    settings = SETTINGS[name]
    loss, text = FAMILIES[name].training_loss(settings)
    pasted = eval(text, {"lb": lb, "np": np, "partial": partial})
    y, centre = np.full(6, 3.0), np.linspace(-1, 2.5, 6)
    ours = lb.contract.resolve(pickle.loads(pickle.dumps(loss)))
    assert_allclose(ours(y, centre), lb.contract.resolve(pasted)(y, centre))
    assert ours.output == lb.contract.resolve(pasted).output
    # The lognormal is scored at its median, and trained for its mean.
    shift = settings["scale"] ** 2 / 2 if name == "lognormal" else 0
    ratio = np.diff(nll(name, y, centre, **settings)) / np.diff(ours(y, centre + shift))
    assert_allclose(ratio, abs(ratio[0]))
