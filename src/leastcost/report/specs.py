"""The few kinds of Vega-Lite spec that the charts are made of.

Users' text goes only into data values and titles. Fields have fixed names, so none of it reaches
an expression. Shape, dash or a label always tells marks apart, and colour merely helps.
"""

from collections.abc import Iterable, Sequence
from typing import Any

Spec = dict[str, Any]

INK, BLUE, GREY, PALE, RED = "#1b2430", "#1f5f99", "#5b6573", "#c5ccd6", "#a3302a"
DASHED = {"color": GREY, "strokeDash": [4, 4], "strokeWidth": 1}

_CONFIG = {
    "font": "Segoe UI, Roboto, Helvetica Neue, Arial, sans-serif",
    "background": "white",
    # Vega-Lite would build each mark's description as an expression, from the axes' titles.
    "aria": False,
    "view": {"stroke": None},
    "title": {"fontSize": 13, "color": INK, "limit": 190},
    "text": {"fontSize": 12, "color": INK},
    "axis": {
        "labelFontSize": 12,
        "labelColor": GREY,
        "labelOverlap": True,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titleColor": GREY,
        "titleLimit": 300,
        "gridColor": "#e8ebef",
        "tickCount": 5,
        "ticks": False,
        "labelPadding": 6,
        "domain": False,
    },
    "axisBand": {"labelColor": INK, "labelOverlap": False, "labelLimit": 170},
    "legend": {"orient": "top", "title": None, "labelFontSize": 12, "symbolType": "square"},
}


def whole(spec: Spec) -> Spec:
    """A spec that stands alone."""
    return {"$schema": "https://vega.github.io/schema/vega-lite/v6.json", "config": _CONFIG} | spec


def layered(layers: Sequence[Spec], height: int, **shared: Spec) -> Spec:
    """Layers on the same axes, whose `shared` channels need only be stated once."""
    return {"width": 480, "height": height, "encoding": shared, "layer": list(layers)}


def layer(mark: str, rows: Iterable[dict[str, Any]], style: Spec, **channels: Any) -> Spec:
    """A channel is a field's name, or a whole definition."""
    encoding = {c: {"field": of} if isinstance(of, str) else of for c, of in channels.items()}
    return {"data": {"values": list(rows)}, "mark": {"type": mark, **style}, "encoding": encoding}


def points(**columns: Iterable[float]) -> list[dict[str, Any]]:
    """Rows of shares, with no more digits than a chart can show."""
    rounded = ([float(f"{value:.4g}") for value in column] for column in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*rounded, strict=True)]


def number(field: str, title: str | None, *, axis: Spec | None = None, **scale: Any) -> Spec:
    channel = {"field": field, "type": "quantitative", "title": title}
    return channel | {"axis": axis or {}, "scale": scale}


def share(field: str, title: str, top: float = 1) -> Spec:
    return number(field, title, axis={"format": "~%"}, domain=[0, top])


def names(field: str = "name") -> Spec:
    """Rows down the side, in the order of the data."""
    return {"field": field, "type": "nominal", "sort": None, "title": None}


def zero_line() -> Spec:
    return layer("rule", [{"x": 0}], {"color": INK}, x={"field": "x", "type": "quantitative"})


def bars(rows: Sequence[tuple[str, float, str]], title: str) -> Spec:
    """A labelled bar for each name, value and label."""
    data = [{"name": name, "x": x, "end": max(x, 0), "label": label} for name, x, label in rows]
    colour = {"condition": {"test": "datum.x < 0", "value": RED}, "value": BLUE}
    # The labels say the values, and the longest needs room beyond its bar.
    low, high = min(0, *(x for _, x, _ in rows)), max(0, *(x for _, x, _ in rows))
    scale = {"domain": [low, high + (high - low) / 3 or 1], "nice": False}
    x, end = (
        number(f, title, axis={"labels": False, "grid": False}, **scale) for f in ("x", "end")
    )
    layers = [
        layer("bar", data, {"height": 16}, x=x, y=names(), color=colour),
        layer("text", data, {"align": "left", "dx": 5}, x=end, y=names(), text="label"),
        zero_line(),
    ]
    return layered(layers, 28 * len(rows))


def ranges(rows: Sequence[dict[str, Any]], title: str, *, zero: bool) -> Spec:
    """For each `name`, a `label`led dot at `x`, and a line from `low` to `high` if it has them."""
    spans = [row for row in rows if "low" in row]
    x, low = (number(field, title, zero=zero, padding=14) for field in ("x", "low"))
    dot = {"filled": True, "size": 110, "color": BLUE, "opacity": 1}
    layers = [
        layer("point", rows, dot, x=x, y=names()),
        layer("text", rows, {"dy": -13}, x=x, y=names(), text="label"),
    ]
    if spans:
        line = {"strokeWidth": 3, "color": BLUE}
        layers.append(layer("rule", spans, line, x=low, x2="high", y=names()))
    return layered([*layers, zero_line()] if zero else layers, 42 * len(rows))


def panels(by_title: dict[str, Spec]) -> Spec:
    """A lone spec as it is, or several as small multiples."""
    if len(by_title) == 1:
        return next(iter(by_title.values()))
    size = {"width": 140, "height": 130} if len(by_title) > 3 else {"width": 270, "height": 200}
    small = [spec | size | {"title": title} for title, spec in by_title.items()]
    return {"concat": small, "columns": 4, "spacing": 16}
