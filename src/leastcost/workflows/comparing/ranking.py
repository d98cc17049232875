"""From each method's trials to a ranked table, with a test between every two methods."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from leastcost.costs import Costs
from leastcost.costs.arrays import of_rows
from leastcost.evaluation.charges import Actions
from leastcost.evaluation.estimates import Difference, Interval, Verdict
from leastcost.evaluation.folds import Split
from leastcost.evaluation.inputs import Cases
from leastcost.evaluation.intervals import coded_difference, coded_interval
from leastcost.evaluation.numeric import NumericErrors, numeric_errors
from leastcost.evaluation.significance import corrected_t_test, holm, plain_t_test
from leastcost.workflows.comparing.trials import Trial


@dataclass(frozen=True)
class Result:
    """One method's mean cost per case, or for a numeric target its mean squared error.

    `spread` is the standard deviation of `by_split`. `interval` and `saving` (on the baseline)
    pool the held-out rows; under the 0.632 bootstrap they leave out the training term. `bits` is
    the description length, where it was asked for. `held_out` has, for each split, the test rows'
    codes of actions or their predicted numbers.
    """

    name: str
    cost: float
    spread: float
    by_split: list[float]
    seconds: float
    interval: Interval | None
    saving: Interval | None
    errors: NumericErrors | None
    held_out: list[np.ndarray] = field(repr=False)
    bits: float | None = None


@dataclass(frozen=True)
class Pair:
    """The first method's cost less the second's, and the verdict on the first.

    `adjusted_p_value` allows for the number of pairs, by Holm's rule. `interval` is the paired
    interval on the held-out rows.
    """

    first: str
    second: str
    difference: float
    p_value: float
    adjusted_p_value: float
    interval: Difference | None
    verdict: Verdict


@dataclass(frozen=True)
class Judge:
    """Scores trials against the truth: `cases` under `costs`, or else the numbers `targets`."""

    splits: list[Split]
    weights: np.ndarray
    groups: np.ndarray | None
    training_share: float
    level: float
    costs: Costs | None = None
    cases: Cases | None = None
    targets: np.ndarray | None = None

    def results(self, trials: Mapping[str, list[Trial]]) -> list[Result]:
        """The methods from the cheapest to the dearest."""
        results = [self._result(name, own) for name, own in trials.items()]
        return sorted(results, key=lambda result: result.cost)

    def pairs(self, results: list[Result], corrected: bool) -> list[Pair]:
        couples = list(combinations(results, 2))
        p_values = [self._p_value(first, second, corrected) for first, second in couples]
        pairs = []
        for (first, second), p, adjusted in zip(couples, p_values, holm(p_values), strict=True):
            gap = first.cost - second.cost
            interval = self.difference(*(np.concatenate(r.held_out) for r in (first, second)))
            # A t-test knows nothing of expensive errors that happen to be absent from the table.
            doubted = corrected and interval is not None and interval.verdict != "cheaper"
            shown = gap < 0 and adjusted < 1 - self.level and not doubted
            verdict: Verdict = "cheaper" if shown else "cannot tell"
            pairs.append(Pair(first.name, second.name, gap, p, float(adjusted), interval, verdict))
        return pairs

    @cached_property
    def baseline(self) -> tuple[int, float]:
        """The constant action that is cheapest on the tested rows, and its mean cost there."""
        means = np.average(self._incurred[self._tested], axis=0, weights=self.weights[self._tested])
        return int(means.argmin()), float(means.min())

    def difference(self, first: Actions, second: Actions) -> Difference | None:
        """The paired interval between two rules' actions on all the splits' test rows in turn."""
        if self._pooled is None:
            return None
        return coded_difference(actions_a=first, actions_b=second, **self._pooled)

    def bdeltacost(self, first: Result, second: Result) -> list[Verdict]:
        """BDELTACOST's verdict on the first method, on each split's test rows."""
        verdicts: list[Verdict] = []
        for (_, rows), a, b in zip(self.splits, first.held_out, second.held_out, strict=True):
            if not self._has_two_units(rows):  # A lone row or group is only redrawn as itself.
                verdicts.append("cannot tell")
                continue
            arrays = self._arrays(rows, self.groups)
            found = coded_difference(actions_a=a, actions_b=b, method="percentile", **arrays)
            verdicts.append(found.verdict)
        return verdicts

    def _result(self, name: str, trials: list[Trial]) -> Result:
        by_split = np.array([self._loss(*pair) for pair in zip(self.splits, trials, strict=True)])
        held_out = [trial.tested for trial in trials]
        answers, rows = np.concatenate(held_out), self._tested
        interval = gap = errors = None
        if self._pooled is not None:
            interval = coded_interval(actions=answers, **self._pooled)
            gap = self.difference(answers, self.baseline[0])
        if self.targets is not None:
            errors = numeric_errors(self.targets[rows], answers, sample_weight=self.weights[rows])
        return Result(
            name=name,
            cost=float(np.average(by_split, weights=self._masses)),
            spread=float(by_split.std(ddof=1)) if len(by_split) > 1 else float("nan"),
            by_split=by_split.tolist(),
            seconds=sum(trial.seconds for trial in trials),
            interval=interval,
            saving=gap.saving if gap else None,
            errors=errors,
            held_out=held_out,
        )

    def _loss(self, split: Split, trial: Trial) -> float:
        train, test = split
        loss = np.average(self._losses(test, trial.tested), weights=self.weights[test])
        if trial.trained is None:
            return float(loss)
        rows, copies = np.unique(train, return_counts=True)
        seen = np.average(self._losses(rows, trial.trained), weights=copies * self.weights[rows])
        return float(self.training_share * seen + (1 - self.training_share) * loss)

    def _losses(self, rows: np.ndarray, answers: np.ndarray) -> np.ndarray:
        if self.targets is not None:
            return (answers - self.targets[rows]) ** 2
        return self._incurred[rows, answers]

    def _p_value(self, first: Result, second: Result, corrected: bool) -> float:
        if len(self.splits) > 1:
            gaps = _equalised(np.subtract(first.by_split, second.by_split), self._masses)
            return corrected_t_test(gaps, self._test_to_train if corrected else 0.0).p_value
        # A single split has no spread of its own, so its rows or groups are the observations.
        rows = self._tested
        gaps = self._losses(rows, first.held_out[0]) - self._losses(rows, second.held_out[0])
        if not self._has_two_units(rows):
            return 1.0
        units = self._units[rows]
        masses, totals = (np.bincount(units, self.weights[rows] * of) for of in (1, gaps))
        seen = masses > 0
        return plain_t_test(_equalised(totals[seen] / masses[seen], masses[seen])).p_value

    def _has_two_units(self, rows: np.ndarray) -> bool:
        return bool(np.ptp(self._units[rows[self.weights[rows] > 0]]))

    def _arrays(self, rows: np.ndarray, groups: np.ndarray | None) -> dict[str, Any]:
        assert self.cases is not None
        return {
            "costs": of_rows(self.cases.costs, rows),
            "outcomes": self.cases.outcomes[rows],
            "weights": self.weights[rows],
            "groups": None if groups is None else groups[rows],
            "level": self.level,
        }

    @cached_property
    def _pooled(self) -> dict[str, Any] | None:
        """The tested rows, if they allow an interval. A row that is tested again counts once."""
        if self.cases is None or not self._has_two_units(self._tested):
            return None
        return self._arrays(self._tested, self._units)

    @cached_property
    def _units(self) -> np.ndarray:
        """Each row's group, or else its own number."""
        return np.arange(len(self.weights)) if self.groups is None else self.groups

    @cached_property
    def _incurred(self) -> np.ndarray:
        assert self.cases is not None
        return self.cases.incurred

    @cached_property
    def _tested(self) -> np.ndarray:
        return np.concatenate([test for _, test in self.splits])

    @cached_property
    def _masses(self) -> np.ndarray:
        return np.array([self.weights[test].sum() for _, test in self.splits])

    @cached_property
    def _test_to_train(self) -> float:
        return len(self._tested) / sum(len(train) for train, _ in self.splits)


def _equalised(means: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """Means of unequal parts, restated so that their plain mean and spread are the pooled ones."""
    pooled = np.average(means, weights=masses)
    return pooled + (means - pooled) * (masses / masses.mean())
