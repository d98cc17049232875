"""Costs read back in sentences, so that a mistaken grid is seen before it is used."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from leastcost.costs.costs import Cell, Costs, normal_form
from leastcost.costs.formula import Formula
from leastcost.costs.rivalry import cheapest_ranges, standing, sure_from
from leastcost.costs.words import capitalised, cell_text, joined, percent, quoted, with_unit
from leastcost.errors import InputError

_EXAMPLE_AMOUNTS = (10.0, 100.0, 1000.0)
_EXAMPLE_CASES = {"low": 0.1, "typical": 0.5, "high": 0.9}
_MOST_ROWS_SOLVED = 30
_MOST_SENTENCES = 12


def cost_sentences(costs: Costs) -> list[str]:
    """What each action costs: the grid, in a form that cannot be read the wrong way round."""
    sentences = []
    for action, cells in zip(costs.actions, zip(*costs.cells, strict=True), strict=True):
        charges = [_charge(cell, costs.unit) for cell in cells]
        if len(set(cells)) == 1:
            clauses = [f"{' '.join(charges[0])} whatever the outcome"]
        else:
            verbs_before = ["", *(verb for verb, _ in charges)]
            clauses = [
                f"{'' if verb == before else verb} {amount} if {quoted(outcome)}".lstrip()
                for (verb, amount), outcome, before in zip(
                    charges, costs.outcomes, verbs_before, strict=False
                )
            ]
        sentences.append(f"Choosing {quoted(action)} {joined(clauses)}.")
    return sentences


def choice_sentences(costs: Costs, data: Any = None) -> list[str]:
    """The break-even probabilities. With formulas they are given for example cases.

    These come from `data`, a table or its `Costs.array`. No sentence holds a value of any row.
    """
    if len(costs.outcomes) > 2 and costs == Costs.unit_errors(costs.outcomes):
        return ["Every error costs 1, so choose the likeliest outcome."]
    if not costs.columns:
        return [capitalised(text) for text in _choices(costs, costs.array()[0], None)]
    examples = _amount_examples(costs) if data is None else _stake_examples(costs, data)
    if not examples:
        return ["The costs differ from case to case, and so do the break-even chances."]
    watched = _riskier_outcome(np.mean(list(examples.values()), axis=0))
    cases_by_text: dict[str, list[str]] = {}
    for case, matrix in examples.items():
        for text in _choices(costs, matrix, watched):
            cases_by_text.setdefault(text, []).append(case)
    opening, closing = (
        (f"Where {costs.columns[0]} is ", "") if data is None else ("With ", " stakes")
    )
    return [f"{opening}{joined(c, 'or')}{closing}, {text}" for text, c in cases_by_text.items()]


def pointless(costs: Costs, data: Any = None) -> list[str]:
    """Sentences on actions that can never win, and on costs that leave nothing to decide.

    Formulas are judged on `data`, a table or its `Costs.array`, or without it on their texts.
    """
    if len(costs.actions) == 1:
        return [f"{quoted(costs.actions[0])} is the only action, so there is nothing to decide."]
    if all(len(set(row)) == 1 for row in costs.cells):
        return ["Every action costs the same, so no decision is better than another."]
    if not costs.columns:
        losers = _beaten_in_matrix(costs)
    else:
        losers = _beaten_as_written(costs) if data is None else _beaten_on_rows(costs, data)
    winners = [action for position, action in enumerate(costs.actions) if position not in losers]
    if len(winners) == 1:
        return [
            f"{quoted(winners[0])} is the cheapest action whatever the outcome, so no model can "
            "do better than always choosing it. Check the costs."
        ]
    return [f"{quoted(costs.actions[a])} can never win: {why}." for a, why in losers.items()]


def typical_costs(costs: Costs, data: Any) -> Costs:
    """The costs of the row of `data` that has the median amount at stake."""
    if not costs.columns:
        return costs
    matrix = _stake_examples(costs, data)["typical"]
    return Costs.matrix(
        matrix, labels=costs.outcomes, actions=costs.actions, rows="outcome", unit=costs.unit
    )


def _charge(cell: Cell, unit: str) -> tuple[str, str]:
    """A verb and an amount."""
    if isinstance(cell, Formula):
        return "costs", f"({cell}) {unit}" if unit else cell.text
    if cell == 0:
        return "costs", "nothing"
    return "costs" if cell > 0 else "earns", with_unit(cell_text(abs(cell)), unit)


def _riskier_outcome(matrix: np.ndarray) -> int:
    """The outcome under which a wrong action costs most, or the last of equals."""
    stakes = normal_form(matrix).max(axis=1)
    return int(np.flatnonzero(stakes == stakes.max())[-1])


def _choices(costs: Costs, matrix: np.ndarray, watched: int | None) -> list[str]:
    if len(costs.outcomes) == 2:
        return [_two_way(costs, matrix, _riskier_outcome(matrix) if watched is None else watched)]
    sentences = _many_way(costs, matrix)
    if len(sentences) <= _MOST_SENTENCES:
        return sentences
    rest = len(sentences) - _MOST_SENTENCES + 1
    return [*sentences[:-rest], f"there are {rest} more such rules."]


def _two_way(costs: Costs, matrix: np.ndarray, watched: int) -> str:
    [low], [high] = cheapest_ranges(matrix[None, [1 - watched, watched]])
    first, *later = [action for action in np.argsort(low) if low[action] < high[action]]
    if not later:
        return f"always choose {quoted(costs.actions[first])}."
    chance = f"the chance of {quoted(costs.outcomes[watched])}"
    clauses = [f"{quoted(costs.actions[first])} while {chance} is below {percent(high[first])}"]
    clauses += [f"{quoted(costs.actions[a])} up to {percent(high[a])}" for a in later[:-1]]
    return f"choose {', '.join(clauses)}, and {quoted(costs.actions[later[-1]])} above that."


def _many_way(costs: Costs, matrix: np.ndarray) -> list[str]:
    best = matrix.argmin(axis=1)
    sentences = []
    for position, action in enumerate(costs.actions):
        if (chances := standing(matrix, position).chances) is None:
            continue
        limits = {k: sure_from(matrix, k) for k in np.flatnonzero(best == position).tolist()}
        conditions = [
            f"the chance of {quoted(costs.outcomes[k])} is above {percent(limit)}"
            for k, limit in limits.items()
            if limit < 1
        ]
        if 0 in limits.values():
            return [f"always choose {quoted(action)}."]
        if conditions:
            sentences.append(f"{quoted(action)} is sure to win once {joined(conditions, 'or')}.")
        else:
            example = joined(_shares(chances, costs.outcomes))
            sentences.append(f"{quoted(action)} wins in cases of doubt, such as {example}.")
    return sentences


def _shares(shares: np.ndarray, labels: Iterable[Any]) -> list[str]:
    pairs = zip(shares, labels, strict=True)
    return [f"{percent(share)} {quoted(label)}" for share, label in pairs if share > 1e-9]


def _amount_examples(costs: Costs) -> dict[str, np.ndarray]:
    """The costs at three round values, where the formulas read a single column of numbers."""
    has_category = any(set(str(cell)) & set("'\"") for row in costs.cells for cell in row)
    if len(costs.columns) > 1 or has_category:
        return {}
    try:
        values = costs.array({costs.columns[0]: _EXAMPLE_AMOUNTS})
    except InputError:  # The formula is not meant for such values.
        return {}
    return dict(zip(map(cell_text, _EXAMPLE_AMOUNTS), values, strict=True))


def _stake_examples(costs: Costs, data: Any) -> dict[str, np.ndarray]:
    values = _values(costs, data)
    rows = _rows_by_stake(values, list(_EXAMPLE_CASES.values()))
    return dict(zip(_EXAMPLE_CASES, values[rows], strict=True))


def _values(costs: Costs, data: Any) -> np.ndarray:
    is_worked_out = isinstance(data, np.ndarray) and data.ndim == 3
    return data if is_worked_out else costs.array(data)


def _rows_by_stake(values: np.ndarray, quantiles: Any) -> np.ndarray:
    stakes = np.einsum("rka->r", np.abs(values - values[:, :, :1]))
    ranks = np.round(np.multiply(quantiles, len(values) - 1)).astype(np.intp)
    return np.argpartition(stakes, ranks)[ranks]


def _beaten_in_matrix(costs: Costs) -> dict[int, str]:
    matrix = costs.array()[0]
    losers = {}
    for action in range(len(costs.actions)):
        if (rivals := standing(matrix, action).rivals) is None:
            continue
        if rivals.max() == 1:
            losers[action] = f"{quoted(costs.actions[rivals.argmax()])} never costs more"
        else:
            others = [
                quoted(a) for a, share in zip(costs.actions, rivals, strict=True) if share > 0
            ]
            losers[action] = f"whatever the chances, {joined(others, 'or')} costs no more"
    return losers


def _beaten_as_written(costs: Costs) -> dict[int, str]:
    def no_dearer(cell: Cell, than: Cell) -> bool:
        return cell == than or (isinstance(cell, float) and isinstance(than, float) and cell < than)

    def beats(rival: int, action: int) -> bool:
        wins_ties = rival < action or any(row[rival] != row[action] for row in costs.cells)
        return wins_ties and all(no_dearer(row[rival], row[action]) for row in costs.cells)

    return {
        action: f"{quoted(costs.actions[rival])} never costs more"
        for action, rival in np.ndindex(len(costs.actions), len(costs.actions))
        if beats(rival, action)
    }


def _beaten_on_rows(costs: Costs, data: Any) -> dict[int, str]:
    values = _values(costs, data)
    if not len(values):
        return {}
    sample = values[_rows_by_stake(values, np.linspace(0, 1, min(_MOST_ROWS_SOLVED, len(values))))]
    doubtful = [
        action
        for action in range(len(costs.actions))
        if all(standing(matrix, action).chances is None for matrix in sample)
    ]
    why = "on every row, whatever the chances, another action costs no more"
    return {action: why for action in doubtful if _never_wins(values, sample, action)}


def _never_wins(values: np.ndarray, sample: np.ndarray, action: int) -> bool:
    """Whether the action provably loses on all rows, as it does on those of the sample."""
    if values.shape[1] == 2:
        low, high = cheapest_ranges(values)
        return not (low[:, action] < high[:, action]).any()
    beaten = np.zeros(len(values), dtype=bool)
    for matrix in sample:
        beaten |= (values @ standing(matrix, action).rivals <= values[:, :, action]).all(axis=1)
    return bool(beaten.all())
