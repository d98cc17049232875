"""Run the study, going on from where it stopped, then write its tables and charts."""

import argparse
import json
import warnings
from pathlib import Path

from benchmarks.study import plan
from benchmarks.study.jobs import DONATIONS, GAUSSIANS, run_job
from benchmarks.study.page import publish
from benchmarks.study.trials import table_names
from leastcost.errors import Notice
from leastcost.tables.files.atomic import replacing
from leastcost.workflows.large.workers import workers_for


def arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.study", description=__doc__)
    parser.add_argument("work", type=Path, help="a folder that keeps each finished split")
    parser.add_argument("--page", type=Path, help="the page to fill in, such as docs/study.md")
    parser.add_argument("--tables", nargs="+", help="only these UCI tables")
    parser.add_argument("--splits", type=int, default=plan.N_SPLITS)
    parser.add_argument("--scheduler", help="a Dask scheduler whose workers have code and data")
    return parser.parse_args()


def main():
    options = arguments()
    options.work.mkdir(parents=True, exist_ok=True)
    tables, numbers = options.tables or table_names(), range(options.splits)
    paths = {
        (name, number): options.work / f"{name}-{number}.json"
        for number in numbers
        for name in [*tables, GAUSSIANS, DONATIONS]
    }
    jobs = [job for job, path in paths.items() if not path.exists()]
    with workers_for(options.scheduler, n_jobs=1) as workers:
        for job, result in zip(jobs, workers.stream(run_job, jobs), strict=True):
            with replacing(paths[job]) as temporary:
                temporary.write_text(json.dumps(result), encoding="utf-8")
            print("Finished", *job, flush=True)

    def results(name):
        return [json.loads(paths[name, number].read_bytes()) for number in numbers]

    splits = [split for name in tables for split in results(name)]
    others = ([row for rows in results(name) for row in rows] for name in (GAUSSIANS, DONATIONS))
    publish(splits, *others, options.page)


if __name__ == "__main__":
    warnings.simplefilter("ignore", Notice)
    main()
