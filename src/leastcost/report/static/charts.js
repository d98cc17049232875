// Draws each chart's Vega-Lite spec as SVG, at the width of its box.
(() => {
  "use strict";

  // A small multiple with its axes, and the longest name beside a bar as a share of the width.
  const PANEL_WIDTH = 205;
  const NAME_SHARE = 0.4;

  function fitted(spec, width) {
    if (spec.concat) {
      return { ...spec, columns: Math.max(2, Math.floor(width / PANEL_WIDTH)) };
    }
    const axisBand = { ...spec.config.axisBand, labelLimit: NAME_SHARE * width };
    const autosize = { type: "fit-x", contains: "padding" };
    return { ...spec, width, autosize, config: { ...spec.config, axisBand } };
  }

  for (const box of document.querySelectorAll(".chart")) {
    const text = box.firstElementChild.textContent;
    let view, drawnWidth;
    const draw = () => {
      const width = box.clientWidth;
      if (!width || width === drawnWidth) return;
      drawnWidth = width;
      view?.finalize();
      const { spec } = vegaLite.compile(fitted(JSON.parse(text), width));
      view = new vega.View(vega.parse(spec), { renderer: "svg", container: box });
      view.runAsync();
    };
    draw();
    // Drawing changes the box's height, which an observer must not do within its own callback.
    new ResizeObserver(() => requestAnimationFrame(draw)).observe(box);
  }
})();
