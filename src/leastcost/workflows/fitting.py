"""Fitting a method to a table of past cases."""

from collections.abc import Mapping, Sequence
from typing import Any

from leastcost.costs import Costs
from leastcost.errors import InputError
from leastcost.tables.atomic import check_output
from leastcost.workflows.inputs import PathLike, clock_readings, paths_among, read_history
from leastcost.workflows.loading import Origin
from leastcost.workflows.methods import build_model, find_method
from leastcost.workflows.numeric import fit_numbers, refuse_for_numbers
from leastcost.workflows.showing import ModelSummary, summary_of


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
) -> ModelSummary:
    """Fit on a frame or a file, and save the model to `output` if that is given.

    The result holds the model as `.model`. `reading` holds options of `read_table`.
    """
    if str(output) == "-":
        raise InputError("A model cannot go to standard output. Give the name of a file.")
    if output is not None:
        check_output(output, *paths_among(data, costs))
    if find_method(method.partition(":")[0]).for_outcomes is None:
        numeric = numeric is not False
    columns: dict[str, Any] = {"weight": weight, "group": group, "time": time, "ignore": ignore}
    past = read_history(
        data, target=target, costs=costs, keep=keep, numeric=numeric, reading=reading, **columns
    )
    settings: dict[str, Any] = {"n_jobs": n_jobs, "random_state": random_state}
    if past.numeric:
        refuse_for_numbers(realised=realised, known=known, base_rate=base_rates)
        model = fit_numbers(build_model(method, numeric=True, **settings), past, keep, random_state)
    else:
        settings |= {"ignore": past.ignore, "keep": list(keep), "base_rates": base_rates}
        settings |= {"realised": list(realised), "known": list(known)}
        model = build_model(method, past.costs, calibrate=calibrate, **settings)
        model.fit(past.table, past.y, past.weights, past.groups, past.time)
    times = clock_readings(past.table, past.roles.get("time"))
    latest = None if times is None else float(times.max())
    model.origin_ = Origin(method, {"target": past.target, **past.roles}, latest, past.declared)
    if output is not None:
        model.save(output)
    return summary_of(model)
