"""From the results of `evaluate` and `compare` to the plain inputs of their pages."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from leastcost.costs.words import confidence, counted, joined, money, percent, quoted, some_of
from leastcost.evaluation.estimates import Difference, Interval
from leastcost.report import Report
from leastcost.report.comparison_page import Ranked, comparison_report, tally_report
from leastcost.report.evaluation_page import Findings, evaluation_report
from leastcost.report.evidence import Evidence
from leastcost.report.headline import Headline, Option
from leastcost.workflows.comparing.results import Comparison, Tally
from leastcost.workflows.evaluating.evaluation import Evaluation
from leastcost.workflows.evaluating.trial import Trial
from leastcost.workflows.loading import origin_of

_BEST_CONSTANT = "The best constant action"


def evidence_of(trial: Trial) -> Evidence:
    model, decisions, foreseen = trial.model, trial.decisions, None
    # The sliders take the least expected cost, which a tuned threshold or a vote does not.
    if model.takes_new_costs and decisions.expected is not None and decisions.switching is None:
        foreseen = trial.cases.costs if trial.foreseen is None else trial.foreseen
    return Evidence(
        cases=trial.cases,
        decisions=decisions,
        baseline=trial.baseline.actions,
        baseline_switching=trial.baseline.switching,
        foreseen=foreseen,
        level=trial.level,
        n_jobs=model.n_jobs,
    )


def of_evaluation(result: Evaluation) -> Report:
    trial = result.trial
    evidence, plan = evidence_of(trial), trial.decisions.allocation
    allowed = range(evidence.shape[1]) if plan is None else np.flatnonzero(plan.unconstrained)
    is_default = result.baseline_kind == "constant" and result.baseline == result.constant
    uses = zip(plan.limited if plan else (), result.limits, strict=True)
    splits = {
        "periods": (trial.roles.get("time"), result.periods),
        "segments": (result.segment, result.segments),
    }
    findings = Findings(
        headline=_headline(result, is_default),
        difference=_as_difference(_saving(result)),
        baseline_name=result.baseline_name,
        constants=list(map(int, allowed)) if trial.constant is trial.baseline else [],
        limits={action: use.sentence(result.unit) for action, use in uses},
        per=result.limits[0].per if result.limits else [],
        breakdowns={key: (name, parts) for key, (name, parts) in splits.items() if name},
        importance=trial.model.summary_.importance,
        facts=_evaluation_facts(result),
        caveats=result.caveats + _model_caveats(result),
    )
    return evaluation_report(findings, evidence)


def _headline(result: Evaluation, is_default: bool) -> Headline:
    method = origin_of(result.trial.model).method
    options = [
        Option("The model", f"fitted by the method {quoted(method)}", result.cost),
        Option(_BEST_CONSTANT, f"always choosing {quoted(result.constant)}", result.constant_cost),
    ]
    sentences = [result.sentence]
    if not is_default:
        options.insert(0, Option("The current rule", result.baseline_name, result.baseline_cost))
        if result.constant_cost < min(result.cost, result.baseline_cost):
            sentences.append(f"Always choosing {quoted(result.constant)} costs less than both.")
    saving, costs = _saving(result), result.trial.decisions.costs
    return Headline("the model", result.verdict, sentences, saving, result.cases, options, costs)


def _evaluation_facts(result: Evaluation) -> dict[str, str]:
    trial, summary = result.trial, result.trial.model.summary_
    outcomes = trial.decisions.costs.outcomes
    tested = np.bincount(trial.cases.outcomes, minlength=len(outcomes))
    among = "some or all of which are" if result.training_share else "held out from"
    facts = {
        "Rows": counted(result.rows, "row"),
        "Split": f"A separate table, {among} the {counted(summary.rows, 'training row')}",
        "Outcomes here": _rates(dict(zip(outcomes, tested.tolist(), strict=True))),
        "Outcomes in training": _rates(summary.outcome_counts),
    }
    if result.base_rates:
        facts["True base rates, as given"] = _rates(result.base_rates)
    if trial.cases.weights is not None:
        facts["Rows"] += f", weighted to stand for {money(result.cases, like=100)} cases"
    if result.switching_cost is not None:
        paid = money(result.switching_cost, result.unit)
        facts["Switching"] = f"The model's cost includes {paid} per case for changes of action"
    facts |= {f"{role.capitalize()} column": quoted(name) for role, name in trial.roles.items()}
    return facts | _on_ranges(result.level)


def _model_caveats(result: Evaluation) -> list[str]:
    suspects = result.trial.model.summary_.suspects
    if not suspects:
        return []
    return [
        f"The outcome can be told almost from {joined(map(quoted, suspects), 'or')} alone. If that "
        "is known only after the decision, the saving will not come about."
    ]


def of_comparison(found: Comparison) -> Report:
    best, judge = found.best, found.judge
    ranking = [Ranked(best.name, best.cost, best.interval, 0.0, None, None, False)] + [
        Ranked(
            name=method.name,
            cost=method.cost,
            interval=method.interval,
            gap=-pair.difference,
            gap_interval=pair.interval and pair.interval.saving,
            p_value=pair.adjusted_p_value,
            is_beaten=pair.verdict == "cheaper",
        )
        for method, pair in zip(found.methods[1:], found.against_best, strict=True)
    ]
    facts = {
        "Rows": counted(found.rows, "row"),
        "Split": f"{counted(found.splits, 'split')} ({found.protocol}), the same for every method",
        "Target column": quoted(found.target),
    }
    if judge.costs and judge.cases:
        masses = np.bincount(judge.cases.outcomes, judge.weights, len(judge.costs.outcomes))
        facts["Outcomes"] = _rates(dict(zip(judge.costs.outcomes, masses.tolist(), strict=True)))
        facts |= _on_ranges(found.level)
    if found.notes:
        facts["Figures"] = " ".join(found.notes)
    flattered = "The first method was picked on these rows, which flatters it a little."
    pairs = [(pair.first, pair.second, pair.verdict) for pair in found.pairs]
    caveats = [flattered] if pairs else []
    return comparison_report(_best_method(found), found.measure, ranking, pairs, facts, caveats)


def _best_method(found: Comparison) -> Headline:
    best, options = found.best, []
    sentences, verdict = found.conclusions, None
    if (saving := best.saving) is not None and found.baseline_cost is not None:
        gap, constant = _as_difference(saving), f"always choosing {quoted(found.baseline)}"
        sentences, verdict = [gap.sentence(quoted(best.name), constant), *sentences], gap.verdict
        options = [
            Option("The cheapest method", best.name, found.baseline_cost - saving.estimate),
            Option(_BEST_CONSTANT, constant, found.baseline_cost),
        ]
    cases, costs = float(found.judge.weights.sum()), found.judge.costs
    return Headline(quoted(best.name), verdict, sentences, saving, cases, options, costs)


def of_tally(tally: Tally) -> Report:
    firsts: Sequence[Comparison] = [own[0] for own in tally.comparisons.values()]
    tables = zip(tally.tables, firsts, strict=True)
    facts = {
        "Trials": tally.heading,
        "Tables": some_of([f"{name} ({counted(c.rows, 'row')})" for name, c in tables]),
        "Split": joined(dict.fromkeys(first.protocol for first in firsts)),
        "Confidence": confidence(tally.level),
    }
    shared = "Trials on one table share their rows, so they are not independent evidence."
    trials = sum(vars(tally.records[0].trials).values())
    return tally_report(tally.records, facts, [shared] if trials > len(tally.tables) else [])


def _saving(result: Evaluation) -> Interval:
    return Interval(result.saving, result.saving_low, result.saving_high, result.level, result.rows)


def _as_difference(saving: Interval) -> Difference:
    return Difference(-saving.estimate, -saving.high, -saving.low, saving.level, saving.rows)


def _rates(amounts: Mapping[Any, float]) -> str:
    total = sum(amounts.values())
    return some_of([f"{quoted(label)} {percent(n / total)}" for label, n in amounts.items()], 30)


def _on_ranges(level: float) -> dict[str, str]:
    return {
        "Likely ranges": f"{confidence(level)} intervals, which allow for a dear error that "
        "happened not to occur. They hold while new cases are like these, and the costs are right"
    }
