"""The whole job on two small problems: fit on past cases, then evaluate on new ones."""

from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from leastcost.errors import InputError
from leastcost.report import Report, check_report_path
from leastcost.tables.files.writing import write_table
from leastcost.workflows.demo_tables import Problem, payments, tumours
from leastcost.workflows.evaluating.evaluation import Evaluation, evaluate
from leastcost.workflows.fitting import fit
from leastcost.workflows.inputs import PathLike
from leastcost.workflows.showing import ModelSummary, show_costs


@dataclass(frozen=True)
class Demonstration:
    name: str
    about: str
    fitted: ModelSummary
    evaluation: Evaluation

    def report(self) -> Report:
        """The evaluation's page, which says where the data came from."""
        caveats = [f"{self.about}.", *self.evaluation.caveats]
        return replace(self.evaluation, caveats=caveats).report()

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


def demo(*, report: PathLike | None = None, n_jobs: int | None = None) -> list[Demonstration]:
    """Fit the default method on each problem, and evaluate it on held-out rows.

    `report` is where to write the page of the last problem, the payments.
    """
    if report is not None:
        check_report_path(report)
    results = [_demonstrated(problem, n_jobs) for problem in (tumours(), payments())]
    if report is not None:
        results[-1].report().save(report)
    return results


def write_demo_files(folder: PathLike) -> list[str]:
    """Write each problem's past cases, new cases and costs, to try the commands on."""
    tables: dict[Path, pl.DataFrame] = {}
    for problem in (tumours(), payments()):
        parts = {"": problem.past, "_new": problem.new, "_costs": _grid(problem)}
        tables |= {Path(folder, f"{problem.name}{end}.csv"): part for end, part in parts.items()}
    for path, table in tables.items():
        if path.exists() and path.read_bytes() != table.write_csv().encode():
            raise InputError(f"{path} exists, and is not the demo's. Choose another folder.")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for path, table in tables.items():
        write_table(table, path)
    return [str(path) for path in tables]


def _demonstrated(problem: Problem, n_jobs: int | None) -> Demonstration:
    fitted = fit(
        problem.past,
        target=problem.target,
        costs=problem.costs,
        ignore=problem.ignore,
        n_jobs=n_jobs,
    )
    judged = evaluate(fitted.model, problem.new, **problem.judging)
    assert isinstance(judged, Evaluation)
    return Demonstration(problem.name, problem.about, fitted, judged)


def _grid(problem: Problem) -> pl.DataFrame:
    costs = show_costs(problem.costs)
    header = [f"cost in {costs.unit}", *(f"if {outcome}" for outcome in costs.outcomes)]
    rows = [
        [f"do {action}", *(cell if isinstance(cell, str) else f"{cell:g}" for cell in row.values())]
        for action, row in costs.grid.items()
    ]
    return pl.DataFrame(rows, schema=header, orient="row")
