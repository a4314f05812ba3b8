"""Kinked losses on class logits, held to their linear programmes."""

import numpy as np
import pytest
from scipy import optimize

import lossbook as lb


def with_floor(terms):
    return np.stack([terms, 0 * terms], axis=-1)


def both_signs(terms):
    return np.stack([terms, -terms], axis=-1)


def lead(y, z):
    return z - (y * z).sum(axis=1, keepdims=True)


# Each gives (rows, terms, pieces): its loss sums the largest affine piece of each term.
PIECES = {
    "Crammer-Singer": lambda y, z: (lead(y, z) + 1 - y)[:, None],
    "Lee-Lin-Wahba": lambda y, z: with_floor(
        (1 - y) * (z - z.mean(axis=1, keepdims=True) + 1 / (z.shape[1] - 1))
    ),
    "mean rival": lambda y, z: with_floor(1 + lead(y, z).mean(axis=1, keepdims=True)),
    "largest error": lambda y, z: np.c_[z - y, y - z][:, None],
    "earth mover": lambda y, z: both_signs((z - y).cumsum(axis=1)),
}


def loss_from(pieces):
    return lambda y, class_logits: pieces(y, class_logits).max(axis=2).sum(axis=1)


def least_risk(pieces, X, y):
    """Give each term a slack that is at least every one of its pieces."""
    design = np.c_[np.ones(len(y)), X]
    constant = pieces(y, 0 * y)
    units = np.eye(design.shape[1] * y.shape[1]).reshape(-1, design.shape[1], len(y.T))
    slopes = np.array([(pieces(y, design @ unit) - constant).ravel() for unit in units])
    slacks = np.eye(constant[..., 0].size).repeat(constant.shape[2], axis=0)
    costs = np.r_[np.zeros(len(units)), np.full(slacks.shape[1], 1 / len(y))]
    bounds = np.c_[slopes.T, -slacks], -constant.ravel()
    return optimize.linprog(costs, *bounds, bounds=(None, None)).fun


@pytest.mark.parametrize("name", PIECES)
@pytest.mark.parametrize(("columns", "classes"), [(0, 6), (2, 5)])
def test_a_fit_reaches_the_linear_programme(name, columns, classes):
    rng = np.random.default_rng(columns)
    X = rng.normal(size=(60, columns))
    logits = X @ rng.normal(size=(columns, classes)) + rng.gumbel(size=(60, classes))
    y = np.eye(classes)[logits.argmax(axis=1)]
    found = lb.fit(loss_from(PIECES[name]), X if columns else None, y)
    assert found.risk == pytest.approx(least_risk(PIECES[name], X, y), abs=2e-5)


def test_the_best_forecast_is_found_where_no_single_logit_can_gain():
    truths, best = lb.explain(loss_from(PIECES["largest error"])).forecasts
    # While no class is likelier than not, logits of 1/2 each are best.
    assert np.interp(0.1, truths, best) == pytest.approx(1 / 3, abs=1e-3)
