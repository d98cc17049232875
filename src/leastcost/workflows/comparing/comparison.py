"""Running several methods on the same splits, to see which is really cheapest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from leastcost.costs import Costs
from leastcost.decisions.base_rates import observed_rates, rates_of, reweighted
from leastcost.engine.threads import parallel_map
from leastcost.errors import InputError, listing, notify, require_choice
from leastcost.evaluation.estimates import normal_score
from leastcost.evaluation.folds import Split
from leastcost.evaluation.inputs import Cases, require_rows
from leastcost.evaluation.losses import description_length
from leastcost.evaluation.protocols import Protocol, usable
from leastcost.learners.adapter import new_member
from leastcost.learners.base import Regressor
from leastcost.policies import Decider
from leastcost.policies.base import Policy
from leastcost.policies.preparing.columns import named_columns
from leastcost.policies.preparing.leaks import copied_rows
from leastcost.policies.preparing.outcomes import classes_under
from leastcost.tables.keys import group_codes, time_codes
from leastcost.tables.schema import Schema
from leastcost.tables.targets import numbers_of, row_weights
from leastcost.workflows.comparing.ranking import Judge, Result
from leastcost.workflows.comparing.results import Comparison
from leastcost.workflows.comparing.trials import Runner, each_warning_once
from leastcost.workflows.history import History, read_history
from leastcost.workflows.inputs import PathLike
from leastcost.workflows.large.workers import workers_for
from leastcost.workflows.methods import build_model

Methods = Sequence[Any] | Mapping[str, Any]


@dataclass(frozen=True)
class Plan:
    """How to run a comparison. `compare` takes these by keyword.

    `protocol` is a `Protocol`, its name, or a scikit-learn splitter. `test` is "corrected", or
    "plain" for the textbook t-test alone. `simplest` refits the contenders on all the rows to find
    the shortest description. `base_rates` are the outcomes' true rates. `scheduler` is a Dask
    scheduler's address or a `Client`, whose workers then share the splits and methods.
    """

    protocol: Any = "k-fold"
    test: str = "corrected"
    level: float = 0.95
    simplest: bool = False
    calibrate: bool = True
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    realised: Sequence[str] = ()
    known: Sequence[str] = ()
    weight: str | None = None
    group: str | None = None
    time: str | None = None
    base_rates: Mapping[Any, Any] | None = None
    numeric: bool | None = None
    n_jobs: int | None = None
    random_state: int | None = 0
    reading: Mapping[str, Any] | None = None
    scheduler: Any = None

    def __post_init__(self) -> None:
        require_choice("test", self.test, ["corrected", "plain"])
        normal_score(self.level)

    def history(self, data: Any, target: str | None, costs: Costs | PathLike | None) -> History:
        shared = ("ignore", "keep", "weight", "group", "time", "numeric", "reading")
        roles = {name: getattr(self, name) for name in shared}
        history = read_history(data, target=target, costs=costs, **roles)
        require_rows(len(history.table))
        if history.numeric and (self.simplest or self.base_rates or self.realised or self.known):
            raise InputError(
                f"The target {history.target!r} is a number, so --simplest, --base-rate, "
                "--realised and --known do not apply. Leave them out."
            )
        return history


def compare(
    data: Any,
    methods: Methods,
    *,
    target: str | None = None,
    costs: Costs | PathLike | None = None,
    **settings: Any,
) -> Comparison:
    """Rank methods by their cost on the same held-out rows of a table, or of a table's file.

    `methods` is a list, or a mapping by name, of method names, policies and classifiers. A
    classifier goes inside a `Decider`. A policy that has costs of its own decides by them and is
    charged by `costs`. For a numeric target, they are names or regressors, ranked by squared
    error. `settings` are the fields of `Plan`.
    """
    plan = Plan(**settings)
    named = named_methods(methods)
    history = plan.history(data, target, _own_costs(named) if costs is None else costs)
    with each_warning_once():
        return comparisons(history, named, [history.costs], plan)[0]


def comparisons(
    history: History, methods: Mapping[str, Any], matrices: Sequence[Costs | None], plan: Plan
) -> list[Comparison]:
    """One comparison for each of the costs, all on the same splits."""
    models = {name: _model(method, history, plan) for name, method in methods.items()}
    n_rows = len(history.table)
    if history.numeric:
        y, strata = numbers_of(history.y, history.target), np.zeros(n_rows, dtype=np.intp)
    else:
        classes, y = classes_under(matrices[0], history.y, n_rows)
        matrices, strata = [c or Costs.unit_errors(classes.tolist()) for c in matrices], y
    groups = group_codes(history.groups)
    protocol = Protocol(plan.protocol) if isinstance(plan.protocol, str) else plan.protocol
    is_plain = groups is None and history.time is None and isinstance(protocol, Protocol)
    if is_plain and not history.numeric:
        groups = copied_rows(Schema.learn(history.features), y)
    splits = _splits(protocol, strata, groups, history, plan.random_state)
    if not history.numeric:
        _note_rare(classes, y, protocol)
    share = protocol.training_share if isinstance(protocol, Protocol) else 0.0
    judge = Judge(splits, row_weights(history.weights, n_rows), groups, share, plan.level)
    judges = [_judge(judge, history, y, costs, plan) for costs in matrices]
    runner = Runner(history, y, splits, with_training=share > 0)
    with workers_for(plan.scheduler, plan.n_jobs) as workers:
        by_costs = runner.run(models, matrices, workers)
    found = []
    for judge, trials in zip(judges, by_costs, strict=True):
        ranked = _ranked(history, judge, judge.results(trials), protocol, plan)
        found.append(_with_simplest(ranked, runner, models, plan) if plan.simplest else ranked)
    return found


def named_methods(methods: Methods) -> dict[str, Any]:
    """The methods by name. Estimators of one class are numbered."""
    if isinstance(methods, Mapping):
        named = {str(name): method for name, method in methods.items()}
    elif isinstance(methods, list | tuple):
        named, seen = {}, Counter[str]()
        for method in methods:
            name = method if isinstance(method, str) else type(method).__name__
            seen[name] += 1
            if seen[name] > 1 and isinstance(method, str):
                raise InputError(f"The method {name!r} is named twice. Name each one once.")
            named[name if seen[name] == 1 else f"{name} {seen[name]}"] = method
    else:
        raise InputError(f"methods is {methods!r}. Give a list, such as ['auto', 'forest'].")
    if not named:
        raise InputError("There are no methods to compare. Name some with --method.")
    return named


def _own_costs(methods: Mapping[str, Any]) -> Costs | None:
    """The costs that the policies among the methods bring, if they agree."""
    own = {m.costs for m in methods.values() if isinstance(m, Policy) and m.costs is not None}
    if len(own) > 1:
        raise InputError("The policies have different costs. Give the ones to judge by, as costs=.")
    return own.pop() if own else None


def _model(method: Any, history: History, plan: Plan) -> Any:
    """An unfitted regressor, or a policy whose costs are None unless they are its own."""
    running = {"n_jobs": plan.n_jobs, "random_state": plan.random_state}
    if isinstance(method, str):
        model = build_model(method, numeric=history.numeric, calibrate=plan.calibrate, **running)
    elif history.numeric:
        model = new_member(method, Regressor)
    elif isinstance(method, Policy):
        model = clone(method)
    else:
        calibration = "auto" if plan.calibrate else "none"
        model = Decider(None, method, calibration=calibration).set_params(**running)
    if history.numeric:
        return model
    given = {"ignore": history.ignore, "keep": plan.keep, "realised": plan.realised}
    for role, names in {**given, "known": plan.known}.items():
        both = (named_columns(history.table, own, role) for own in (getattr(model, role), names))
        model.set_params(**{role: [name for own in both for name in own]})
    return model.set_params(base_rates=plan.base_rates or model.base_rates)


def _splits(
    protocol: Any, strata: np.ndarray, groups: np.ndarray | None, history: History, seed: Any
) -> list[Split]:
    time = time_codes(history.time)
    if isinstance(protocol, Protocol):
        splits = protocol.splits(strata, groups, time, seed)
    elif hasattr(protocol, "split"):
        splits = usable(list(protocol.split(strata[:, None], strata, groups)))
        _refuse_leaks(splits, groups, time)
    else:
        raise InputError(f"protocol is {protocol!r}. Give a name, a Protocol or a splitter.")
    if (weights := history.weights) is None:
        return splits
    return usable([split for split in splits if all(weights[rows].any() for rows in split)])


def _refuse_leaks(splits: list[Split], groups: np.ndarray | None, time: np.ndarray | None) -> None:
    for train, test in splits:
        if groups is not None and np.isin(groups[test], groups[train]).any():
            raise InputError("The splitter puts a group on both sides. Use a grouped splitter.")
        if time is not None and time[train].max() >= time[test].min():
            raise InputError("The splitter does not go forward in time. Use protocol='k-fold'.")


def _note_rare(classes: np.ndarray, y: np.ndarray, protocol: Any) -> None:
    if isinstance(protocol, Protocol) and protocol.name == "k-fold":
        rare = classes[np.bincount(y) < protocol.n_folds]
        if len(rare):
            notify(
                f"There are fewer rows of {listing(rare)} than the {protocol.n_folds} folds, so "
                "some folds test none, and the comparison says little about such rows."
            )


def _judge(judge: Judge, history: History, y: np.ndarray, costs: Costs | None, plan: Plan) -> Judge:
    if costs is None:
        return replace(judge, targets=y)
    cases, weights = Cases.of(history.y, costs, history.table), judge.weights
    if plan.base_rates:
        usual = observed_rates(cases.outcomes, weights, len(costs.outcomes))
        rates = rates_of(plan.base_rates, costs.outcomes, usual)
        weights = reweighted(cases.outcomes, weights, rates)
    return replace(judge, costs=costs, cases=cases, weights=weights)


def _ranked(
    history: History, judge: Judge, results: list[Result], protocol: Any, plan: Plan
) -> Comparison:
    costs = judge.costs
    name = protocol.name if isinstance(protocol, Protocol) else type(protocol).__name__
    manners = {", forward in time": history.time, ", by group": history.groups}
    return Comparison(
        target=history.target,
        rows=len(history.table),
        measure="cost" if costs else "squared error",
        unit=costs.unit if costs else "",
        protocol=name + "".join(words for words, given in manners.items() if given is not None),
        splits=len(judge.splits),
        test=plan.test,
        level=plan.level,
        baseline=costs.actions[judge.baseline[0]] if costs else None,
        baseline_cost=judge.baseline[1] if costs else None,
        methods=results,
        pairs=judge.pairs(results, corrected=plan.test == "corrected"),
        simplest=None,
        judge=judge,
    )


def _with_simplest(
    found: Comparison, runner: Runner, models: Mapping[str, Any], plan: Plan
) -> Comparison:
    def bits_of(name: str) -> float | None:
        policy = runner.fitted(models[name], found.judge.costs, np.arange(found.rows))
        describe = getattr(getattr(policy, "learner_", None), "description_bits", None)
        if describe is None:
            return None
        probabilities = policy.predict_proba(runner.table)
        y = runner.history.y
        return description_length(describe(), y, probabilities, labels=policy.classes_).total

    names = found.contenders
    lengths = parallel_map(bits_of, names, plan.n_jobs, "Measuring descriptions")
    bits = {name: length for name, length in zip(names, lengths, strict=True) if length is not None}
    if unmeasured := [name for name in names if name not in bits]:
        notify(f"No description length is defined for {listing(unmeasured)}.")
    methods = [replace(result, bits=bits.get(result.name)) for result in found.methods]
    return replace(found, methods=methods, simplest=min(bits, key=bits.__getitem__, default=None))
