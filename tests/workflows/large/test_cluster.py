"""The jobs on a real Dask scheduler with two worker processes, all on 127.0.0.1."""

import os
import signal
import socket
import sys
from contextlib import nullcontext

import dask.dataframe as dd
import polars as pl
import pytest
from distributed import Client, LocalCluster
from polars.testing import assert_frame_equal

import leastcost as lc
from leastcost import progress, workflows
from leastcost.cli.app import run
from leastcost.errors import InputError, Notice
from leastcost.workflows.large import cluster

pytestmark = pytest.mark.usefixtures("small_pieces")


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as running,
        Client(running, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def new(make_payments):
    return make_payments(3000, seed=2)


@pytest.fixture
def new_csv(new, tmp_path):
    new.write_csv(tmp_path / "new.csv")
    return tmp_path / "new.csv"


def tasks_run(client):
    counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
    return [counts[address] for address in sorted(counts)]


def test_the_command_gives_the_same_file_under_limits(client, payment_model, new_csv, monkeypatch):
    monkeypatch.chdir(new_csv.parent)  # The workers are in another folder.
    payment_model.save("m.model")
    line = "decide m.model new.csv --limit review=7 --per day -o"
    before = tasks_run(client)
    assert run(f"{line} shared.csv --scheduler {client.scheduler.address}".split()) == 0
    assert all(now > then for now, then in zip(tasks_run(client), before, strict=True))
    assert run(f"{line} alone.csv".split()) == 0
    shared = pl.read_csv("shared.csv")
    assert_frame_equal(shared, pl.read_csv("alone.csv"), check_exact=True)
    assert (shared["decision"] == "review").sum() == 7 * 20


@pytest.mark.parametrize("has_cluster", [True, False])
def test_a_dask_frame_is_taken_by_partition(client, payment_model, new, has_cluster):
    frame = dd.from_pandas(new.to_pandas(), npartitions=4)
    frame = frame[frame["day"] > "2026-03-06"]  # Leaves a partition empty.
    rows = new.filter(pl.col("day") > pl.date(2026, 3, 6))
    options = {"limits": {"review": "2%"}}
    scheduler = client if has_cluster else None
    decided = workflows.decide(payment_model, frame, scheduler=scheduler, **options)
    assert_frame_equal(decided.frame, payment_model.decide(rows, **options))
    judged = workflows.evaluate(payment_model, frame, scheduler=scheduler, **options)
    assert judged.saving_low == workflows.evaluate(payment_model, rows, **options).saving_low
    with pytest.raises(InputError, match=r"Dask frame. Give it to leastcost.workflows"):
        payment_model.decide(frame)


def test_errors_and_notices_come_back_from_the_workers(client, payment_model, new, new_csv):
    new.with_columns(new["shop"].clone().scatter([0, 2999], "x")).write_csv(new_csv)
    with pytest.warns(Notice, match="in 2 of 3,000 rows"):
        workflows.decide(payment_model, new_csv, scheduler=client)
    new.with_columns(new["a"].cast(pl.String).scatter(2500, "oops")).write_csv(new_csv)
    with pytest.raises(InputError, match=r"Line 2502. Column 'a' holds 'oops' in row 2501"):
        workflows.decide(payment_model, new_csv, scheduler=client)


def test_compare_shares_its_splits(client, new, payment_costs):
    def ranking(**where):
        options = {"target": "outcome", "costs": payment_costs, "protocol": "holdout"}
        found = lc.compare(
            new.head(300), ["logistic", "one-r"], calibrate=False, **options, **where
        )
        return {result.name: result.cost for result in found.methods}

    before = sum(tasks_run(client))
    assert ranking(scheduler=client) == pytest.approx(ranking())
    assert sum(tasks_run(client)) >= before + 20


@pytest.mark.usefixtures("small_samples")
def test_a_fit_on_partitions_sorted_by_outcome_equals_that_on_one_machine(
    client, make_payments, payment_costs, new, tmp_path
):
    frame = dd.from_pandas(make_payments(20_000).sort("outcome").to_pandas(), npartitions=12)
    options = {"target": "outcome", "costs": payment_costs, "ignore": ["day"]}
    before = sum(tasks_run(client))
    assert workflows.fit(frame, tmp_path / "m.model", scheduler=client, **options).rows == 20_000
    assert sum(tasks_run(client)) > before + 3 * 12
    alone = workflows.fit(frame, **options).model
    assert_frame_equal(lc.load(tmp_path / "m.model").decide(new), alone.decide(new))


def test_no_row_is_lost_or_doubled_when_a_worker_is_killed(client, payment_model, new, new_csv):
    workers = client.run(os.getpid)
    victim, steps = min(workers), []

    def advance(size):
        steps.append(size)
        if len(steps) == 2:
            os.kill(workers[victim], signal.SIGKILL)

    with progress.shown_by(lambda *task: nullcontext(advance)):
        workflows.decide(payment_model, new_csv, new_csv.with_name("out.csv"), scheduler=client)
    assert len(steps) > 8
    assert victim not in client.nthreads()
    assert_frame_equal(pl.read_csv(new_csv.with_name("out.csv")), payment_model.decide(new))
    client.wait_for_workers(2)  # Its nanny starts another.


def test_a_scheduler_that_cannot_be_reached(payment_model, new_csv, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            workflows.decide(payment_model, new_csv, new_csv.with_name("o.csv"), scheduler=address)
    assert not new_csv.with_name("o.csv").exists()


def test_without_dask_the_error_names_the_extra(payment_model, new_csv, monkeypatch):
    monkeypatch.delitem(sys.modules, "leastcost.workflows.large.cluster")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"leastcost\[dask\]"):
        workflows.decide(payment_model, new_csv, scheduler="tcp://127.0.0.1:1")
