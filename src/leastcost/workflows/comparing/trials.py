"""Fitting each method on each split of a table, in parallel, and keeping what it decided."""

import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone

from leastcost.costs import Costs
from leastcost.decisions.rule import expected_costs
from leastcost.errors import Notice, kind_of, notices_held
from leastcost.evaluation.folds import Split
from leastcost.policies import Decider
from leastcost.tables.table import Table
from leastcost.workflows.history import History
from leastcost.workflows.large.workers import Workers


@dataclass(frozen=True)
class Trial:
    """What one method made of one split: codes of the costs' actions, or predicted numbers.

    `trained` is for the distinct training rows, where the protocol counts them.
    """

    tested: np.ndarray
    trained: np.ndarray | None
    seconds: float


@dataclass(frozen=True)
class Runner:
    """Runs methods on `splits`. `y` holds the codes of the classes, or the target numbers."""

    history: History
    y: np.ndarray
    splits: list[Split]
    with_training: bool

    def run(
        self, models: Mapping[str, Any], matrices: Sequence[Costs | None], workers: Workers
    ) -> list[dict[str, list[Trial]]]:
        """For each of the costs, each method's trials. A numeric target has the costs None."""
        work = [
            (name, split, batch)
            for name, model in models.items()
            for batch in _batches(model, matrices)
            for split in self.splits
        ]

        def attempt(job: tuple[str, Split, list[int]]) -> list[Trial]:
            name, split, batch = job
            return self._trials(models[name], split, [matrices[m] for m in batch])

        results = workers.map(attempt, work, "Comparing")
        trials: list[dict[str, list[Trial]]] = [{name: [] for name in models} for _ in matrices]
        for (name, _, batch), found in zip(work, results, strict=True):
            for position, trial in zip(batch, found, strict=True):
                trials[position][name].append(trial)
        return trials

    def fitted(self, model: Any, costs: Costs | None, train: np.ndarray) -> Any:
        """A copy of the model, fitted on these rows.

        A row that is drawn twice gets twice the weight, so that no inner fold splits the copies.
        """
        history = self.history
        rows, copies = np.unique(train, return_counts=True)
        weights = None if history.weights is None else history.weights[rows]
        if copies.max() > 1:
            weights = copies * (1.0 if weights is None else weights)
        if costs is None:
            return clone(model).fit(self.table.take(rows), self.y[rows], weights)
        groups, times = (None if v is None else v[rows] for v in (history.groups, history.time))
        policy = clone(model).set_params(costs=model.costs or costs)
        table, y = self.table.take(rows), _labels_at(history.y, rows)
        return policy.fit(table, y, weights, groups, times, summarise=False)

    @cached_property
    def table(self) -> Table:
        return self.history.features if self.history.numeric else self.history.table

    def _trials(self, model: Any, split: Split, matrices: list[Any]) -> list[Trial]:
        train, test = split
        rows = np.concatenate([test, np.unique(train)]) if self.with_training else test
        start = time.perf_counter()
        if self._can_learn(train):
            fitted = self.fitted(model, matrices[0], train)
            answers = _answers(fitted, self.table.take(rows), matrices)
        else:
            answers = [np.full(len(rows), self._constant(costs, train)) for costs in matrices]
        seconds = time.perf_counter() - start
        return [
            Trial(answer[: len(test)], answer[len(test) :] if self.with_training else None, seconds)
            for answer in answers
        ]

    def _can_learn(self, train: np.ndarray) -> bool:
        weights = self.history.weights
        seen = self.y[train if weights is None else train[weights[train] > 0]]
        return self.history.numeric or len(np.unique(seen)) > 1

    def _constant(self, costs: Costs, train: np.ndarray) -> int:
        """All that rows of one outcome can teach. Skipping the split would hide its errors."""
        outcomes = costs.outcome_codes(_labels_at(self.history.y, train))
        return int(costs.incurred(outcomes, self.table.take(train)).sum(axis=0).argmin())


@contextmanager
def each_warning_once() -> Iterator[None]:
    """Hold back warnings, then give one of each kind: every split would repeat its own."""
    held: list[tuple[str, type[Warning]]] = []

    def hold(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        held.append((str(message), category))

    with warnings.catch_warnings(action="always", category=Notice):
        warnings.showwarning = hold
        yield
    kinds = {kind_of(text): (text, category) for text, category in sorted(held, key=str)}
    for text, category in kinds.values():
        warnings.warn(text, category, stacklevel=2)


def _batches(model: Any, matrices: Sequence[Costs | None]) -> list[list[int]]:
    """The positions of the costs that one fit can serve. A learner's fit knows no costs."""
    first = matrices[0]
    alike = first and all(c and not c.columns and c.outcomes == first.outcomes for c in matrices)
    if getattr(model, "costs", None) or (alike and type(model) is Decider):
        return [list(range(len(matrices)))]
    return [[position] for position in range(len(matrices))]


def _answers(fitted: Any, table: Table, matrices: list[Any]) -> list[np.ndarray]:
    """The fitted model's codes of actions under each of the costs, or its predicted numbers."""
    with notices_held():  # A category that one split's training rows happen to lack is no news.
        if len(matrices) > 1 and fitted.costs is matrices[0]:  # Not the policy's own costs.
            probabilities = fitted.predict_proba(table)
            arrays = (costs.array()[:, fitted.outcomes_] for costs in matrices)
            return [expected_costs(probabilities, array).argmin(axis=1) for array in arrays]
        predicted = fitted.predict(table)
        return [costs.action_codes(predicted) if costs else predicted for costs in matrices]


def _labels_at(y: Any, rows: np.ndarray) -> Any:
    return y.iloc[rows] if hasattr(y, "iloc") else y[rows]
