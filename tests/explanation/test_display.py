"""What explain shows, and what it says of a function that is no loss."""

import html
import math
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from scipy import stats

import lossbook as lb


@pytest.mark.parametrize("loss", [lb.focal, lb.huber, lb.squared, lb.poisson])
def test_a_notebook_and_a_terminal_show_the_same_words(loss):
    found = lb.explain(loss)
    page = html.unescape(found._repr_html_()).replace("−", "-")
    assert page.startswith('<div class="lossbook-report"')
    assert found.scene()._repr_html_() in found._repr_html_()
    assert len(found.answers) == len(found.figure().axes) == 4
    for words in (*found.answers, *found.answers.values(), found.caveat):
        assert words in page
        assert words in " ".join(repr(found).split())


def test_the_text_fits_a_phone_and_any_console():
    def named(y, prediction):
        return (y - prediction) ** 2

    named.__name__ = "损失"
    text = str(lb.explain(named))
    assert text.isascii()
    assert max(map(len, text.splitlines())) <= 40


def marks_of(loss):
    marks = lb.explain(loss).scene().panels[2].marks
    return {mark.label: mark.x for mark in marks if mark.label}


@pytest.mark.parametrize(
    ("loss", "landmark"), [(lb.squared, "mean"), (lb.absolute, "median")]
)
def test_the_best_constant_is_drawn_at_the_summary_taught(loss, landmark):
    marks = marks_of(loss)
    assert marks["best"] == pytest.approx(marks[landmark], rel=0.01)


@pytest.mark.parametrize("period", [2 * np.pi, np.pi, 24, 360])
def test_a_periodic_loss_is_drawn_with_the_circular_mean(period):
    marks = marks_of(
        lambda y, prediction: 1 - np.cos(2 * np.pi * (y - prediction) / period)
    )
    y = period / 7 * stats.fisk(2).ppf((np.arange(101) + 0.5) / 101)
    assert marks == {"best": pytest.approx(stats.circmean(y, high=period), rel=0.01)}


def test_explain_and_its_scene_need_only_numpy():
    script = (
        "import sys, lossbook as lb\n"
        "for loss in lb.huber, lb.poisson, lb.focal, lb.softmax_cross_entropy:\n"
        "    lb.explain(loss).scene().packed()\n"
        "print(*{'scipy', 'matplotlib', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""


def test_a_name_stays_text():
    def named(y, prediction):
        return abs(y - prediction)

    named.__name__ = '"><script>alert(1)</script>'
    assert "<script>alert" not in lb.explain(named)._repr_html_()


@pytest.mark.parametrize("loss", [lb.huber, lb.student_t, lb.focal, lb.poisson])
def test_rounding_errors_do_not_change_the_text(loss):
    name = lb.contract.resolve(loss).output.name
    exact = lb.contract.resolve(loss).unchecked

    def perturbed(y, values):
        return exact(y, values) * (1 + 2e-16 * np.sin(1e9 * values))

    noisy = lb.contract.ResolvedLoss(
        loss.__name__, lb.contract.OUTPUTS[name], perturbed
    )
    assert repr(lb.explain(noisy)) == repr(lb.explain(loss))


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda y, prediction: np.mean((y - prediction) ** 2), "whole batch"),
        (lambda y, class_logits: class_logits.sum(), "whole batch"),
        (lambda y, prediction: np.sqrt(y - prediction), "returns NaN"),
        (lambda y, logit: np.log(logit), "returns NaN"),
        (lambda y, y_hat: (y - y_hat) ** 2, "'y_hat'"),
        (lambda y, score: 0 if y * score > 0 else 1, "use np.where"),
        (lambda y, prediction: y**2, "ignores its prediction"),
        (lambda y, prediction: y + np.inf, "or inf"),
        (lambda y, prediction: None, "real numbers"),
    ],
)
def test_an_invalid_loss_is_told_how_to_become_one(function, cause):
    with pytest.raises(ValueError, match=cause) as error:
        lb.explain(function)
    assert "def my_loss(y, prediction)" in str(error.value)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda y, prediction: math.fabs(y - prediction), "use np, not math"),
        (lambda y, prediction, log_variance: y, "log_variance.*functools.partial"),
        (lambda y, prediction: y - prediction[:, 0], "one output"),
        (lambda y, prediction: np.arange(50) * (y - prediction), "of any length"),
        (lambda y, class_logits: class_logits @ np.ones(99), "up to 30 class logits"),
    ],
)
def test_a_loss_that_cannot_be_called_is_told_why(function, cause):
    with pytest.raises(ValueError, match=f"(?s){cause}"):
        lb.explain(function)


def test_a_bad_setting_speaks_for_itself():
    with pytest.raises(ValueError, match=r"^delta must be above 0"):
        lb.explain(partial(lb.huber, delta=-1))
