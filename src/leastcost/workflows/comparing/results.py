"""What a comparison found, as plain data and in words."""

from dataclasses import dataclass, field
from typing import Any, Literal

from leastcost.costs.words import counted, joined, money, quoted
from leastcost.evaluation.significance import Record
from leastcost.report import Report
from leastcost.workflows.comparing.ranking import Judge, Pair, Result

TESTS = {
    "corrected": "corrected paired t-tests",
    "plain": "plain paired t-tests",
    "bdeltacost": "BDELTACOST on each split",
}


@dataclass(frozen=True)
class Comparison:
    """`methods` from the cheapest to the dearest, and `pairs` with the cheaper one first.

    `baseline` is the cheapest constant action. `simplest` is the method with the shortest
    description among those not shown to be dearer than another, if that was asked for. `judge`
    holds the `splits`, and the `costs`, `cases`, `weights` and `groups` that scored them.
    """

    target: str
    rows: int
    measure: Literal["cost", "squared error"]
    unit: str
    protocol: str
    splits: int
    test: str
    level: float
    baseline: Any
    baseline_cost: float | None
    methods: list[Result]
    pairs: list[Pair]
    simplest: str | None
    judge: Judge = field(repr=False)

    @property
    def best(self) -> Result:
        return self.methods[0]

    @property
    def contenders(self) -> list[str]:
        """The methods that no other was shown to beat."""
        beaten = {pair.second for pair in self.pairs if pair.verdict == "cheaper"}
        return [result.name for result in self.methods if result.name not in beaten]

    @property
    def against_best(self) -> list[Pair]:
        """The best method's pair with each of the others, in their order."""
        return self.pairs[: len(self.methods) - 1]

    @property
    def heading(self) -> str:
        scope = f"{counted(self.splits, 'split')} of {counted(self.rows, 'row')} ({self.protocol})"
        if self.measure != "cost":
            return f"Errors in predicting {quoted(self.target)}, on {scope}"
        return f"Mean cost per case{f' in {self.unit}' if self.unit else ''}, on {scope}"

    @property
    def conclusions(self) -> list[str]:
        best, better = quoted(self.best.name), "cheaper" if self.measure == "cost" else "better"
        beaten = [quoted(pair.second) for pair in self.against_best if pair.verdict == "cheaper"]
        unsure = [pair for pair in self.against_best if pair.verdict != "cheaper"]
        sentences = [f"{best} is {better} than {joined(beaten)}."] if beaten else []
        if unsure:
            others = joined([quoted(pair.second) for pair in unsure], "or")
            sentences.append(f"Cannot tell {best} from {others} on these rows.")
        if any(pair.adjusted_p_value < 1 - self.level for pair in unsure):
            sentences.append("A small p is not enough where a rare, dear error could undo the gap.")
        if self.simplest:
            sentences.append(f"The simplest of the unbeaten methods is {quoted(self.simplest)}.")
        if self.baseline_cost is not None:
            action, cost = quoted(self.baseline), money(self.baseline_cost, self.unit)
            sentences.append(f"The best constant action, {action}, costs {cost} per case.")
            if not any(result.saving and result.saving.low > 0 for result in self.methods):
                sentences.append("No method shows a saving on it.")
        return sentences

    @property
    def notes(self) -> list[str]:
        """How to read the figures."""
        notes = []
        if self.judge.training_share:
            notes.append("The mean is the 0.632 estimate. Intervals are from the rows out of bag.")
        if self.pairs:
            tests = TESTS[self.test] if self.splits > 1 else "paired t-tests on the tested rows"
            allowance = f", allowing for {len(self.pairs)} comparisons" if self.pairs[1:] else ""
            notes.append(f"The p-values are from {tests}, against the first{allowance}.")
        return notes

    def report(self) -> Report:
        """The page that `--report` writes, with its charts."""
        from leastcost.workflows.reporting import of_comparison

        return of_comparison(self)

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


@dataclass(frozen=True)
class Tally:
    """A record for every two methods. `comparisons` has, for each table, one for each costs."""

    methods: list[str]
    tables: list[str]
    matrices: int
    test: str
    level: float
    records: list[Record]
    comparisons: dict[str, list[Comparison]] = field(repr=False)

    @property
    def heading(self) -> str:
        under = f" under {self.matrices:,} cost matrices" if self.matrices > 1 else ""
        tables = counted(len(self.tables), "table")
        return f"Wins-ties-losses on {tables}{under}, by {TESTS[self.test]}"

    def report(self) -> Report:
        """The page that `--report` writes, with its charts."""
        from leastcost.workflows.reporting import of_tally

        return of_tally(self)

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()
