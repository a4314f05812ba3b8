"""The result of `compare`, as text, as HTML and as a figure."""

import textwrap
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from lossbook.contract import Loss
from lossbook.explorer import Panel, Points, Rule, Scene, Segments, Table, Text

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

_KEY = "NLL is in nats a row, on held-out rows; lower is better."
_NEXT = 'For your own model, see the book\'s page "Take it to your model".'
_HOPELESS = 2  # A gap of more nats than this is not allowed to stretch the figure.


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """Noise families ranked on held-out rows, as ``compare`` returns them.

    Attributes:
        best: Of those in ``tied``, the family with the fewest noise parameters, then
            the identity link. It is None if a spike or a skew refutes that family.
        tied: The family with the lowest NLL, and those too close to it to call.
        table: One row for each family, lowest first. ``nll`` is the mean held-out
            NLL in nats, ``difference`` its gap from the first row, with that gap's
            ``standard_error``. ``link`` is ``"identity"`` or ``"log"``, and ``loss``
            is source text to paste into ``lb.fit(loss, X, y)``.
        verdict: The conclusion, in words.
        notes: Rows that drive a gap, how y was rounded, and the like.
        left_out: The families that were not scored, each with the reason.
    """

    best: str | None
    tied: tuple[str, ...]
    table: "DataFrame"
    verdict: str
    notes: tuple[str, ...]
    left_out: dict[str, str]
    _loss: Loss

    @property
    def loss(self) -> Loss:
        """The loss that ``table`` spells for ``best``, as a function for ``fit``."""
        if self.best is None:
            raise ValueError(self.verdict)
        return self._loss

    def scene(self) -> Scene:
        """Each family's gap from the leader, with two standard errors either side."""
        gap, error = self.table.difference, 2 * self.table.standard_error
        edge = 1.1 * max((gap + error)[gap < _HOPELESS].max(), 0.01)
        place, far = -np.arange(len(gap)), gap > edge
        tied = self.table.index.isin(self.tied)
        marks = [
            Rule(x=0),
            Segments(gap - error, place, (gap + error).mask(far), place, color="data"),
            Points(gap[~tied & ~far], place[~tied & ~far], size=4, hollow=True),
            Points(gap[tied], place[tied], size=4, color="model", label="top or tied"),
            Text(edge, place[far], [f"{_nats(g)} →" for g in gap[far]], "end"),
        ]
        panel = Panel(
            marks,
            xlabel="gap in NLL ± 2 standard errors",
            ylabel="",
            xlim=(-0.3 * edge, edge),
            ylim=(0.5 - len(gap), 0.5),
            yticks=dict(zip(place, gap.index, strict=True)),
        )
        return Scene([panel], description=f"The table's gaps. {self.verdict}")

    def figure(self) -> "Figure":
        """The same figure, drawn by matplotlib."""
        return self.scene().figure()

    def _ranking(self) -> Table:
        rows = self.table.iloc[:, :3].map(_nats).itertuples()
        return Table(["family", "NLL", "gap", "s.e."], rows)

    def __repr__(self) -> str:
        verdict, *notes = map(textwrap.fill, [self.verdict, _KEY, *self.notes, _NEXT])
        return "\n".join([verdict, "", repr(self._ranking()), "", *notes])

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(n)}</li>" for n in [_KEY, *self.notes, _NEXT])
        return (
            '<div class="lossbook-report tex2jax_ignore mathjax_ignore" '
            'style="max-width:750px;overflow-wrap:break-word">'
            f"<p><strong>{escape(self.verdict)}</strong></p>{self._ranking().html}"
            f"{self.scene()._repr_html_()}<ul>{notes}</ul></div>"
        )


def _nats(value: float) -> str:
    """Round so that every machine prints the same text."""
    return f"{value:z.3f}" if abs(value) < 1000 else f"{value:.2e}"
