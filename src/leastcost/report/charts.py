"""Each chart of a report, with the words that explain it."""

from collections.abc import Callable, Mapping, Sequence

from leastcost.costs.words import in_unit, joined, money, quoted
from leastcost.evaluation.estimates import Interval
from leastcost.evaluation.significance import WinTieLoss
from leastcost.report import specs
from leastcost.report.curves import Curves
from leastcost.report.page import Chart
from leastcost.report.redeciding import CapacityPoint
from leastcost.report.specs import BLUE, DASHED, GREY, INK, PALE, Spec, layer, layered, points

_DIAGONAL = points(x=[0, 1], y=[0, 1])
_MARKER = {"shape": "diamond", "filled": True, "size": 140, "color": INK, "opacity": 1}
_CURVE_HEIGHT = 240


def amounts(title: str, caption: str, axis: str, values: Sequence[tuple[str, float]]) -> Chart:
    scale = max(abs(value) for _, value in values)
    rows = [(name, value, money(value, like=scale)) for name, value in values]
    return Chart(title, caption, specs.whole(specs.bars(rows, axis)))


def intervals(
    title: str,
    caption: str,
    axis: str,
    values: Sequence[tuple[str, float, Interval | None]],
    *,
    like: float,
    zero: bool = True,
) -> Chart:
    rows = [
        {"name": name, "x": value, "label": money(value, like=like)}
        | ({"low": interval.low, "high": interval.high} if interval else {})
        for name, value, interval in values
    ]
    return Chart(title, caption, specs.whole(specs.ranges(rows, axis, zero=zero)))


def saving(interval: Interval, unit: str, like: float) -> Chart:
    return intervals(
        "The saving and its likely range",
        "Adopt only if the whole line is above zero.",
        in_unit("Saving per case", unit),
        [("Saving", interval.estimate, interval)],
        like=like,
    )


def capacity(action: str, curve: Sequence[CapacityPoint], unit: str, per: Sequence[str]) -> Chart:
    rows = [{"x": point.slots, "y": point.cost} for point in curve]
    stated = [
        row | {"label": "the limit"} for row, p in zip(rows, curve, strict=True) if p.is_stated
    ]
    layers = [
        layer("line", rows, {"color": BLUE, "point": {"color": BLUE}}),
        layer("point", stated, _MARKER),
        layer("text", stated, {"align": "left", "dx": 8, "dy": -12}, text="label"),
    ]
    slots = f"Slots for {quoted(action)}" + (f", per {joined(map(quoted, per))}" if per else "")
    x = specs.number("x", slots)
    y = specs.number("y", in_unit("Cost per case", unit))
    return Chart(
        f"Cost against the capacity for {quoted(action)}",
        "What these cases would have cost with fewer or more slots. Where the line is flat, more "
        "slots save nothing.",
        specs.whole(layered(layers, 200, x=x, y=y)),
    )


def win_tie_loss(caption: str, axis: str, records: Mapping[str, WinTieLoss]) -> Chart:
    kinds, rows = ["Wins", "Ties", "Losses"], []
    for name, record in records.items():
        start = 0
        for kind, count in zip(kinds, vars(record).values(), strict=True):
            if count:
                span = {"x": start, "end": start + count, "middle": start + count / 2}
                rows.append({"name": name, "kind": kind, "label": f"{count} {kind[0]}", **span})
            start += count
    x, middle = (
        specs.number(f, axis, axis={"tickMinStep": 1}, nice=False) for f in ("x", "middle")
    )
    fill = {"field": "kind", "scale": {"domain": kinds, "range": [BLUE, PALE, "white"]}}
    ink = {"condition": {"test": "datum.kind == 'Wins'", "value": "white"}, "value": INK}
    layers = [
        layer("bar", rows, {"stroke": INK, "height": 20}, x=x, x2="end", fill=fill),
        layer("text", rows, {}, x=middle, text="label", color=ink),
    ]
    y = specs.names() | {"axis": {"labelLimit": 260}}
    spec = layered(layers, 30 * len(records), y=y)
    return Chart("Wins, ties and losses", caption, specs.whole(spec))


def of_curves(curves: Sequence[Curves]) -> dict[str, Chart]:
    """The ROC curve, the cost curve and the reliability diagram: a panel for each outcome."""
    if not curves:
        return {}
    alone = len(curves) == 1
    outcome = quoted(curves[0].outcome) if alone else "each outcome"

    def chart(title: str, caption: str, panel: Callable[[Curves, bool], Spec]) -> Chart:
        return Chart(
            title, caption, specs.whole(specs.panels({c.outcome: panel(c, alone) for c in curves}))
        )

    return {
        "roc": chart(
            "ROC curve",
            f"How much of {outcome} is caught as more false alarms are allowed. Nearer the top "
            "left is better. The thin line is the convex hull, and a diamond is where the model "
            "works. It can lie off the curve, since the model weighs money as well as chances.",
            _roc,
        ),
        "cost_curve": chart(
            "Cost curve",
            f"The least cost of telling {outcome} from the rest, as misses come to matter more "
            "than false alarms. The dashed roof is the cost without a model."
            + ("" if curves[0].stated_x is None else " The upright line marks the stated costs."),
            _cost_curve,
        ),
        "reliability": chart(
            "Reliability diagram",
            f"The chance that the model gave to {outcome}, against how often it came about. "
            "Lines that cross the diagonal mean that the chances can be taken at their word.",
            _reliability,
        ),
    }


def _roc(curves: Curves, alone: bool) -> Spec:
    roc, hull = curves.roc, curves.roc.hull()
    working = [{"x": x, "y": y, "label": f"chose {name}"} for name, (x, y) in curves.points.items()]
    area = [{"x": 0.97, "y": 0.07, "label": f"area {curves.area:.3f}"}]
    layers = [
        layer("line", _DIAGONAL, DASHED),
        layer("line", points(x=roc.fpr, y=roc.tpr), {"color": BLUE, "order": False}),
        layer(
            "line",
            points(x=hull.fpr, y=hull.tpr),
            {"color": INK, "strokeWidth": 0.7, "order": False},
        ),
        layer("point", working, _MARKER),
        layer("text", area, {"align": "right"}, text="label"),
    ]
    if alone:
        dy = {"expr": "datum.y > 0.1 ? 10 : -6"}
        style = {"align": "left", "dx": 10, "dy": dy, "limit": 150}
        layers.append(layer("text", working, style, text="label"))
    x, y = specs.share("x", "False alarms"), specs.share("y", "Caught")
    return layered(layers, _CURVE_HEIGHT, x=x, y=y)


def _cost_curve(curves: Curves, alone: bool) -> Spec:
    curve = curves.roc.cost_curve()
    layers = [
        layer("line", points(x=[0, 0.5, 1], y=[0, 0.5, 0]), DASHED),
        layer("line", points(x=curve.x, y=curve.y), {"color": BLUE}),
    ]
    if curves.stated_x is not None:
        upright = points(x=[curves.stated_x] * 2, y=[0, 0.5])
        layers.append(layer("line", upright, {"color": INK, "strokeWidth": 1}))
    x = specs.share("x", "Misses' share of the stakes")
    return layered(layers, _CURVE_HEIGHT, x=x, y=specs.share("y", "Normalised cost", 0.5))


def _reliability(curves: Curves, alone: bool) -> Spec:
    bands = curves.reliability
    rows = points(x=bands.predicted, y=bands.observed, low=bands.low, high=bands.high)
    # Most chances of a rare outcome are near zero, where a square-root scale spreads them out.
    marks = [0, 0.05, 0.25, 0.5, 1] if alone else [0, 0.25, 1]
    ticks = {"format": "~%", "values": marks, "labelOverlap": False}
    x, y, low = (
        specs.number(field, title, axis=ticks, domain=[0, 1], type="sqrt")
        for field, title in (("x", "Chance given"), ("y", "Came about"), ("low", "Came about"))
    )
    layers = [
        layer("line", _DIAGONAL, DASHED),
        layer("rule", rows, {"color": GREY}, y=low, y2="high"),
        layer("point", rows, {"filled": True, "color": BLUE, "opacity": 1}),
    ]
    return layered(layers, _CURVE_HEIGHT, x=x, y=y)
