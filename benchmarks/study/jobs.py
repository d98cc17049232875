"""The study's unit of work, which is saved when it ends and can be sent to a Dask worker."""

from benchmarks.study.donations import run_donations
from benchmarks.study.gaussians import run_gaussians
from benchmarks.study.trials import run_split

GAUSSIANS, DONATIONS = "gaussians", "donations"


def run_job(job):
    """Plain data for a table's name, or one of the other two, and the number of a split."""
    name, number = job
    other = {GAUSSIANS: run_gaussians, DONATIONS: run_donations}.get(name)
    return run_split(name, number) if other is None else other(number)
