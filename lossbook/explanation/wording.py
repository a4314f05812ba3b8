"""The findings in words. They are ASCII, so that any console can print them."""

import numpy as np

from lossbook.explanation.bench import Kind
from lossbook.explanation.density import Density
from lossbook.explanation.lesson import Lesson, Target
from lossbook.explanation.probe import Probe
from lossbook.explanation.shape import Growth, Shape, Tail
from lossbook.explorer.typography import typeset

_TRIED = {
    Kind.POSITIVE: "positive y and predictions",
    Kind.COUNT: "counts of many sizes",
    Kind.SHARE: "y between 0 and 1",
}
_POWERS: dict[float, str] = {
    0: "only like the logarithm of the error",
    1: "in proportion to the error",
    2: "like the square of the error",
}


def typeset_answer(text: str) -> str:
    """The same words with a book's minus signs, for a page."""
    return typeset(text).replace("(-", "(−").replace(" - ", " − ")


def _number(value: float, *unlike: float) -> str:
    """Three digits, or six where three would pass it off as one of `unlike`."""
    # Rounding twice stops the last bit from tipping 0.1375 over.
    rounded = float(f"{float(f'{value:.5g}'):.3g}")
    return f"{value if rounded in unlike else rounded:zg}"


def _grows(tail: Tail, gap: str | None = None) -> str:
    """A tail in words. With a `gap`, its distance is log(1/gap) from an edge."""
    if gap and gap != "q" and tail.growth is Growth.LEVEL:
        return "stays finite"
    if tail.level is not None:
        where = " on the logit" if gap else ""
        return f"levels off at {tail.level:zg}, with no pull left{where}"
    if gap and tail.growth in (Growth.POWER, Growth.EXPONENTIAL):
        pace = "faster than" if tail.power > 1 else "slower than"
        return f"grows {'like' if tail.power == 1 else pace} log(1/{gap})"
    otherwise = f"roughly like the error to the power {tail.power:g}"
    otherwise = "very slowly, much like a logarithm" if tail.power < 0.1 else otherwise
    return tail.growth.value.format(_POWERS.get(tail.power, otherwise))


def growth(probe: Probe, tails: list[Tail]) -> str:
    if probe.period:
        return f"The loss repeats every {_number(probe.period)} of error."
    if probe.kind is Kind.CLASS:
        gap, opening = None, "As the model gets the class wrong by a wider margin"
        if probe.direct:
            gap, opening = "q", "As the probability q of the true class falls to 0"
        each = [_grows(tail, gap).replace("error", "margin") for tail in tails]
        listed = "; it ".join(f"{words}, for class {k}" for k, words in enumerate(each))
        return f"{opening}, the loss {listed if len(set(each)) > 1 else each[0]}."
    low, high = map(_grows, tails)
    lower, upper = "is far too low", "it is far too high"
    if probe.fenced:
        lower, low = "nears 0", _grows(tails[0], "prediction")
    elif probe.direct and low == high:
        return f"For large errors, the loss {low}."
    if probe.fenced and probe.kind is Kind.SHARE:
        upper, high = "it nears 1", _grows(tails[1], "(1 - prediction)")
    return f"When the {probe.label} {lower}, the loss {low}; when {upper}, it {high}."


def symmetry(probe: Probe, shape: Shape) -> str:
    if probe.kind is Kind.CLASS:
        return f"It treats the classes {'differently' if shape.dearer else 'alike'}."
    amount = "amount" if probe.direct else f"step in the {probe.label}"
    if not shape.dearer:
        opening = "For positive y, predicting" if probe.kind.low == 0 else "Predicting"
        return f"{opening} too high or too low by the same {amount} costs the same."
    if len(shape.dearer) > 1:
        return (
            "It is asymmetric, and which side costs more depends on the error or on y."
        )
    worse, better = ("high", "low") if 1 in shape.dearer else ("low", "high")
    ratio = shape.ratio and _number(max(shape.ratio, 1 / shape.ratio), 1)
    cost = f"costs {ratio} times as much as" if ratio else "can cost more than"
    words = f"Predicting too {worse} {cost} too {better} by the same {amount}"
    return f"{words}." if ratio else f"{words}, and never less."


def punishes(probe: Probe, shape: Shape) -> str:
    culprit = "An outlier in y" if probe.kind is Kind.RESIDUAL else "An extreme y"
    culprit = "A confident mistake" if probe.kind is Kind.CLASS else culprit
    pull = "can pull on the fit without limit"
    if probe.kind not in (Kind.RESIDUAL, Kind.CLASS):  # An epsilon may cap it, far out.
        pull = "can pull hard enough to overrule the other rows"
    pull = "has a bounded pull on the fit" if shape.bounded else pull
    bend = f"convex in the {probe.label}"
    if not shape.convex:
        bend = f"not {bend}, so a fit may stall short of the best answer"
    elif probe.direct and probe.kind in (Kind.POSITIVE, Kind.COUNT):
        bend += ", while that is positive"
    answer = f"{growth(probe, shape.tails)} {symmetry(probe, shape)} {culprit} {pull}."
    answer += f" It is {bend}."
    if edges := [tail.overflow for tail in shape.tails if tail.overflow]:
        answer += f" Its formula overflows at an error of {_number(min(edges))}."
    if probe.kind is not Kind.CLASS and (ignored := probe.ignored()):
        answer += f" It ignores rows where y is {' or '.join(map(str, ignored))}."
    advice = ""
    if probe.signed:
        advice = "It expects labels of -1 and +1: to fit it, write 2*y - 1 for y. "
    if probe.winner_first:
        advice = "It takes the first to win: to fit it, flip the gap by y. "
    return advice + answer


def assumes(probe: Probe, noise: Density | str, target: Target) -> str:
    """Only one kind of noise teaches each of the targets that are named here."""
    if isinstance(noise, str):
        return f"As written, no noise model: {noise}."
    if probe.kind is not Kind.RESIDUAL:
        model = "drawn with chances proportional to exp(-loss)"
        if noise.with_zero and noise.support is Kind.POSITIVE:
            model += ", as an amount with a lump of probability at 0"
        if target is Target.PROBABILITY:
            model = "a categorical label" if probe.multiclass else "a Bernoulli label"
        return f"That y is {model}. The loss is its negative log-likelihood."
    if target is Target.MEAN:
        deviation = _number(1 / (float(noise(0)) * np.sqrt(2 * np.pi)))
        return f"Gaussian noise with standard deviation {deviation}."
    if target is Target.MEDIAN:
        return f"Laplace noise with scale {_number(0.5 / float(noise(0)))}."
    name = "Von Mises noise" if target is Target.CIRCULAR_MEAN else "Noise"
    if probe.period:
        name += f" on a circle of circumference {_number(probe.period)},"
    return f"{name} with a density proportional to exp(-loss)."


def teaches(probe: Probe, lesson: Lesson) -> str:
    number = _number(lesson.number, 0.5, 1)
    share = _number(100 * lesson.number, 50, 100)
    words = lesson.target.value.format(number=number, share=share, output=probe.label)
    if lesson.target is Target.RESCALED and lesson.number == 1:
        words = f"The true probability: the best {probe.label} is the true log-odds."
    if lesson.target is Target.DISTORTED and lesson.forecasts:
        told = _number(np.interp(lesson.number, *lesson.forecasts).round(5))
        rest = " and the rest are equally likely" if probe.classes > 2 else ""
        if told != number:  # The fault may lie with other classes.
            words += f" When class 1 has probability {number}{rest}, no forecast does"
            words += f" better than {told}."
    return words


def relates(probe: Probe, is_likelihood: bool, target: Target) -> str:
    if target is Target.NOTHING:
        return (
            "Where no expected loss is least, it measures no distance from the truth."
        )
    verdict, gap = "", "measured from its own best answer, not from the truth"
    if target in (Target.PROBABILITY, Target.RESCALED):
        opening = "It" if target is Target.PROBABILITY else "Once rescaled, it"
        verdict = f"{opening} is proper: the truth is the one best forecast. "
        gap = f"{'the KL' if is_likelihood else 'a'} divergence from the truth"
    elif probe.kind is Kind.CLASS and probe.output != "score":
        verdict = "It is not proper: a false forecast can do as well, or better. "
    elif target is Target.MEAN:
        gap = "a Bregman divergence, such as the squared bias, from the true mean"
    elif target in (Target.MEDIAN, Target.QUANTILE):
        gap = f"zero at the true {target.name.lower()}. It grows with the distance "
        gap += "from there, and with the probability that lies in between"
    elif is_likelihood:
        gap = "the KL divergence from the true distribution to the model's, less the "
        gap += "smallest that any prediction can reach"
    excess = "Its excess risk (the expected loss above the least possible)"
    return f"{verdict}{excess} is {gap}."


def caveat(probe: Probe) -> str:
    tried = _TRIED.get(probe.kind, "y at many scales")
    tried = f"{probe.classes} classes" if probe.kind is Kind.CLASS else tried
    if probe.output in ("logit", "score_gap"):
        tried += f", reading sigmoid({probe.output}) as the forecast"
    return (
        f"This is numerical evidence, not proof, from trials with {tried}. It "
        "describes a model that is free to predict anything, given unlimited data."
    )
