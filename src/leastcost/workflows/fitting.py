"""Fitting a method to a table of past cases."""

from collections.abc import Mapping, Sequence
from typing import Any

from leastcost import deadline
from leastcost.costs import Costs
from leastcost.errors import InputError
from leastcost.policies.explaining.fingerprint import Digest, Fingerprint, group_hashes
from leastcost.tables.files.atomic import check_output
from leastcost.workflows.history import History, read_history
from leastcost.workflows.inputs import PathLike, clock_readings, files_in, paths_among
from leastcost.workflows.large.batches import Batches
from leastcost.workflows.large.population import Population
from leastcost.workflows.large.sampling import Keys, sample_of
from leastcost.workflows.large.workers import workers_for
from leastcost.workflows.loading import Origin
from leastcost.workflows.methods import build_model, find_method
from leastcost.workflows.numeric import fit_numbers, refuse_for_numbers
from leastcost.workflows.showing import ModelSummary, summary_of

_DEFAULT = "auto"


def fit(
    data: Any,
    output: PathLike | None = None,
    *,
    target: str | None = None,
    costs: Costs | PathLike | None = None,
    method: str = "auto",
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    realised: Sequence[str] = (),
    known: Sequence[str] = (),
    weight: str | None = None,
    group: str | None = None,
    time: str | None = None,
    base_rates: Mapping[Any, Any] | None = None,
    calibrate: bool = True,
    numeric: bool | None = None,
    n_jobs: int | None = None,
    random_state: int = 0,
    reading: Mapping[str, Any] | None = None,
    time_budget: float | None = None,
    scheduler: Any = None,
) -> ModelSummary:
    """Fit on a frame or a file, and save the model to `output` if that is given.

    The result holds the model as `.model`. `reading` holds options of `read_table`.
    The default method takes a large table in batches, on a `scheduler` if one is given, and keeps
    to a `time_budget` in seconds.
    """
    if str(output) == "-":
        raise InputError("A model cannot go to standard output. Give the name of a file.")
    if output is not None:
        check_output(output, *paths_among(costs), *files_in(data))
    found = find_method(method.partition(":")[0])
    if found.for_outcomes is None:
        numeric = numeric is not False
    if found.name != _DEFAULT and (time_budget, scheduler) != (None, None):
        option = "--scheduler" if time_budget is None else "--time-budget"
        raise InputError(f"In fit, {option} is for the default method. Leave out one or the other.")
    columns: dict[str, Any] = {"target": target, "weight": weight, "group": group, "time": time}
    columns |= {"costs": costs, "ignore": ignore, "keep": keep, "numeric": numeric}
    settings: dict[str, Any] = {"n_jobs": n_jobs, "random_state": random_state}
    with deadline.budget(time_budget), workers_for(scheduler, n_jobs, data) as workers:
        batches = Batches(data, reading, workers, ignored=ignore)
        may_sample = found.name == _DEFAULT and not numeric
        past, population = _history(batches, columns, may_sample, random_state)
        if past.numeric:
            refuse_for_numbers(realised=realised, known=known, base_rate=base_rates)
            refuse_for_numbers(scheduler=scheduler)
            model = fit_numbers(
                build_model(method, numeric=True, **settings), past, keep, random_state
            )
        else:
            settings |= {"ignore": past.ignore, "keep": list(keep), "base_rates": base_rates}
            settings |= {"realised": list(realised), "known": list(known)}
            model = build_model(method, past.costs, calibrate=calibrate, **settings)
            if population is None:
                model.fit(past.table, past.y, past.weights, past.groups, past.time)
            else:
                population.fit(model)
    roles = {"target": past.target, **past.roles}
    model.origin_ = Origin(method, roles, _latest(past, population), past.declared, _groups(past))
    if output is not None:
        model.save(output)
    return summary_of(model)


def _history(
    batches: Batches, columns: dict[str, Any], may_sample: bool, seed: int
) -> tuple[History, Population | None]:
    """All the past cases, or of a large table a sample and the way to reach the others."""
    # An ARFF file brings its own target and weights, and is read whole.
    if may_sample and batches.is_large and (first := batches.first()).target is None:
        keys = Keys(first.target_name(columns["target"]), columns["weight"], columns["group"], seed)
        if (sample := sample_of(batches, keys)) is not None:
            with sample.placed():
                past = read_history(sample.rows, **columns)
            if not past.numeric:
                return past, Population(batches, sample, past)
    return read_history(batches.whole(), **columns), None


def _latest(past: History, population: Population | None) -> float | None:
    if population is not None and population.latest is not None:
        return population.latest
    times = clock_readings(past.table, past.roles.get("time"))
    return None if times is None else float(times.max())


def _groups(past: History) -> Fingerprint | None:
    if "group" not in past.roles:
        return None
    return Fingerprint.of_digests([Digest.of(group_hashes(past.table.column(past.roles["group"])))])
