"""Slider to paint in JupyterLab, beside `interact` drawing the same scene."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import Locator, Page

from benchmarks.timing import Row
from tools.chromium import chromium
from tools.contents import ROOT, sources
from tools.explorers import explorers_on
from tools.lab import jupyterlab, run_all

MOVES = 5
AGAINST = "interact with matplotlib"
# The chapter's last cell: a stock twin of each explorer, with the same controls.
TWINS = """
def show_twins(namespace):
    import ipywidgets, matplotlib.pyplot as plt
    from lossbook.explorer import Explorer, picture

    def twin(explorer):
        def redraw(**settings):
            scene = explorer(**settings)
            picture.draw_panels(plt.figure(), scene.panels)
            plt.show()
            print(*scene.readout_lines(), sep="\\n")

        def copy(widget):
            traits = ("options", "min", "max", "step", "value")
            kept = {t: getattr(widget, t) for t in traits if widget.has_trait(t)}
            return type(widget)(**kept)

        controls = {control.name: copy(control.widget) for control in explorer.controls}
        return ipywidgets.interactive(redraw, **controls)

    for explorer in [one for one in namespace.values() if isinstance(one, Explorer)]:
        display(twin(explorer).add_class(f"twin-{explorer.name}"))

show_twins(globals())
"""
# Steps the first slider, or failing that another control, and times each step.
STEP = """async (root, moves) => {
  const find = (selector) => root.querySelector(selector);
  const after = (ms) => new Promise((done) => setTimeout(done, ms));
  const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
  const [grip, menu] = [find(".noUi-handle"), find("select")];
  const at = (name) => +grip.getAttribute(`aria-value${name}`);
  let key = "ArrowRight";
  function step() {
    if (grip) {
      if (at("now") === at("max")) key = "ArrowLeft";
      if (at("now") === at("min")) key = "ArrowRight";
      grip.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    } else if (menu) {
      menu.selectedIndex = (menu.selectedIndex + 1) % menu.length;
      menu.dispatchEvent(new Event("change", { bubbles: true }));
    } else find(".widget-toggle-button:not(.mod-active), input:not(:checked)").click();
  }
  const times = [];
  while (times.length < moves) {
    // A fixed pause would start every step at the same point between two frames.
    do await after(60 + 1000 / 60 * times.length / moves);
    while (kernel.status !== "idle");
    const old = find("img");
    const redrawn = new Promise((done) => {
      const watcher = new MutationObserver(() => {
        if (old && [old, null].includes(find("img"))) return;
        watcher.disconnect();
        done(find("img")?.decode());
      });
      const changes = { subtree: true, childList: true, attributes: true };
      watcher.observe(find(".lossbook-scene") ?? root, changes);
    });
    const start = performance.now();
    step();
    await Promise.race([redrawn, after(30000).then(() => Promise.reject("No redraw"))]);
    await new Promise(requestAnimationFrame);
    await after(0);
    times.push(performance.now() - start);
  }
  return times;
}"""
# Counts the redraws that follow the pointer's release, until half a second has none.
COUNT_LATE_REDRAWS = """(root) => {
  window.lateRedraws = new Promise((done) => {
    addEventListener("pointerup", () => {
      let count = 0;
      let quiet = setTimeout(() => done(count), 500);
      new MutationObserver(() => {
        count++;
        clearTimeout(quiet);
        quiet = setTimeout(() => done(count), 500);
      }).observe(root.querySelector(".lossbook-scene"), { attributes: true });
    }, { capture: true, once: true });
  });
}"""


def rows() -> Iterator[Row]:
    notebooks = [p for p in sources("*.ipynb") if "@explore(" in p.read_text("utf-8")]
    timed, late = zip(*measure(notebooks), strict=True)
    ranked = sorted(timed, key=lambda row: row.ratio)
    what = "JupyterLab, slider to paint"
    middle, worst = ranked[(len(ranked) - 1) // 2], ranked[0]
    yield replace(middle, what=f"{what}: median ratio of {len(ranked)}", target=5)
    yield replace(worst, what=f"{what}: worst ratio ({worst.what})", target=2)
    # One frame may be on its way, one being computed, and one waiting.
    what = "JupyterLab, backlog after a fast drag: worst"
    yield Row(what, max(late), unit="redraws", limit=3)


def measure(notebooks: list[Path]) -> Iterator[tuple[Row, int]]:
    """For each explorer, its row and how many redraws trail a fast drag."""
    with TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "book", Path(folder, "book"))
        with chromium() as browser, jupyterlab(Path(folder)) as lab:
            for path in notebooks:
                name = path.relative_to(ROOT).as_posix()
                notebook = nbformat.read(path, as_version=4)
                notebook.cells.append(nbformat.v4.new_code_cell(TWINS))
                nbformat.write(notebook, Path(folder, name))
                with lab.open(browser, name) as opened:
                    run_all(opened.page)
                    yield from _measure_chapter(opened.page, path)


def _measure_chapter(page: Page, path: Path) -> Iterator[tuple[Row, int]]:
    last = path.read_text("utf-8").count("@explore(") - 1
    page.locator(".widget-interact img").nth(last).wait_for(state="attached")
    page.wait_for_timeout(2000)  # JupyterLab draws the cells out of view at leisure.
    for explorer in explorers_on(page):
        stock = _step_ms(page.locator(f".twin-{explorer.name}"))
        ours = _step_ms(explorer.root)
        row = Row(f"{path.stem}, {explorer.name}", ours, stock, against=AGAINST)
        yield row, _late_redraws(explorer.root)


def _step_ms(root: Locator) -> float:
    root.scroll_into_view_if_needed()
    return median(root.evaluate(STEP, MOVES))


def _late_redraws(root: Locator) -> int:
    """Drag the first slider to one end and then the other, as fast as events go."""
    grip, mouse = root.locator(".noUi-handle").first, root.page.mouse
    if not grip.count():
        return 0
    grip.hover()
    track = root.locator(".noUi-base").first.bounding_box()
    assert track
    root.evaluate(COUNT_LATE_REDRAWS)
    mouse.down()
    for share in 0, 1:
        mouse.move(track["x"] + share * track["width"], track["y"], steps=15)
    mouse.up()
    return root.page.evaluate("lateRedraws")
