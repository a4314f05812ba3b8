"""An explorer in a running kernel: its ipywidgets controls under an anywidget."""

import traceback
from collections.abc import Callable, Sequence
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets
from IPython import get_ipython
from IPython.display import display

from lossbook.explorer.controls import Control
from lossbook.explorer.page import prompt_html, script, strict_json, style_sheet
from lossbook.explorer.scene import Scene

SceneAt = Callable[[Sequence[int]], Scene]


class Drawing(anywidget.AnyWidget):
    _esm = script("kernel")
    _css = style_sheet("figure", "controls", "kernel")
    name = traitlets.Unicode().tag(sync=True)
    controls: Any = traitlets.List().tag(sync=True)
    # As JSON text, a frame is not walked and compared by each layer that carries it.
    shown = traitlets.Unicode().tag(sync=True)


class View(widgets.VBox):
    """Redraws when a control moves, and moves the controls when a handle does."""

    def __init__(self, name: str, controls: list[Control], scene_at: SceneAt) -> None:
        self.controls = controls
        self.scene_at = scene_at
        self.inputs = [control.widget for control in controls]
        self.drawing = Drawing(name=name, controls=[c.for_script() for c in controls])
        self.drawing.on_msg(self._answer)
        self._moving = False
        self._redraw()
        for control in controls:
            control.widget.description = control.label
            if control.widget.has_trait("indent"):
                control.widget.indent = False
            control.widget.observe(self._redraw, "value")
        self.reset = widgets.Button(description="Reset", tooltip="Reset")
        self.reset.add_class("lossbook-reset")
        self.reset.on_click(lambda _: self.move([c.start for c in controls]))
        self.tray = widgets.Box([*self.inputs, self.reset]).add_class("lossbook-tray")
        super().__init__([self.drawing, self.tray])
        self.add_class("lossbook-explorer").add_class("lossbook-ready")

    def move(self, indices: list[int]) -> None:
        """Set every control, then draw once."""
        self._moving = True
        try:
            for control, index in zip(self.controls, indices, strict=True):
                control.index = index
        finally:
            self._moving = False
        self._redraw()

    def _answer(self, _widget: Any, indices: list[int], _buffers: Any) -> None:
        if not indices:  # The page asks only whether the kernel is there.
            self.drawing.send("here")
            return
        try:
            self.move(indices)
        finally:
            self.drawing.send("moved")  # The page holds its next move until now.

    def _redraw(self, _change: Any = None) -> None:
        if self._moving:
            return
        for control in self.controls:
            control.snap()
        indices = [control.index for control in self.controls]
        try:
            frame = self.scene_at(indices).frame()
        except Exception as error:
            frame = {"error": "".join(traceback.format_exception_only(error))}
        self.drawing.shown = strict_json({"indices": indices, "frame": frame})

    def retire(self, still_used: list[widgets.Widget]) -> None:
        for control in self.inputs:
            control.unobserve(self._redraw, "value")
        owned: list[Any] = [self, self.tray, self.reset, self.drawing, *self.inputs]
        for widget in owned:
            if widget not in still_used:
                for part in (widget, widget.layout, getattr(widget, "style", widget)):
                    part.close()


# Each open view, with the cell that made it and which run of that cell it was.
_open: dict[View, tuple[str, object]] = {}


def open_view(name: str, controls: list[Control], scene_at: SceneAt) -> View:
    """Make a view, and close those that an earlier run of the same cell left."""
    request = getattr(get_ipython(), "parent_header", {})
    cell = _running_cell() or name
    run = request.get("msg_id", object())
    view = View(name, controls, scene_at)
    _open[view] = cell, run
    for old, (its_cell, its_run) in list(_open.items()):
        if its_cell == cell and its_run != run:
            del _open[old]
            old.retire([control for other in _open for control in other.inputs])
    return view


def display_prompt(description: str) -> None:
    """Leave word for whoever opens the saved notebook, if an editor is running it."""
    if _running_cell():
        display({"text/html": prompt_html(description)}, raw=True)


def _running_cell() -> str | None:
    request = getattr(get_ipython(), "parent_header", {})
    return request.get("metadata", {}).get("cellId")
