"""The figure of an explanation: one panel for each question."""

import numpy as np

from lossbook.contract import Array
from lossbook.explanation.bench import Kind
from lossbook.explanation.density import Density
from lossbook.explanation.lesson import Lesson
from lossbook.explanation.probe import Probe
from lossbook.explorer import Bars, Line, Panel, Rule, Scene
from lossbook.explorer.marks import Mark

_TITLES = "It punishes", "It assumes", "It teaches", "Excess risk"
_SPAN = np.linspace(-1, 1, 200)
_RANKS = np.arange(0.5, 101) / 101
_SKEWED = np.sqrt(_RANKS / (1 - _RANKS))  # A log-logistic sample, whose median is 1.
Plot = tuple[list[Mark], str, str]  # A panel's marks, and the labels of its axes.


@np.errstate(all="ignore")
def draw(probe: Probe, noise: Density | None, lesson: Lesson) -> Scene:
    if lesson.forecasts is None:
        plots = _on_numbers(probe, noise, probe.period / 7 or lesson.scale)
    else:
        plots = _on_classes(probe, noise, lesson.forecasts)
    panels = [
        Panel(marks, xlabel=xlabel, ylabel=ylabel, title=title)
        for title, (marks, xlabel, ylabel) in zip(_TITLES, plots, strict=True)
    ]
    shows = "the loss, its noise, the best prediction, and the excess risk of others"
    return Scene(panels, description=f"Four panels on {probe.loss.name}: {shows}.")


def _assumed(x: Array, costs: Array, noise: Density | None, xlabel: str) -> Plot:
    if noise:
        return [Line(x, np.exp(-costs - noise.log_total))], xlabel, "likelihood"
    height = np.exp(np.fmin.reduce(costs) - costs)
    line = Line(x, height, "dashed", color="guide", label="no likelihood")
    return [line], xlabel, "exp(−loss), rescaled"


def _excess(x: Array, risk: Array, xlabel: str) -> Plot:
    line = Line(x, risk - np.fmin.reduce(risk), color="loss")
    return [line], xlabel, "risk above the least"


def _on_numbers(probe: Probe, noise: Density | None, size: float) -> list[Plot]:
    guess, is_residual = probe.ordinary[0], probe.kind is Kind.RESIDUAL
    at = probe.off_by(guess, _SPAN * (5 * size if is_residual else 2))
    width = 3.5 * size if is_residual else 4 * guess
    support = noise.support if noise else probe.kind
    if noise and support is Kind.RESIDUAL:
        width = 1.5 / np.fmin(noise(probe.centre), 1e3)
    y = guess + probe.centre + width * _SPAN
    y = np.arange(11.0) if support is Kind.COUNT else y[support.holds(y)]

    median = {Kind.SHARE: 0.05, Kind.COUNT: 8}.get(probe.kind, size)
    sample = np.ceil(median * _SKEWED) if probe.kind is Kind.COUNT else median * _SKEWED
    grid = median * np.linspace(0.2, 4, 300) - probe.centre
    risk = probe.predicting(sample, grid[:, None]).mean(axis=1)
    tally, bins = np.histogram(sample, 16, (0, 4 * median))
    marks: list[Mark] = [Bars(bins[1:] - bins[1] / 2, tally, bins[1], opacity=0.25)]
    if 0 < (best := np.fmin(risk, np.inf).argmin()) < len(grid) - 1:
        marks.append(Rule(grid[best], dash="solid", color="model", label="best"))
    if not probe.period:  # On a circle, these depend on where it is cut.
        marks.append(Rule(median, dash="dotted", color="truth", label="median"))
        marks.append(Rule(sample.mean(), color="truth", label="mean"))
    curve = Line(at, probe(guess, at), color="loss")
    return [
        ([curve], probe.label, f"loss, y = {guess:g}"),
        _assumed(y, probe.predicting(y, guess), noise, f"y, if {guess:g} is predicted"),
        (marks, "y, in a skewed sample", "count"),
        _excess(grid, risk, "prediction for that sample"),
    ]


def _on_classes(probe: Probe, noise: Density | None, forecasts: tuple) -> list[Plot]:
    logits = np.outer(4 * _SPAN, probe.ordinary == 1)
    x = 4 * _SPAN if probe.multiclass else probe.link(logits)
    label = "logit of class 1 (others 0)" if probe.multiclass else probe.label
    costs = probe.predicting(probe.ordinary[:, None], logits)
    one = Line(x, costs[1], color="loss", label="y = 1")
    zero = Line(x, costs[0], "dashed", color="loss", label="y = 0")
    taught: list[Mark] = [
        Line(forecasts[0], forecasts[1].clip(-8, 8), width=3, label="best")
    ]
    if probe.output != "score":
        taught.append(Line([0, 1], [0, 1], "dashed", color="truth", label="honest"))
    risk = np.where(probe.ordinary == 1, 0.2, 0.8 / (probe.classes - 1)) @ costs
    return [
        ([one, zero], label, "loss"),
        _assumed(x, costs[1], noise, f"{label}, when y = 1"),
        (taught, "true probability of class 1", "best output"),
        _excess(x, risk, f"{label}, if the truth is 0.2"),
    ]
