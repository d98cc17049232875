// Draws each chart's Vega-Lite spec as SVG, at the width of its box.
(() => {
  "use strict";

  // The room for a small multiple's axis, and for the names beside bars as a share of the width.
  const AXIS_WIDTH = 65;
  const NAME_SHARE = 0.4;

  function fitted(spec, width) {
    if (spec.concat) {
      // Panels that overflow a little are scaled down by the style sheet.
      const columns = Math.round(width / (spec.concat[0].width + AXIS_WIDTH));
      return { ...spec, columns: Math.max(1, columns) };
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
