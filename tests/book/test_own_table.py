"""Chapter 12's own cells, run on a reader's table as spreadsheets save it."""

import nbformat
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tools.contents import sources

(CHAPTER,) = sources("12-*.ipynb")
CELLS = [c.source for c in nbformat.read(CHAPTER, 4).cells if c.cell_type == "code"]


def cell_with(text):
    return next(source for source in CELLS if text in source)


def homes():
    rng = np.random.default_rng(0)
    area, city = (
        rng.uniform(30, 150, 60).round(1),
        np.resize(["Bern", "Zürich", "Ulm"], 60),
    )
    price = 900 * area + 20_000 * (city == "Zürich") + rng.normal(0, 5000, 60)
    return pd.DataFrame({"price": price.round(2), "area": area, "city": city})


HOMES = homes()
CLEAN = HOMES.to_csv(index=False, lineterminator="\n")
COMMAS = HOMES.to_csv(index=False, sep=";", decimal=",")
WITH_TOTAL = CLEAN + f"{HOMES.price.sum():.0f},{HOMES.area.sum():.0f},Total\n"


def changed(column, change):
    return HOMES.assign(**{column: change(HOMES.get(column))}).to_csv(index=False)


def with_cell(column, value):
    return changed(column, lambda c: c.astype(object).mask(c.index == 5, value))


@pytest.fixture
def run(tmp_path):
    def run(content, *edits, inputs=("area", "city")):
        path = tmp_path / "homes.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        reading = cell_with("pd.read_csv(")
        for old, new in [
            ("penguins_csv", repr(str(path))),
            ('"body_mass_g"', '"price"'),
            ('["flipper_length_mm", "species", "sex"]', repr(list(inputs))),
            *edits,
        ]:
            assert old in reading
            reading = reading.replace(old, new)
        state = {}
        route = "import lossbook", "def tidy(", "result = lb.compare", "result.loss"
        imports, tidying, *rest = map(cell_with, route)
        for source in imports, tidying, reading, *rest:
            exec(source, state)
        return state

    return run


@pytest.mark.parametrize(
    ("content", "edits"),
    [
        (CLEAN.replace(",", ";"), []),
        (CLEAN.replace(",", "\t"), []),
        (CLEAN.replace(",", ", "), []),
        (CLEAN.replace("price,area,city", " price , area , city "), []),
        (CLEAN.replace("\n", ",\n").replace("city,", "city"), []),
        (CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), []),
        (CLEAN + ",,\n\n", []),
        (with_cell("city", "Ulm "), []),
        (CLEAN.encode("cp1252"), [("utf-8-sig", "cp1252")]),
        (CLEAN.encode("utf-16"), [("utf-8-sig", "utf-16")]),
        (COMMAS, [('decimal="."', 'decimal=","')]),
        (changed("price", lambda c: c.map("{:,}".format)), [("ds=None", 'ds=","')]),
        ("Homes sold\n" + CLEAN, [("skiprows=0", "skiprows=1")]),
        (CLEAN + "70000,-,Ulm\n", [("na_values=[", 'na_values=["-", ')]),
        (WITH_TOTAL, [("skiprows=0", "skipfooter=1")]),
    ],
    ids=range(15),
)
def test_other_ways_of_saving_give_the_same_table(run, content, edits):
    state = run(content, *edits)
    pd.testing.assert_frame_equal(state["X"], HOMES[["area", "city"]])
    assert_allclose(state["y"], HOMES["price"])
    bern, zurich = state["model"].predict([[90, "Bern"], [90, "Zürich"]])
    assert zurich - bern == pytest.approx(20_000, rel=0.2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_cell("city", "bern"), "'city'.*'Bern' and 'bern'"),
        (CLEAN.encode("cp1252"), "encoding='cp1252'"),
        (CLEAN.encode("utf-16"), "'utf-16'"),
        (COMMAS, "'price'.*decimal comma"),
        (changed("price", lambda c: c.map("{:,}".format)), "'price'.*thousands"),
        (changed("price", lambda c: c.map("${:,}".format)), "'price'.*currency"),
        (with_cell("area", "-"), r"'area'.*\['-'\].*na_values"),
        (WITH_TOTAL, "last row of 'price' is the total"),
        (b"PK\x03\x04\x14\x00\x06\x00\xa7\xe1", "workbook"),
        (with_cell("area", "51,5"), "'area'.*decimal comma"),
        ("Homes sold\n" + CLEAN, "skiprows"),
        ("Homes sold,,\n" + CLEAN, "skiprows"),
        (CLEAN + "70000,51,5,Ulm\n", "as many cells"),
        (CLEAN.replace("price", "cost"), "No column 'price'"),
        (changed("area", lambda c: c * np.nan), "'area' has the most gaps"),
        (changed("city", lambda c: c + c.index.astype(str)), "'city'.*identifier"),
        ("", "as many cells|No columns"),
    ],
    ids=range(17),
)
def test_a_fault_is_one_line_in_the_readers_own_names(run, content, message):
    with pytest.raises(ValueError, match=message) as caught:
        run(content)
    (shown,) = caught.value._render_traceback_()
    assert shown == str(caught.value)
    assert "\n" not in shown


def test_a_category_called_none_is_no_gap(run):
    state = run(CLEAN.replace("Ulm", "None"))
    assert state["X"]["city"].value_counts()["None"] == 20


def test_a_label_that_may_be_a_slip_is_shown(run, capsys):
    run(with_cell("city", "<b>Ulm</b>"))
    assert "only one row holds each of ['<b>Ulm</b>']" in capsys.readouterr().out


def test_inputs_that_repeat_each_other_are_named(run):
    content = changed("country", lambda _: np.where(HOMES.city == "Ulm", "DE", "CH"))
    with pytest.raises(ValueError, match=": 'city', 'country'"):
        run(content, inputs=["area", "city", "country"])


def test_numeric_codes_are_categories_and_a_rare_one_is_predicted(run):
    zone = np.resize([1, 2, 3], 60)
    zone[np.random.default_rng(0).permutation(60).argmin()] = 4  # a test row
    price = np.array([0, 1, 9, 2, 5])[zone] + np.random.default_rng(1).normal(
        0, 0.1, 60
    )
    content = pd.DataFrame({"price": price, "zone": zone}).to_csv(index=False)
    model = run(content, ("codes = []", 'codes = ["zone"]'), inputs=[])["model"]
    assert_allclose(model.predict([1, 2, 3, 4]), [1, 9, 2, 5], atol=0.3)
