"""`explain` measures a loss, and hands what it finds to be worded and drawn."""

import html
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from lossbook.contract import Array, Loss
from lossbook.explanation import wording
from lossbook.explanation.bench import Kind
from lossbook.explanation.density import Density, noise_of
from lossbook.explanation.drawing import draw
from lossbook.explanation.lesson import Target, lesson_on_classes, lesson_on_numbers
from lossbook.explanation.probe import Probe
from lossbook.explanation.shape import Shape
from lossbook.explorer import Scene

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PHONE_COLUMNS = 40
_NAMED = Target.MEAN, Target.MEDIAN, Target.QUANTILE, Target.PROBABILITY, Target.CLASS


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """What :func:`explain` found. It displays as four answers and a figure.

    Attributes:
        name: The loss's name.
        answers: Each of the four questions, with its answer in words.
        convex: Whether the loss is convex in the model's output.
        bounded_influence: Whether the slope stays bounded for an outlier in y or a
            confident mistake. For a probability it is the slope in the logit.
        growth: How the loss grows with the error, in words.
        symmetry: Which errors cost more, in words.
        noise: What :func:`implied_noise` returns, or ``None`` if there is none. The
            second answer then gives the reason.
        predicts: ``"mean"``, ``"median"``, ``"quantile"``, ``"probability"``,
            ``"class"`` or, if the evidence fits none of these, ``"other"``.
        quantile: The level of that quantile or median, and otherwise ``None``.
        proper: Whether the true probability is the one best forecast. It is ``None``
            for a loss on numbers (shares included) or scores.
        forecasts: For a loss on classes, two arrays: true probabilities of class 1,
            and the best forecast (or score) for each. Otherwise ``None``.
        caveat: What the experiments covered.
    """

    name: str
    answers: dict[str, str]
    convex: bool
    bounded_influence: bool
    growth: str
    symmetry: str
    noise: Callable[..., Array] | None
    predicts: str
    quantile: float | None
    proper: bool | None
    forecasts: tuple[Array, Array] | None
    caveat: str
    _draw: Callable[[], Scene] = field(repr=False)

    def scene(self) -> Scene:
        """The figure as plain data, with one panel for each question."""
        return self._draw()

    def figure(self) -> "Figure":
        """A new matplotlib drawing of the scene."""
        return self.scene().figure()

    def __repr__(self) -> str:
        fill = partial(textwrap.fill, width=_PHONE_COLUMNS, break_on_hyphens=False)
        indented = partial(fill, initial_indent="  ", subsequent_indent="  ")
        answers = (f"{fill(q)}\n{indented(a)}" for q, a in self.answers.items())
        text = "\n\n".join([fill(self.name), *answers, fill(self.caveat)])
        return text.encode("ascii", "backslashreplace").decode()

    def _repr_html_(self) -> str:
        answers = "".join(
            f"<p><strong>{q}</strong> {html.escape(wording.typeset_answer(a))}</p>"
            for q, a in self.answers.items()
        )
        return (
            '<div class="lossbook-report" style="overflow-wrap:anywhere">'
            f"<p><code>{html.escape(self.name)}</code></p>{answers}"
            f"{self.scene()._repr_html_()}<p><small>{self.caveat}</small></p></div>"
        )


@np.errstate(all="ignore")
def explain(loss: Loss) -> Explanation:
    """Find out what a loss punishes, assumes and teaches, and how it sees the truth.

    Nothing is looked up. Each claim is made only if seeded trials of many sizes fail to
    refute it, so your own loss serves as well as a built-in one.

    Raises:
        ValueError: If it is no loss, or one row's loss depends on the other rows.

    Examples:
        >>> def late_is_worse(y, prediction):
        ...     return np.maximum(3 * (y - prediction), prediction - y)
        >>> found = explain(late_is_worse)
        >>> found.predicts, found.quantile, found.convex
        ('quantile', 0.75, True)
    """
    probe = Probe(loss)
    shape = Shape(probe)
    noise = noise_of(probe, shape.tails)
    on_classes = probe.kind is Kind.CLASS
    lesson = lesson_on_classes(probe) if on_classes else lesson_on_numbers(probe, shape)
    target, is_score = lesson.target, probe.output == "score"
    density = noise if isinstance(noise, Density) else None
    relates = wording.relates(probe, density is not None, target)
    # A score promises only the class, whatever else can be recovered from it.
    signed = is_score and target in (Target.SIGN, Target.RESCALED)
    promised = Target.CLASS if signed else target
    return Explanation(
        name=probe.loss.name,
        answers={
            "What does it punish?": wording.punishes(probe, shape),
            "What does it assume?": wording.assumes(probe, noise, target),
            "What does it teach a model to predict?": wording.teaches(probe, lesson),
            "How does it relate to the true distribution?": relates,
        },
        convex=shape.convex,
        bounded_influence=shape.bounded,
        growth=wording.growth(probe, shape.tails),
        symmetry=wording.symmetry(probe, shape),
        noise=density,
        predicts=promised.name.lower() if promised in _NAMED else "other",
        quantile=lesson.number if target in (Target.MEDIAN, Target.QUANTILE) else None,
        proper=target is Target.PROBABILITY if on_classes and not is_score else None,
        forecasts=lesson.forecasts,
        caveat=wording.caveat(probe),
        _draw=partial(draw, probe, density, lesson),
    )
