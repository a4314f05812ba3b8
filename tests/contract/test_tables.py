"""How a reader's table becomes a matrix, and which tables are refused."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from lossbook.contract import as_numbers
from lossbook.contract.tables import Encoding


def encode_table(X, intercept=True):
    encoding = Encoding(X, intercept)
    return encoding.encode(X), encoding


HOMES = pd.DataFrame(
    {
        "area": [50.0, 60, 70, 80],
        "city": ["Ulm", "Bern", "Ulm", "Graz"],
        "zone": pd.Categorical([3, 1, 1, 3], categories=[3, 2, 1]),
    }
)
DISGUISES = [
    (["63445,58", "7,5"], "'63445,58' has a decimal comma"),
    (["1.5", "2.5", "3,5"], "'3,5' has a decimal comma"),
    (["63.445,58", "7,50"], "decimal=',' and thousands='.'"),
    (["63,445.58", "7.5"], "'63,445.58' has a thousands separator"),
    (["63'445", "7"], "thousands separator"),
    (["63\u202f445", "7"], "thousands separator"),
    (["1,234", "5,678"], "thousands separator or decimal comma"),
    (["$63,445.58", "$7.00"], "currency"),
    (["CHF 12", "CHF 13"], "currency"),
    (["12 kg", "13 kg"], "unit"),
    (["5%", "7%"], "unit"),
    (["(12.5)", "3"], "other sign"),
    (["−1.5", "2"], "typographic minus"),
    (["1.5", "-", "2.5"], r"\['-'\].*na_values"),
    ([1.5, "n.a.", 2.5], r"\['n.a.'\].*na_values"),
    (["0", "1", "0", "1", "?", "-", "x"], "add gaps"),
    (["Ulm", "?", "Bern"], r"\['\?'\] to na_values"),
    (["1", "2e-3"], "to_numeric"),
    (["2024-01-31", "2024-02-01"], "dates"),
    (["31.01.2024", "1.2.2024"], "dates"),
    (["1/31/24", "2-Feb-24"], "dates"),
    (["9:30", "10:15"], "times"),
    (["Ulm", " "], "missing"),
    (["Ulm", None], "missing"),
]


@pytest.mark.parametrize(
    ("X", "shape", "names"),
    [
        ([1, 2], (2, 1), ("x",)),
        ([[1, 2]], (1, 2), ("x0", "x1")),
        (pd.Series([1, 2], name="age"), (2, 1), ("age",)),
        (pd.DataFrame({"a": [1, 2, 3], 7: True}), (3, 2), ("a", "7")),
        (["a", "b", "a"], (3, 1), ("x = b",)),
        ([[1, "a"], [2, "b"]], (2, 2), ("x0", "x1 = b")),
        (pd.Categorical([1.5, 15]), (2, 1), ("x = 15.0",)),
        (pd.Categorical([1, 2, 3]), (3, 2), ("x = 2", "x = 3")),
        (pd.Series(["1", "2"], dtype="category", name="c"), (2, 1), ("c = 2",)),
        (pd.cut([1, 5], [0, 2, 9]), (2, 1), ("x = (2, 9]",)),
    ],
)
def test_a_table_keeps_its_names(X, shape, names):
    matrix, encoding = encode_table(X)
    assert (matrix.shape, matrix.dtype, tuple(encoding.names)) == (shape, float, names)
    assert_array_equal(encoding.encode(X), matrix)


@pytest.mark.parametrize("gap", [np.nan, np.inf])
def test_a_table_of_plain_numbers_still_names_a_faulty_column(gap):
    table = pd.DataFrame({"age": [1, 2], "dose": [0.5, gap]})
    for X, name in (table, "dose"), (table.to_numpy(), "x1"):
        with pytest.raises(ValueError, match=f"column '{name}' of X"):
            encode_table(X)


def test_categories_match_pandas_dummies_less_the_commonest():
    matrix, encoding = encode_table(HOMES)
    assert encoding.names == ["area", "city = Bern", "city = Graz", "zone = 1"]
    assert encoding.sources == ["area", "city", "city", "zone"]
    dummies = pd.get_dummies(HOMES, prefix_sep=" = ")
    assert_array_equal(matrix, dummies[list(encoding.names)].astype(float))
    assert Encoding(HOMES[::-1]).levels == encoding.levels


def test_without_an_intercept_the_first_category_keeps_every_level():
    sources = encode_table(HOMES, intercept=False)[1].sources
    assert sources == ["area", "city", "city", "city", "zone"]


def test_new_rows_are_encoded_by_label_after_pickling():
    matrix, encoding = pickle.loads(pickle.dumps(encode_table(HOMES)))
    new = pd.DataFrame({"zone": [1.0], "city": ["Bern"], "area": [60]})
    assert_array_equal(encoding.encode(new), matrix[[1]])
    assert_array_equal(encoding.encode([[60, "Bern", 1]]), matrix[[1]])
    numbers = encode_table(pd.DataFrame({"a": [1], "b": [2]}))[1]
    assert_array_equal(numbers.encode(pd.DataFrame({"b": [4], "a": [3]})), [[3, 4]])


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (HOMES.assign(city="Linz"), "'city' of X holds 'Linz'"),
        (HOMES.assign(zone=2), "'zone' of X holds 2"),
        (HOMES.assign(area="big"), "'area' of X holds text"),
        (HOMES[["area", "city"]], "fitted to .*'zone'"),
        (HOMES[["area", "city", "city"]], "two columns named 'city'"),
        ([[1, 2]], r"shape \(rows, 3\)"),
    ],
)
def test_new_rows_that_do_not_match_are_refused(new, message):
    with pytest.raises((ValueError, TypeError), match=message):
        encode_table(HOMES)[1].encode(new)


@pytest.mark.parametrize(("values", "cause"), DISGUISES)
def test_text_in_disguise_is_refused_with_its_cause_in_x_and_y(values, cause):
    column = pd.Series(values, name="price")
    with pytest.raises((ValueError, TypeError), match=f"'price'.*{cause}"):
        encode_table(column.to_frame())
    with pytest.raises((ValueError, TypeError), match=f"'price'.*{cause}"):
        as_numbers("y", column)


@pytest.mark.parametrize(
    "levels",
    [
        ["1st", "2nd", "3rd"],
        ["18-25", "26-40", "41-65"],
        ["Q1", "Q2", "site 3"],
        ["$", "$$", "$$$"],
        ["A+", "A-", "B+"],
        ["北京", "上海", "Zürich"],
    ],
)
def test_ordinary_categories_are_taken(levels):
    assert encode_table(levels * 2)[0].shape == (6, 2)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (pd.Series(["Bern", "bern"], name="city"), "'city'.*'Bern' and 'bern'"),
        (pd.Categorical(["Bern", "Bern "]), "'Bern' and 'Bern '"),
        (["St Gallen", "St. Gallen"], "Spell them alike"),
        (["Zürich", "Zu\u0308rich"], "Spell them alike"),
        ([f"id{i}" for i in range(40)], "40 different values in 40 rows"),
        ([f"id{i}" for i in range(501)] * 3, "fewer categories"),
        (pd.Categorical([1, None]), "missing"),
        (pd.DataFrame({"a": [1], "b": [np.nan]}), "column 'b' of X has missing"),
        (pd.DataFrame({"day": pd.to_datetime(["2020"])}), "column 'day'.*datetime"),
        (pd.DataFrame({1: [1], "1": [2]}), "two columns named '1'"),
        ([[1, np.inf]], "column 'x1' of X holds inf"),
        (np.zeros((0, 2)), "empty"),
        (np.zeros((2, 2, 2)), "shape"),
    ],
)
def test_a_bad_column_is_named(X, message):
    with pytest.raises((ValueError, TypeError), match=message):
        encode_table(X)
