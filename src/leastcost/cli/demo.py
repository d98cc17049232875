"""`leastcost demo`."""

from pathlib import Path
from typing import Annotated

import typer

from leastcost import workflows
from leastcost.cli.imports import import_sklearn
from leastcost.cli.options import Jobs, Json
from leastcost.cli.printing import print_json, print_lines, say
from leastcost.cli.progress import working


def demo(
    files: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Just write the demo's tables and costs there."),
    ] = None,
    report: Annotated[
        Path, typer.Option(metavar="FILE.html", help="Where to write the payments' page.")
    ] = Path("leastcost-demo.html"),
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """See the whole job on two small problems. Nothing is downloaded."""
    from leastcost.cli import wording

    import_sklearn()
    if files is not None:
        written = workflows.write_demo_files(files)
        return print_json({"files": written}) if as_json else say(*(f"Wrote {f}." for f in written))
    with working():
        results = workflows.demo(report=report, n_jobs=jobs)
    if as_json:
        return print_json({result.name: result for result in results})
    for result in results:
        fitted, judged = result.fitted, result.evaluation
        assert fitted.costs is not None
        print_lines([result.about, "=" * len(result.about), ""])
        wording.print_costs(fitted.costs)
        say("", f"Learned from {fitted.rows:,} past cases, and tried on {judged.rows:,} new ones:")
        wording.print_judgement(judged, judged.cases)
        say()
    return say(
        f"Wrote {report}: open it in a browser to see the payments as a report.",
        "To try the commands on these tables: leastcost demo --files FOLDER",
        "To start on your own table: leastcost init DATA --target COL -o costs.csv",
    )
