"""What `compare` concludes from simulated, real, awkward and bad data."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import lossbook as lb
from lossbook.comparison import scoring

DRAWS = {
    "gaussian": lambda rng, z: 20 + 3 * z + rng.normal(size=len(z)),
    "laplace": lambda rng, z: 20 + 3 * z + rng.laplace(size=len(z)),
    "student_t": lambda rng, z: 20 + 3 * z + rng.standard_t(3, len(z)),
    "lognormal": lambda rng, z: rng.lognormal(z, 0.5),
    "gamma": lambda rng, z: rng.gamma(3, np.exp(z) / 3),
    "tweedie": lambda rng, z: rng.gamma(rng.poisson(np.exp(z / 2 - 1)), np.exp(z / 2)),
    "poisson": lambda rng, z: rng.poisson(np.exp(z)),
    "negative_binomial": lambda rng, z: rng.negative_binomial(3, 3 / (3 + np.exp(z))),
}


def simulate(family, n=200):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n, 5)), columns=list("abcde"))
    z = 1.5 + X.to_numpy() @ [0.3, -0.2, 0.1, 0, 0.15]
    return X, pd.Series(DRAWS[family](rng, z), name="target")


def notes(result):
    return " ".join(result.notes)


@pytest.mark.parametrize("family", DRAWS)
def test_it_finds_the_family_that_made_the_data(family):
    result = lb.compare(*simulate(family, 1000))
    assert family in result.tied
    assert result.best == family or (family, result.best) == ("student_t", "laplace")
    assert sorted([*result.table.index, *result.left_out]) == sorted(DRAWS)
    assert result.verdict.startswith(("Of the families", "Too close"))


def test_newcomb_has_heavy_tails_and_an_outlier():
    y = lb.load("newcomb")["deviation_ns"]
    result = lb.compare(None, y)
    assert set(result.tied) == {"student_t", "laplace"}
    assert f"Most of gaussian's gap is in row {y.idxmin()} (y = -44)." in notes(result)
    assert "Left out lognormal and gamma: y is 0 or less in 2 of 66 rows" in notes(
        result
    )


def test_on_engel_the_lognormal_loses_for_its_link():
    engel = lb.load("engel")
    plain = lb.compare(engel["income"], engel["food"])
    assert plain.table.index[-1] == "lognormal"
    assert "mean is at fault" in plain.verdict
    assert "the log of 'income'" in plain.verdict
    logged = lb.compare(np.log(engel["income"]), engel["food"])
    assert set(logged.table.index[:2]) == {"gamma", "lognormal"}
    assert logged.best in ("gamma", "lognormal")
    assert "at fault" not in logged.verdict


def test_stack_loss_is_undecided():
    plant = lb.load("stackloss")
    result = lb.compare(plant.iloc[:, :3], plant["stack_loss"], counts=False)
    assert len(result.tied) == 5
    assert result.verdict.startswith("Too close to call")
    assert result.left_out["poisson"] == "y is not taken for a count"


def test_horse_kicks_are_poisson_if_they_are_counts():
    deaths = lb.load("horse_kicks")["deaths"]
    unsure, sure = lb.compare(None, deaths), lb.compare(None, deaths, counts=True)
    assert unsure.best == sure.best == "poisson"
    assert set(sure.tied) == {"poisson", "negative_binomial"}
    assert "if y is a count" in unsure.verdict
    assert "if y is a count" not in sure.verdict


def test_a_tie_on_heights_goes_to_the_gaussian():
    galton = lb.load("galton")
    result = lb.compare(galton["midparent"], galton["height"])
    assert "gamma" in result.tied
    assert result.best == "gaussian"


@pytest.mark.parametrize("unit", [1e-9, 1e9, 1e16])
@pytest.mark.parametrize("rounded", [False, True])
def test_units_add_a_constant_and_change_nothing_else(unit, rounded):
    X, y = simulate("student_t", 100)
    y = y.round() if rounded else y
    plain, scaled = (lb.compare(X, y * u, counts=False) for u in (1, unit))
    assert scaled.verdict == plain.verdict
    assert_allclose(scaled.table.nll - np.log(unit), plain.table.nll, atol=1e-3)


def test_coarse_rounding_does_not_pass_for_a_sharp_peak():
    y = 5 + np.random.default_rng(0).normal(0, 0.06, 300).round(1)
    assert lb.compare(None, y).best == "gaussian"


@pytest.mark.parametrize("seed", range(3))
def test_one_filled_in_value_does_not_hide_the_rounding(seed):
    y = np.random.default_rng(seed).normal(3, 0.8, 1000).round()
    y[0] = y.mean()
    assert lb.compare(None, y, families=["gaussian", "laplace"]).best == "gaussian"


def test_amounts_with_many_zeros_are_tweedie_and_keep_their_total():
    fair = sm.datasets.fair.load_pandas()
    result = lb.compare(fair.exog, fair.endog)
    assert result.best == "tweedie"
    assert "spike at 0" in result.left_out["laplace"]
    power = result.loss.keywords["power"]
    family = sm.families.Tweedie(var_power=power)
    theirs = sm.GLM(fair.endog, sm.add_constant(fair.exog), family).fit().fittedvalues
    ours = lb.fit(result.loss, fair.exog, fair.endog).predict(fair.exog)
    assert_allclose(ours, theirs, rtol=1e-4)
    assert ours.sum() == pytest.approx(fair.endog.sum(), rel=0.01)


@pytest.mark.parametrize(
    ("spoil", "value"),
    [
        (lambda y: y.clip(upper=25), 25),
        (lambda y: np.resize([0] * 16 + [-5, 20, 20, 100], 200), 0),
        (lambda y: y.where(y.index >= 30, 0), 0),
        (lambda y: (y - 24).where(y.index >= 100, 0), 0),
        (lambda y: (10 * y).round().where(y.index >= 100, 245), 245),
    ],
)
def test_a_spike_that_no_family_models_gets_no_winner(spoil, value):
    X, y = simulate("gaussian")
    result = lb.compare(X, spoil(y))
    assert (result.best, result.tied) == (None, ())
    assert f"of 200 rows have y = {value}," in result.verdict
    assert "No winner" in result._repr_html_()
    with pytest.raises(ValueError, match="No winner"):
        result.loss  # noqa: B018


@pytest.mark.parametrize("prices", [[9.99, 29.99, 99], [10, 30, 100], [4.5, 12]])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_few_prices_among_zeros_keep_their_total_or_get_no_winner(prices, sign):
    rng = np.random.default_rng(0)
    y = sign * (rng.random(2000) < 0.04) * rng.choice(prices, 2000)
    result = lb.compare(None, y)
    assert result.best == ("tweedie" if sign > 0 else None)
    if result.best:
        assert lb.best_constant(result.loss, y) == pytest.approx(y.mean())
    assert "width 20" not in notes(result)


@pytest.mark.parametrize("seed", range(3))
def test_a_grid_that_most_rows_keep_to_is_no_spike(seed):
    rng = np.random.default_rng(seed)
    minutes = rng.lognormal(3.3, 0.45, 900)
    step = np.where(rng.random(900) < 0.85, 5, 1)
    result = lb.compare(None, step * np.round(minutes / step))
    assert "lognormal" in result.tied
    assert "bins of width 5." in notes(result)


def test_a_straight_mean_with_a_growing_spread_is_told_of_its_spread():
    rng = np.random.default_rng(0)
    km = rng.lognormal(1.5, 0.8, 800)
    verdict = lb.compare(km, rng.gamma(40, (3 + 2.4 * km) / 40)).verdict
    assert "The spread of y" in verdict


@pytest.mark.parametrize("seed", range(3))
def test_many_coefficients_do_not_pass_for_heavy_tails(seed):
    rng = np.random.default_rng(seed)
    group = np.repeat(np.arange(30), rng.integers(2, 4, 30))
    y = rng.normal(0, 3, 30)[group] + rng.normal(size=len(group))
    X = rng.normal(size=(100, 40))
    wide = lb.compare(X, X.sum(axis=1) + rng.normal(size=100))
    for result in lb.compare(pd.Categorical(group), y), wide:
        assert "gaussian" in result.tied
        assert "at fault" not in result.verdict


@pytest.mark.parametrize(
    ("bend", "term"),
    [
        (lambda X: 2 * X.b * X.c, "'b' × 'c'"),
        (lambda X: X.d**3, "the cube of 'd'"),
    ],
)
def test_a_bent_mean_is_blamed_before_the_noise(bend, term):
    X, y = simulate("gaussian", 500)
    verdict = lb.compare(X, y - 24 + bend(X)).verdict
    assert verdict.startswith("The straight-line mean is at fault")
    assert f"Adding {term} to X" in verdict


@pytest.mark.parametrize("family", ["poisson", "negative_binomial"])
def test_an_exposure_asks_for_its_log_and_is_no_spike(family):
    rng = np.random.default_rng(0)
    miles = np.exp(rng.uniform(0, 5, 400))
    accidents = DRAWS[family](rng, np.log(miles / 5))
    verdict = lb.compare(miles, accidents, counts=True).verdict
    assert verdict.startswith("The log-linear mean is at fault")
    assert "Adding the log of 'x'" in verdict
    assert lb.compare(np.log(miles), accidents, counts=True).best == family


def test_a_bend_in_the_other_link_says_whose_mean_it_is():
    rng = np.random.default_rng(0)
    people = np.exp(rng.normal(10, 1, 300)).round()
    result = lb.compare(people, rng.poisson(people / 2000))
    assert result.table.link[result.best] == "identity"
    assert result.verdict.startswith("The log-linear mean is at fault")
    assert f"which would then beat {result.best}." in result.verdict


@pytest.mark.parametrize(
    "bend", [lambda x: 4 * np.sin(2 * np.pi * x), lambda x: 3 * (x > 0.4)]
)
def test_a_wave_or_a_step_is_blamed_on_the_mean(bend):
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, 500)
    verdict = lb.compare(x, x + bend(x) + rng.normal(size=500)).verdict
    assert verdict.startswith("The straight-line mean is at fault,")
    assert "a wave or step in 'x'" in verdict
    assert "laplace" not in verdict


@pytest.mark.parametrize("seed", range(3))
def test_a_mean_that_is_straight_only_before_its_log_is_taken_says_so(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1.7, 1.7, 900)
    verdict = lb.compare(x, rng.gamma(8, (10 + 5 * x) / 8)).verdict
    assert verdict.startswith("The log-linear mean is at fault")


@pytest.mark.parametrize("share", [0.5, 0.25])
def test_two_peaks_are_not_said_to_support_a_family(share):
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(2, 600))
    verdict = lb.compare(x, 20 + x + 8 * (rng.random(600) < share) + noise).verdict
    assert verdict.startswith(("No family has the shape", "No winner"))


@pytest.mark.parametrize("seed", range(4))
def test_a_slip_in_x_is_named_and_a_far_row_does_not_pass_for_heavy_tails(seed):
    rng = np.random.default_rng(seed)
    height, noise = rng.normal(170, 9, 120), rng.normal(0, 5, 120)
    slipped = np.where(np.arange(120) == 7, 10 * height, height)
    for y in height + noise, slipped + noise:
        result = lb.compare(slipped, y)
        assert result.verdict.startswith("Row(s) 7 lie far")
        assert "gaussian" in result.tied


@pytest.mark.parametrize("seed", range(5))
def test_a_steady_spread_about_an_exponential_mean_is_not_called_gamma(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=600)
    verdict = lb.compare(x, 20 * np.exp(x / 2) + rng.normal(0, 2, 600)).verdict
    assert verdict.startswith(("The spread of y", "The straight-line", "No winner"))


def test_a_coarse_rounding_and_a_code_for_gaps_are_noticed():
    rng = np.random.default_rng(0)
    pay = rng.normal(6e4, 2e4, 80).round(-2)
    assert "bins of width 100." in notes(lb.compare(None, pay))
    for y, code in [
        (rng.normal(size=400), -999),
        (rng.normal(20, 3, 400).round(1), -999),
        (rng.normal(27, 3, 400).round(1), 0),
        (rng.poisson(2, 400), 99),
    ]:
        assert "Oddly" not in lb.compare(None, y).verdict
        y[:16] = code
        assert f"16 rows have y = {code}" in lb.compare(None, y).verdict
    assert "gaussian" in lb.compare(None, rng.normal(-20, 1, 200)).tied


@pytest.mark.parametrize("seed", range(3))
def test_a_power_law_asks_for_its_log_and_not_for_heavy_tails(seed):
    rng = np.random.default_rng(seed)
    mass = np.exp(rng.uniform(0, 6, 200))
    rate = 70 * mass**0.75 * rng.lognormal(0, 0.15, 200)
    verdict = lb.compare(mass, rate).verdict
    assert verdict.startswith("The log-linear mean is at fault")
    assert "the log of 'x'" in verdict
    assert lb.compare(np.log(mass), rate).best in ("lognormal", "gamma")


def test_only_the_terms_of_the_link_that_does_best_are_named():
    rng = np.random.default_rng(0)
    heat = rng.uniform(-5, 35, 700)
    verdict = lb.compare(
        heat, 30 + (heat - 16) ** 2 / 5 + rng.normal(0, 3, 700)
    ).verdict
    assert "Adding 'x' × 'x' to X" in verdict


def test_readings_in_steps_of_two_are_not_taken_for_counts():
    y = 2 * np.random.default_rng(0).normal(64, 5.6, 800).round()
    assert lb.compare(None, y).best == "gaussian"


@pytest.mark.parametrize("seed", range(4))
def test_heaped_readings_are_not_taken_for_counts(seed):
    rng = np.random.default_rng(seed)
    kg = rng.normal(78, 9, 900)
    heaped = np.where(rng.random(900) < 0.5, 5 * np.round(kg / 5), kg.round())
    assert lb.compare(None, heaped).best in ("gaussian", None)
    assert lb.compare(None, rng.poisson(78, 900)).best == "poisson"


@pytest.mark.parametrize("seed", range(4))
def test_one_zero_among_incomes_does_not_make_them_tweedie(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, 500)
    income = rng.lognormal(7 + x / 10, 0.7).round(2)
    income[3] = 0
    assert lb.compare(x, income).verdict.startswith("No winner: 1 of 500 rows have y")


def test_a_few_zeros_that_the_tweedie_expects_do_not_refute_it():
    rng = np.random.default_rng(0)
    y = rng.gamma(0.3 * rng.poisson(5, 400), 3)
    assert 0 < np.sum(y == 0) < 5
    assert lb.compare(None, y).best == "tweedie"


def test_a_bend_that_leaves_a_spike_names_no_winner():
    X, y = simulate("gaussian", 500)
    result = lb.compare(X, (y + 3 * X.d**2).clip(upper=32))
    assert result.best is None
    assert "mean is at fault" in result.verdict
    assert "'d'" in result.verdict
    assert "y = 32, a spike" in result.verdict


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.lognormal(2.5, 0.9, 400).round() - 20,  # minutes late
        lambda rng: 20 - rng.lognormal(2.5, 0.9, 400),
        lambda rng: 1000 * (1 + rng.pareto(1.5, 400)),  # large insured losses
    ],
)
def test_skew_is_not_called_heavy_tails(draw):
    rng = np.random.default_rng(0)
    result = lb.compare(rng.normal(size=400), draw(rng))
    assert result.best is None
    assert result.verdict.startswith("No winner: the misses are more skewed")


@pytest.mark.parametrize("seed", range(3))
def test_a_few_outliers_or_coarse_steps_do_not_pass_for_skew(seed):
    rng = np.random.default_rng(seed)
    with_gaps = np.where(rng.random(1000) < 0.04, -999, rng.normal(size=1000))
    assert lb.compare(None, with_gaps).best == "student_t"
    coarse = rng.laplace(0.4, 1, 1000).round()
    assert lb.compare(None, coarse).best in ("laplace", "student_t")


def test_a_changing_spread_is_not_called_heavy_tails():
    X, _ = simulate("gaussian", 500)
    noise = np.random.default_rng(1).normal(size=500)
    verdict = lb.compare(X, X.a + np.exp(X.d / 2) * noise).verdict
    assert verdict.startswith("The spread of y")
    assert "changes with 'd', which can pass" in verdict


def test_categories_are_encoded_and_blamed_by_the_readers_names():
    X, y = simulate("gaussian")
    X["city"] = np.resize(["Bern", "Graz", "Zug"], len(X))
    dummies = pd.get_dummies(X, drop_first=True)
    assert_allclose(lb.compare(X, y).table.nll, lb.compare(dummies, y).table.nll, 1e-4)
    X["country"] = np.where(X["city"] == "Graz", "AT", "CH")
    with pytest.raises(ValueError, match=": 'city', 'country'"):
        lb.compare(X, y)


def test_sorted_rows_booleans_and_a_dummy_for_one_row_are_fine():
    X, y = simulate("gaussian")
    X = X.assign(flag=X["a"] > 0, rare=X.index == 7)
    order = y.argsort()
    result = lb.compare(X.iloc[order], y.iloc[order])
    assert result.best == "gaussian"
    assert result.table.nll["gaussian"] == pytest.approx(1.42, abs=0.15)


def test_a_group_without_events_does_not_shut_out_the_counts():
    X, y = simulate("poisson")
    X["quiet"] = X.index < 4
    result = lb.compare(X, y.mask(X["quiet"], 0))
    assert result.best == "poisson"
    assert "A group has only zeros" in notes(result)


@pytest.mark.parametrize("size", [0.05, 1000])
@pytest.mark.parametrize("zeros", [4, 100])
def test_every_pasted_loss_fits_a_group_without_events(size, zeros):
    quiet = np.arange(200) < zeros
    y = np.random.default_rng(0).negative_binomial(size, size / (size + 4), 200)
    y[quiet] = 0
    table = lb.compare(quiet, y, families=["poisson", "negative_binomial"]).table
    assert len(table) == 2
    for text in table.loss:
        loss = eval(text, {"lb": lb, "np": np, "partial": partial})
        rates = lb.fit(loss, quiet, y).predict([0, 1])
        assert_allclose(rates, [y[~quiet].mean(), 0], rtol=0.02, atol=0.03)


def test_a_single_event_does_not_shut_out_the_counts():
    result = lb.compare(None, np.arange(50) == 0, counts=True)
    assert result.best == "poisson"
    assert "negative_binomial" in result.tied


def test_a_wild_outlier_goes_to_the_heaviest_tails():
    X, y = simulate("gaussian", 100)
    assert lb.compare(X, y.mask(y.index == 7, 1e50)).tied == ("student_t",)
    assert lb.compare(X, y.mask(y.index == 7, 24_000)).tied == ("student_t",)
    X.loc[7, "a"] = 1e5
    assert lb.compare(X, y).verdict.startswith("Row(s) 7 lie far")
    X.loc[7, "a"] = 1e200
    assert "1 row(s) are not scored" in notes(lb.compare(X, y))


def test_a_winner_that_misses_the_mean_says_by_how_much():
    X, y = simulate("gaussian")
    assert "on average" not in lb.compare(X, y).verdict
    y[:4] += [150, 250, 220, 180]
    X.index = y.index = pd.date_range("2020", periods=len(y), unit="ns")
    result = lb.compare(X, y)
    assert "above all rows 2020-01-02 00:00:00 (y = " in result.verdict
    said = float(result.verdict.split("on average ")[1].removesuffix(" too low."))
    misses = y - lb.fit(result.loss, X, y).predict(X)
    assert said == pytest.approx(misses.mean(), rel=0.05)


def test_one_slip_is_named_alone():
    X, y = simulate("poisson")
    y[44] = 999
    assert "above all row 44 (y = 999). If" in lb.compare(X, y).verdict


@pytest.mark.parametrize("seed", [0, 3, 6])
def test_two_prices_in_thousands_are_named_and_leave_the_rounding_alone(seed):
    rng = np.random.default_rng(seed)
    area = rng.uniform(40, 200, 300)
    price = rng.lognormal(11.6 + 0.008 * area, 0.25).round(-3)
    price[[12, 90]] /= 1000
    result = lb.compare(area, price)
    (note,) = [note for note in result.notes if "lognormal's gap" in note]
    assert all(f" {row} (y = {price[row]:g})" in note for row in (12, 90))
    assert "bins of width 1000." in notes(result)
    assert "code for a gap" not in result.verdict


def test_a_failed_fit_is_not_taken_for_a_defeat(monkeypatch):
    def fit(loss, X, y, **options):
        if loss is lb.absolute:
            raise RuntimeError("Try a small l2.")
        return lb.fit(loss, X, y, **options)

    monkeypatch.setattr(scoring, "fit", fit)
    result = lb.compare(*simulate("laplace"))
    assert "laplace and student_t could not be fitted" in result.verdict
    assert "l2" not in repr(result)


def test_an_infinite_loss_is_shown_and_its_row_named():
    y = np.random.default_rng(0).normal(size=100) * 1e-140
    y[4] = 1e50
    result = lb.compare(None, y, families=["gaussian", "laplace"])
    assert result.table.nll["gaussian"] == np.inf
    assert result.tied == ("laplace",)
    assert "Most of gaussian's gap is in row 4 (y = 1e+50)." in notes(result)
    assert "gaussian inf inf inf" in " ".join(repr(result).split())
    assert "∞" in result._repr_html_()


def test_the_seed_alone_decides_the_shuffle():
    X, y = simulate("gaussian")
    first, again, other = (lb.compare(X, y, seed=seed) for seed in (1, 1, 2))
    assert repr(first) == repr(again) != repr(other)


def test_only_a_big_job_shows_progress(capsys):
    lb.compare(*simulate("gaussian", 1000), families="gaussian")
    assert capsys.readouterr() == ("", "")
    lb.compare(*simulate("gaussian", 12_000), families=["gaussian", "poisson"])
    # Jupyter shows stderr in red, and a family that is left out is no step of the job.
    assert capsys.readouterr() == ("Scoring gaussian\n", "")


@pytest.mark.parametrize(
    ("family", "zeros"),
    [*((name, 0) for name in DRAWS), ("poisson", 20), ("negative_binomial", 20)],
)
def test_the_winning_loss_is_the_one_spelt_and_has_a_name(family, zeros):
    X, y = simulate(family)
    if zeros:
        X["quiet"] = X.index < zeros
        y = y.mask(X["quiet"], 0)
    result = lb.compare(X, y, families=family, folds=2)
    names = {"lb": lb, "np": np, "partial": partial}
    pasted = lb.fit(eval(result.table.loss[family], names), X, y)
    model = lb.fit(result.loss, X, y)
    assert_allclose(model.predict(X), pasted.predict(X))
    output = {lb.contract.resolve(result.loss).output.name: X @ model.coef}
    output = {key: value + model.intercept for key, value in output.items()}
    assert result.loss(y, **output).mean() == pytest.approx(pasted.risk)
    name = {"gaussian": "squared", "laplace": "absolute"}.get(family, family)
    assert repr(model).startswith((f"Fit with {name}:", f"Fit with {name}("))


def test_the_winning_loss_follows_the_verdict_and_not_the_top_row():
    X, y = simulate("gaussian")
    results = [lb.compare(X, y, seed=seed) for seed in range(4)]
    assert any(result.table.index[0] != "gaussian" for result in results)
    assert all(result.loss is lb.squared for result in results)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: (X.assign(fee="3,5"), y), "'fee'.* decimal comma"),
        (lambda X, y: (X, y.map("${:.2f}".format)), "'target'.* currency"),
        (lambda X, y: (X.assign(b=X.b.shift()), y), "'b'.* missing"),
        (lambda X, y: (X, y.shift()), "'target'.* missing"),
        (lambda X, y: (X, y * 0 + 3), "'target'.* is constant"),
        (lambda X, y: (X, y > y.median()), "two values.*binary_cross_entropy"),
        (lambda X, y: (X[:13], y[:13]), "Too few rows.* at least 14"),
        (lambda X, y: (X, y[::-1]), "different indexes"),
        (lambda X, y: (X, y.to_numpy()[1:]), r"shape \(199,\)"),
        (lambda X, y: (X, y.to_frame()), r"shape \(200, 1\)"),
        (
            lambda X, y: (X.assign(f=X.a + X.b), y),
            "collinear.*: 'a', 'b', 'f'. Drop one",
        ),
        (lambda X, y: (X.assign(f=1), y), "or constant: 'f'"),
        (lambda X, y: (X, y.mask(y.index == 7, 1e200)), r"1e\+50 in row 7"),
        (lambda X, y: (X[::-1], y.mask(y.index == 7, -1e308)[::-1]), "in row 7,"),
        (lambda X, y: (X, y * 1e-200), "Use smaller units"),
        (lambda X, y: (X.assign(copy=y), y), "determines .* exactly"),
        (lambda X, y: (X, np.exp(X.a)), "determines .* exactly"),
    ],
)
def test_bad_data_are_refused_with_the_cause(spoil, message):
    with pytest.raises((ValueError, TypeError), match=message):
        lb.compare(*spoil(*simulate("gaussian")))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"families": ["normal"]}, "Choose from: gaussian"),
        ({"families": []}, "Choose from"),
        ({"families": ["poisson"]}, "No family fits.* a count"),
        ({"counts": True}, "negative or fractional"),
        ({"counts": "yes"}, "True, False or None"),
        ({"folds": 1}, "folds must"),
        ({"folds": 2.5}, "folds must"),
        ({"folds": 201}, "Too few rows"),
    ],
)
def test_bad_options_are_refused_with_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        lb.compare(*simulate("gaussian"), **options)
