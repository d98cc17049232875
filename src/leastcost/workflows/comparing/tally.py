"""Win-tie-loss counts between methods, over several tables or cost matrices."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from leastcost.costs import Costs
from leastcost.errors import InputError, require_choice
from leastcost.evaluation.estimates import Verdict
from leastcost.evaluation.significance import Record, WinTieLoss, sign_test
from leastcost.tables.targets import complete_column
from leastcost.workflows.comparing.comparison import (
    Methods,
    Plan,
    comparisons,
    named_methods,
)
from leastcost.workflows.comparing.results import TESTS, Comparison, Tally
from leastcost.workflows.comparing.trials import each_warning_once
from leastcost.workflows.history import History
from leastcost.workflows.inputs import PathLike, as_costs, is_path

Matrices = Sequence[Costs | PathLike] | Callable[[Any], Sequence[Costs]]


def compare_many(
    tables: Sequence[Any] | Mapping[str, Any],
    methods: Methods,
    *,
    target: str | None = None,
    costs: Matrices | Costs | PathLike | None = None,
    test: str = "corrected",
    **settings: Any,
) -> Tally:
    """`compare` on each table under each of the costs, counted as wins, ties and losses.

    `costs` may be a function of a table's outcomes, such as `lambda y: random_costs(y, 20)`. With
    `test="bdeltacost"` each split is a trial, and otherwise each comparison is. A learner is
    fitted once a split, however many matrices there are.
    """
    require_choice("test", test, TESTS)
    plan = Plan(test="corrected" if test == "bdeltacost" else test, **settings)
    if costs is not None:
        if plan.numeric:
            raise InputError("A numeric target has no outcomes to cost. Drop one or the other.")
        plan = replace(plan, numeric=False)
    named = named_methods(methods)
    if len(named) < 2:
        raise InputError("Wins and losses need at least two methods. Name another with --method.")
    histories = {name: plan.history(data, target, None) for name, data in _named(tables).items()}
    if test == "bdeltacost" and any(history.numeric for history in histories.values()):
        raise InputError("BDELTACOST compares costs, and the target is a number. Use a t-test.")
    matrices = {name: _matrices(costs, history) for name, history in histories.items()}
    with each_warning_once():
        found = {name: comparisons(h, named, matrices[name], plan) for name, h in histories.items()}
    records = [_record(first, second, found, test) for first, second in combinations(named, 2)]
    most = max(map(len, matrices.values()))
    return Tally(list(named), list(found), most, test, plan.level, records, found)


def verdicts(comparison: Comparison, first: str, second: str, test: str) -> list[Verdict]:
    """The verdicts on `first`: one for each split by "bdeltacost", or else the comparison's own."""
    if test == "bdeltacost":
        results = {result.name: result for result in comparison.methods}
        return comparison.judge.bdeltacost(results[first], results[second])
    [found] = [p for p in comparison.pairs if {p.first, p.second} == {first, second}]
    return ["dearer" if found.verdict == "cheaper" and found.second == first else found.verdict]


def _record(first: str, second: str, found: Mapping[str, list[Comparison]], test: str) -> Record:
    by_table = [
        [verdict for comparison in own for verdict in verdicts(comparison, first, second, test)]
        for own in found.values()
    ]
    leads = [own.count("cheaper") - own.count("dearer") for own in by_table]
    tables = WinTieLoss(sum(n > 0 for n in leads), leads.count(0), sum(n < 0 for n in leads))
    trials = WinTieLoss.of(verdict for own in by_table for verdict in own)
    return Record(first, second, trials, tables, sign_test(tables.wins, tables.losses))


def _named(tables: Any) -> dict[str, Any]:
    if not isinstance(tables, Mapping | list | tuple) or not tables:
        raise InputError("Give the tables as a list, or as a mapping by name, with at least one.")
    if isinstance(tables, Mapping):
        return {str(name): table for name, table in tables.items()}
    named = {str(t) if is_path(t) else f"table {i}": t for i, t in enumerate(tables, start=1)}
    if len(named) < len(tables):
        raise InputError("A table is named twice. Name each one once.")
    return named


def _matrices(costs: Any, history: History) -> list[Costs | None]:
    if callable(costs):
        costs = list(costs(history.y))
    outcomes = complete_column(history.y, history.target)
    labels = outcomes.levels if outcomes.declared else None
    matrices = [
        as_costs(c, labels) for c in (costs if isinstance(costs, list | tuple) else [costs])
    ]
    if not matrices:
        raise InputError("The list of costs is empty. Give at least one.")
    return matrices
