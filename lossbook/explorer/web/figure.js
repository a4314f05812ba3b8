// A whole frame: panels and readouts, or a message in their place.

// `request(indices)` is called when the reader asks for other settings.
function createFigure(controls, request) {
  const steering = {
    controls,
    indices: controls.map((control) => control.start),
    move(indices) {
      if (indices.every((index, c) => index === steering.indices[c])) return;
      steering.indices = indices;
      request(indices);
    },
    set: (c, index) => steering.move(steering.indices.map((old, other) => (other === c ? index : old))),
  };
  const stage = createStage(steering);
  const readouts = element("dl", { class: "lossbook-readouts", "aria-live": "polite" });
  const error = element("div", { class: "lossbook-error", role: "alert" });
  const node = element("div", { class: "lossbook-scene", role: "figure" }, error, stage.node, readouts);
  const findRoot = () => node.closest(".lossbook-explorer, .lossbook-figure");

  function draw(frame) {
    fill(error, frame.error ?? "");
    if (frame.error) return;
    node.setAttribute("aria-label", frame.description);
    const readout = ([label, value]) => [
      "div",
      { class: "lossbook-readout" },
      [["dt", {}, label], ["dd", {}, value]],
    ];
    fill(readouts, (frame.readouts ?? []).map(readout));
    readouts.toggleAttribute("data-many", readouts.childElementCount > 4);
    const count = stage.count();
    stage.draw(frame.panels);
    if (count !== stage.count()) refit();
  }

  let arrangedFor;
  function refit() {
    const root = findRoot();
    if (!root?.clientWidth || !stage.count()) return;
    // In a notebook, the controls may arrive after the drawing.
    const inputs = root.querySelectorAll(".lossbook-tray > *").length;
    const circumstances = [root.clientWidth, roomFor(root), stage.count(), inputs].join();
    if (circumstances === arrangedFor) squeeze(root, stage);
    else arrange(root, stage);
    arrangedFor = circumstances;
  }

  // Fitting changes sizes, which an observer may not do to what it observes.
  const observer = new ResizeObserver(() => requestAnimationFrame(refit));
  observer.observe(stage.node);
  observer.observe(stage.content);
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  // For events anywhere in the figure's root, which in a notebook is not there yet.
  function listen(type, respond) {
    addEventListener(type, (event) => event.composedPath().includes(findRoot()) && respond(event), options);
  }
  addEventListener("resize", refit, options);
  listen("focusin", ({ target }) => {
    if (target.matches(":focus-visible")) findRoot().scrollIntoView({ block: "nearest", behavior: "instant" });
  });
  function close() {
    observer.disconnect();
    listening.abort();
  }
  return { node, steering, draw, listen, close };
}
