"""All that an evaluation needs from the features, so that each batch's features can then go."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.decisions.result import Decisions
from leastcost.decisions.sequences import Sequences
from leastcost.errors import notices_held
from leastcost.workflows.inputs import Rows


@dataclass(frozen=True)
class Scored:
    """Rows with their decisions before any limit, and the `hashes` that tell training rows.

    `usual` are the decisions under the model's own costs, if others were given. `foreseen` is
    there if the costs need forecasts. `rival` is what a baseline model made of the same rows.
    """

    rows: Rows
    decisions: Decisions
    hashes: np.ndarray
    usual: Decisions | None = None
    foreseen: np.ndarray | None = None
    rival: Decisions | None = None
    rival_hashes: np.ndarray | None = None

    @classmethod
    def joined(cls, parts: Sequence["Scored"]) -> "Scored":
        joins: dict[type, Any] = {
            Rows: Rows.joined,
            Decisions: Decisions.joined,
            np.ndarray: np.concatenate,
        }
        whole = {
            name: joins[type(value)]([getattr(part, name) for part in parts])
            for name, value in vars(parts[0]).items()
            if value is not None
        }
        return cls(**whole)


@dataclass(frozen=True)
class Scoring:
    """How to score a batch. Only the columns in `kept` stay, or all of them if it is None."""

    model: Any
    costs: Costs
    target: str
    base_rates: Any
    sequences: Sequences | None
    rival: Any
    kept: list[str] | None

    def __call__(self, rows: Rows) -> Scored:
        model, rows = self.model, rows.with_known(self.target)
        table, y = rows.table, rows.required(self.target, "the target")
        hashes = model.row_hashes(table, y)
        decide = partial(
            model.decisions, table, base_rates=self.base_rates, sequences=self.sequences
        )
        scored = Scored(
            rows if self.kept is None else rows.only(self.kept), decide(self.costs), hashes
        )
        with notices_held():  # Deciding said the same.
            if self.costs != model.costs_ and all(map(table.find, model.columns_read())):
                scored = replace(scored, usual=decide())
            if model.takes_new_costs and model.forecasts_.used_in(self.costs):
                scored = replace(scored, foreseen=model.foreseen(table, self.costs))
        if self.rival is None:
            return scored
        with notices_held():  # The notices are about the model that is judged.
            rival = self.rival.decisions(table)
        return replace(scored, rival=rival, rival_hashes=self.rival.row_hashes(table, y))
