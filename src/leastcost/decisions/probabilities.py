"""Deciding on probabilities from any model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.costs.costs import require_costs
from leastcost.decisions.base_rates import rates_of
from leastcost.decisions.bayes import bayes_decisions
from leastcost.decisions.result import action_labels
from leastcost.decisions.sequences import Chain, Sequences
from leastcost.errors import InputError, listing
from leastcost.tables.labels import UNMATCHED, label_text, match_labels
from leastcost.tables.table import Table
from leastcost.tables.targets import numbers_of

# Room for float32 and for probabilities exported to three places, for each outcome.
_ROUNDING = 5.01e-4


def decide(
    probabilities: Any,
    costs: Costs,
    data: Any = None,
    limits: Mapping[Any, Any] | None = None,
    per: Any = None,
    base_rates: Mapping[Any, Any] | str | None = None,
    trained_rates: Mapping[Any, Any] | None = None,
    sequences: Sequences | None = None,
) -> Any:
    """The cheapest action for each row, given a frame with a column for each outcome.

    `data` holds the columns that the costs' formulas and `per` read, row for row. `limits` maps
    an action to a number of rows or a share such as "5%", counted in each group of `per`.
    `base_rates` are the true rates, or "estimate", for a model that learned at `trained_rates`.
    `sequences`, for rows in order, needs those too.

    The result has `decision`, `expected_cost`, `p_<outcome>` and `expected_cost_<action>`, and
    `slot_worth_<action>` for each limit. It is a pandas frame with the same index if either
    table is one, and otherwise a polars frame.
    """
    given, table = aligned_tables(probabilities, data)
    values = checked_probabilities(given, require_costs(costs).outcomes)
    if (base_rates is None and sequences is None) != (trained_rates is None):
        raise InputError(
            "trained_rates goes with base_rates or sequences, which need it: the outcomes' rates "
            "in the rows that the model was trained on, as weighted. Give both or neither."
        )
    rates = chain = None
    if trained_rates is not None:
        rates = rates_of(trained_rates, costs.outcomes, None, "trained_rates")
    if sequences is not None:
        chain = Chain(sequences, table, len(values), costs.outcomes, None)
    decisions = bayes_decisions(
        values, costs.array(table), costs, action_labels(costs), rates, base_rates, chain
    )
    source = table if table is not None and table.index is not None else given
    return source.frame_like(decisions.limited(limits, per, table).columns())


def aligned_tables(probabilities: Any, data: Any) -> tuple[Table, Table | None]:
    """The probabilities and the data, once it is clear that they hold the same rows."""
    if not (isinstance(probabilities, Mapping | Table) or hasattr(probabilities, "columns")):
        raise InputError(
            "The probabilities have no column names, so it is not known which outcome each one "
            "is for. Give pd.DataFrame(probabilities, columns=model.classes_, index=X.index), "
            "or dict(zip(model.classes_, probabilities.T))."
        )
    if isinstance(probabilities, Mapping):
        probabilities = {label_text(label): column for label, column in probabilities.items()}
    given = Table.of(probabilities)
    if data is None:
        return given, None
    table = Table.of(data)
    if len(table) != len(given):
        raise InputError(
            f"There are probabilities for {len(given):,} rows and {len(table):,} rows of data. "
            "Give the same rows in the same order."
        )
    if not (given.index is None or table.index is None or given.index.equals(table.index)):
        raise InputError(
            "The probabilities and the data have different indexes, so their rows may not match. "
            "If they are in the same order, build the probabilities with index=data.index."
        )
    return given, table


def checked_probabilities(given: Table, outcomes: tuple[Any, ...]) -> np.ndarray:
    """The probabilities as (rows, outcomes). A column is named `<outcome>` or `p_<outcome>`."""
    positions = match_labels(given.names, outcomes)
    if (positions == UNMATCHED).all():
        positions = match_labels([name.removeprefix("p_") for name in given.names], outcomes)
    if sorted(positions) != list(range(len(outcomes))):
        raise InputError(
            f"The probabilities have the columns {listing(given.names)}; the outcomes are "
            f"{listing(outcomes)}. Give one column for each outcome, under its name."
        )
    _refuse_numbered_by_default(given, outcomes)
    names = [given.names[column] for column in np.argsort(positions)]
    values = np.array([numbers_of(given.column(n), f"The probability of {n!r}") for n in names])
    totals = values.sum(axis=0)
    wrong = (values < 0).any(axis=0) | (np.abs(totals - 1) > _ROUNDING * len(outcomes))
    if wrong.any():
        row = wrong.argmax()
        raise InputError(
            f"The probabilities in row {row + 1} are {values[:, row].round(6).tolist()}, which "
            f"sum to {totals[row]:g}. In each row they must be from 0 to 1, and sum to 1."
        )
    return values.T


def _refuse_numbered_by_default(given: Table, outcomes: tuple[Any, ...]) -> None:
    """pandas numbers unnamed columns 0 and 1, which would pass for 'no' and 'yes'."""
    names = [label_text(outcome) for outcome in outcomes]
    if given.names == ["0", "1"] and not (set(names) & {"0", "1", "False", "True", "0.0"}):
        raise InputError(
            f"The probabilities' columns are only numbered. Name them {listing(outcomes)}, in "
            "the model's order: columns=model.classes_."
        )
