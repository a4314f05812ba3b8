"""How a comparison reads, in a terminal and in a browser."""

import numpy as np
import pytest

import lossbook as lb

MARKUP = "<b id=theirs>R&D</b>"


@pytest.fixture(scope="module")
def result():
    engel = lb.load("engel").rename(index={137: MARKUP}, columns={"income": MARKUP})
    return lb.compare(engel[[MARKUP]], engel["food"])


def test_the_text_holds_the_verdict_the_table_and_the_notes(result):
    text = " ".join(repr(result).split())
    assert all(part in text for part in [result.verdict, *result.notes])
    assert all(f"{name} {nll:.3f}" in text for name, nll in result.table.nll.items())
    assert result.table.loss[result.best] in text
    assert '"Take it to your model"' in text


@pytest.mark.parametrize("encoding", ["cp1252", "gbk"])
def test_every_message_prints_on_a_windows_console(encoding):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    quiet = np.arange(200) < 10
    for result in [
        lb.compare(X, 3 * X[:, 0] * X[:, 1] + rng.normal(size=200)),
        lb.compare(np.r_[99, X[1:, 0]], X[:, 1]),
        lb.compare(quiet, rng.poisson(4, 200) * ~quiet),
        lb.compare(X, rng.normal(size=200).clip(max=0)),
    ]:
        assert repr(result).encode(encoding).decode(encoding) == repr(result)


def test_the_figure_names_each_family(result):
    (axes,) = result.figure().axes
    assert {label.get_text() for label in axes.get_yticklabels()} == set(
        result.table.index
    )


@pytest.mark.parametrize("width", [750, 320])
def test_the_report_fits_its_page_and_keeps_labels_as_text(browser, result, width):
    with browser.new_page(viewport={"width": width, "height": 800}) as page:
        page.set_content(
            f'<!doctype html><body style="margin:0">{result._repr_html_()}'
        )
        assert f"row {MARKUP}" in page.inner_text(".lossbook-report")
        assert page.locator("#theirs").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.locator("table").bounding_box()["width"] <= width
        assert (
            max(svg.bounding_box()["height"] for svg in page.locator("svg").all()) > 100
        )
