"""Steps from one row to the next: the chances of outcomes, and the costs of changing action."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from leastcost.decisions.base_rates import SUM_TOLERANCE
from leastcost.decisions.named import positions_of
from leastcost.errors import InputError, listing
from leastcost.modelfile import check_array, stored
from leastcost.tables.labels import label_text

# The first rows of a few sequences say little, so this many more are added at the overall rates.
_IMAGINED_STARTS = 5


@stored("transitions")
@dataclass(frozen=True)
class Transitions:
    """`matrix[i, j]` is the chance of `outcomes[j]` after `outcomes[i]`.

    `initial` is the chance of each in a sequence's first row, or None for the training rates.
    """

    outcomes: tuple[Any, ...]
    matrix: np.ndarray
    initial: np.ndarray | None = None

    @classmethod
    def counted(
        cls, outcomes: Sequence[Any], codes: np.ndarray, starts: np.ndarray
    ) -> "Transitions":
        """From codes in order. One imagined step at the overall rates keeps every step possible."""
        size = len(outcomes)
        rates = np.bincount(codes, minlength=size) / len(codes)
        steps = np.delete(codes[:-1].astype(np.intp) * size + codes[1:], starts[1:-1] - 1)
        counts = np.bincount(steps, minlength=size * size).reshape(size, size) + rates
        first = np.bincount(codes[starts[:-1]], minlength=size) + _IMAGINED_STARTS * rates
        return cls(tuple(outcomes), counts / counts.sum(axis=1, keepdims=True), first / first.sum())

    @classmethod
    def given(cls, steps: Any, outcomes: Sequence[Any]) -> "Transitions":
        """In the order of `outcomes`, from other `Transitions`, {from: {to: chance}} or a file."""
        if isinstance(steps, Transitions):
            places = positions_of(steps.outcomes, outcomes, "The transitions", "outcome")
            matrix, initial = np.eye(len(outcomes)), np.zeros(len(outcomes))
            matrix[np.ix_(places, places)] = steps.matrix
            initial[places] = 0 if steps.initial is None else steps.initial
            return cls(tuple(outcomes), matrix, initial if initial.any() else None)
        matrix = _grid(steps, outcomes, "The transitions", "outcome")
        totals = matrix.sum(axis=1)
        if (wrong := ~(np.abs(totals - 1) <= SUM_TOLERANCE)).any():
            raise InputError(
                f"The transitions from {label_text(outcomes[wrong.argmax()])!r} sum to "
                f"{totals[wrong.argmax()]:g}. The chances of what follows an outcome must sum to 1."
            )
        return cls(tuple(outcomes), matrix / totals[:, None])

    def check_loaded(self) -> None:
        size = len(self.outcomes)
        check_array(self.matrix, np.float64, (size, size), within=(0, 1))
        if self.initial is not None:
            check_array(self.initial, np.float64, (size,), within=(0, 1))


def switching_costs(given: Any, actions: Sequence[Any]) -> np.ndarray:
    """As (from, to), given one cost for any change of action, {from: {to: cost}} or a file."""
    if isinstance(given, Real):
        return np.where(np.eye(len(actions)), 0, _amount(given, "The cost of switching"))
    costs = _grid(given, actions, "The switching costs", "action")
    if costs.diagonal().any():
        raise InputError(
            "The switching costs charge for keeping an action. Put that in the action's own costs."
        )
    return costs


def _grid(steps: Any, labels: Sequence[Any], what: str, role: str) -> np.ndarray:
    """As (from, to), with 0 for each step that is not named."""
    if isinstance(steps, str | os.PathLike):
        steps = _read_grid(steps)
    if not (isinstance(steps, Mapping) and all(isinstance(r, Mapping) for r in steps.values())):
        raise InputError(
            f"{what} are a {type(steps).__name__}, which does not say which way a step goes. "
            "Write them as {from: {to: number}}."
        )
    grid = np.zeros((len(labels), len(labels)))
    for origin, (label, row) in zip(
        positions_of(list(steps), labels, what, role), steps.items(), strict=True
    ):
        grid[origin, positions_of(list(row), labels, what, role)] = [
            _amount(value, f"{what}: from {label_text(label)!r} to {label_text(to)!r}")
            for to, value in row.items()
        ]
    return grid


def _read_grid(path: str | os.PathLike[str]) -> dict[str, dict[str, Any]]:
    """A table whose rows are labelled 'from X' and whose columns are 'to Y', or the reverse."""
    from leastcost.tables.files.reading import read_table

    frame = read_table(path)
    sides = [
        [str(label).split(maxsplit=1) for label in side]
        for side in (frame[:, 0], frame.columns[1:])
    ]
    words = [{parts[0].lower() if len(parts) == 2 else "" for parts in side} for side in sides]
    if words not in ([{"from"}, {"to"}], [{"to"}, {"from"}]):
        raise InputError(
            f"{path} has the rows {listing(frame[:, 0])} and the columns "
            f"{listing(frame.columns[1:])}. Label the rows 'from X' and the columns 'to Y'."
        )
    steps: dict[str, dict[str, Any]] = {}
    for (_, down), cells in zip(sides[0], frame.iter_rows(), strict=True):
        for (_, across), cell in zip(sides[1], cells[1:], strict=True):
            origin, target = (down, across) if words[0] == {"from"} else (across, down)
            if target in steps.setdefault(origin, {}):
                raise InputError(f"{path} has the step from {origin!r} to {target!r} twice.")
            steps[origin][target] = cell
    return steps


def _amount(value: Any, place: str) -> float:
    try:
        amount = np.inf if str(value).strip().lower() == "never" else float(value)
    except (TypeError, ValueError):
        amount = np.nan
    if not amount >= 0:
        found = "blank" if value is None else repr(value)
        raise InputError(f"{place} is {found}. Give a number of 0 or more.")
    return amount
