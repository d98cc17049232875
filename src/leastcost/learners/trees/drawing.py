"""A tree or a rule as text and as a picture, with the cheapest action at each leaf."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from leastcost.costs import Costs
from leastcost.decisions.rule import expected_costs
from leastcost.errors import InputError
from leastcost.learners.trees.outline import Outline
from leastcost.tables.labels import label_text

Adjustment = Callable[[np.ndarray], np.ndarray]

_MOST_INDENTS = 40
_MOST_CLASSES = 3
_MOST_BOXES = 400
_MOST_LETTERS = 48
_LETTER, _ROW, _GAP, _MARGIN = 7.3, 36, 30, 16  # In pixels, for a 12-pixel monospaced font.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#666666")
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class Verdict(NamedTuple):
    """What a leaf concludes, and the evidence for it."""

    conclusion: str
    evidence: str


def as_text(
    model: Any, costs: Costs | None = None, adjusted: Adjustment | None = None
) -> list[str]:
    """The lines of a tree or a 1R rule. A leaf names its cheapest action, or its likeliest class.

    `adjusted` changes the leaves' probabilities first, as calibration does.
    """
    outline, lines = _outline(model), []
    verdicts = _verdicts(model, outline, costs, adjusted)
    for position, line in enumerate(outline):
        indent = "|   " * min(line.depth - 1, _MOST_INDENTS)
        indent += f"[{line.depth}] " if line.depth - 1 > _MOST_INDENTS else ""
        if position in verdicts:
            conclusion, evidence = verdicts[position]
            lines.append(f"{indent}{line.condition or 'always'}: {conclusion} ({evidence})")
        elif line.depth:
            lines.append(indent + line.condition)
    return lines


def as_svg(model: Any, costs: Costs | None = None, adjusted: Adjustment | None = None) -> str:
    """The same as `as_text`, as an SVG picture. Of a large tree, it shows the top levels."""
    from jinja2 import Environment, PackageLoader

    outline = _outline(model)
    boxes = _boxes(outline, _verdicts(model, outline, costs, adjusted))
    width, height = _place(boxes)
    legend, x = [], float(_MARGIN)
    for position, label in enumerate(_class_names(model)[: len(_COLOURS)]):
        legend.append((x, _COLOURS[position], _short(label)))
        x += 30 + _LETTER * len(_short(label))
    environment = Environment(
        loader=PackageLoader("leastcost.learners.trees"),
        autoescape=True,
        trim_blocks=True,
        finalize=_for_xml,
    )
    template = environment.get_template("tree.svg")
    return template.render(boxes=boxes, legend=legend, width=max(width, x), height=height)


def _outline(model: Any) -> Outline:
    if not hasattr(model, "outline"):
        raise InputError(
            f"A {type(model).__name__} is not one tree or rule, so it cannot be drawn."
        )
    return model.outline()


def _class_names(model: Any) -> list[str]:
    return [label_text(label) for label in getattr(model, "classes_", ())]


def _verdicts(
    model: Any, outline: Outline, costs: Costs | None, adjusted: Adjustment | None
) -> dict[int, Verdict]:
    """The verdict of each leaf, by its position in the outline."""
    leaves = [position for position, line in enumerate(outline) if line.probabilities is not None]
    estimates = np.array([outline[leaf].probabilities for leaf in leaves])
    rows = [_rows(outline[leaf].counts.sum()) for leaf in leaves]
    names = _class_names(model)
    if not names:
        means = [f"{mean:.6g}" for mean in estimates[:, 0]]
        return dict(zip(leaves, map(Verdict, means, rows), strict=True))
    estimates = estimates if adjusted is None else adjusted(estimates)
    evidence = [f"{n}; {_shares(names, p)}" for n, p in zip(rows, estimates, strict=True)]
    conclusions = _conclusions(model.classes_, estimates, costs)
    return dict(zip(leaves, map(Verdict, conclusions, evidence), strict=True))


def _conclusions(classes: np.ndarray, probabilities: np.ndarray, costs: Costs | None) -> list[str]:
    if costs is None:
        return [label_text(label) for label in classes[probabilities.argmax(axis=1)]]
    if costs.columns:
        return [f"depends on {', '.join(costs.columns)}"] * len(probabilities)
    expected = expected_costs(probabilities, costs.array()[:, costs.outcome_codes(classes)])
    return [f"do {label_text(costs.actions[action])}" for action in expected.argmin(axis=1)]


def _rows(weight: float) -> str:
    count = f"{weight:,.1f}".removesuffix(".0")
    return f"{count} row{'' if count == '1' else 's'}"


def _shares(names: list[str], probabilities: np.ndarray) -> str:
    likeliest = np.argsort(-probabilities, kind="stable")[:_MOST_CLASSES]
    return ", ".join(f"{names[k]} {probabilities[k]:.1%}" for k in likeliest if probabilities[k])


@dataclass
class _Box:
    """A node in the picture. `bar` holds each class's start, length and colour, in shares."""

    depth: int
    condition: str
    bar: list[tuple[float, float, str]]
    verdict: Verdict | None
    children: list["_Box"] = field(default_factory=list)
    x: float = 0
    y: float = 0
    width: float = 0

    @property
    def label(self) -> str:
        return _short(self.condition)


def _boxes(outline: Outline, verdicts: dict[int, Verdict]) -> list[_Box]:
    """The nodes of as many whole levels as fit, and at least of the root's branches."""
    per_level = np.bincount([line.depth for line in outline])
    deepest = max(1, int(np.count_nonzero(per_level.cumsum() <= _MOST_BOXES)) - 1)
    boxes: list[_Box] = []
    path: list[_Box] = []
    for position, line in enumerate(outline):
        if line.depth > deepest:
            continue
        verdict = verdicts.get(position)
        if verdict is None and line.depth == deepest:
            verdict = Verdict("…", f"{_rows(line.counts.sum())}; split further")
        box = _Box(line.depth, line.condition or "all rows", _bar(line.counts), verdict)
        path[line.depth :] = [box]
        if line.depth:
            path[-2].children.append(box)
        boxes.append(box)
    return boxes


def _bar(counts: np.ndarray) -> list[tuple[float, float, str]]:
    if len(counts) < 2 or not counts.any():
        return []
    shares = counts / counts.sum()
    starts, last = shares.cumsum() - shares, len(_COLOURS) - 1
    return [(starts[k], shares[k], _COLOURS[min(k, last)]) for k in np.flatnonzero(shares).tolist()]


def _place(boxes: list[_Box]) -> tuple[float, float]:
    """Give each level a column and each leaf a row, and give the size of the whole."""
    widths = np.zeros(max(box.depth for box in boxes) + 1)
    for box in boxes:
        widths[box.depth] = max(widths[box.depth], 16 + _LETTER * len(box.label))
    starts = _MARGIN + (widths + _GAP).cumsum() - (widths + _GAP)
    leaves = [box for box in boxes if not box.children]
    for row, box in enumerate(leaves):
        box.y = _MARGIN + _ROW * (row + 1)
    right = 0.0
    for box in reversed(boxes):
        box.x, box.width = starts[box.depth], widths[box.depth]
        if box.children:
            box.y = (box.children[0].y + box.children[-1].y) / 2
        letters = max(len(box.verdict.conclusion), len(box.verdict.evidence)) if box.verdict else 0
        right = max(right, box.x + box.width + 10 + _LETTER * letters)
    return right + _MARGIN, _MARGIN + _ROW * (len(leaves) + 1)


def _short(text: str) -> str:
    """The text without its middle, if it is long: the end holds the threshold."""
    half = _MOST_LETTERS // 2
    return text if len(text) <= _MOST_LETTERS else f"{text[: half - 1]}…{text[-half:]}"


def _for_xml(value: Any) -> Any:
    if isinstance(value, str):
        return _NOT_IN_XML.sub("\ufffd", value)
    return round(value, 1) if isinstance(value, float) else value
