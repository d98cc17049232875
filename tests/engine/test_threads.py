import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from leastcost import InputError
from leastcost.engine.threads import one_blas_thread, parallel_map, thread_count


def test_results_keep_their_order():
    assert parallel_map(lambda x: x * x, range(50), 3) == [x * x for x in range(50)]


def test_work_within_a_worker_stays_on_its_thread():
    def inner_threads(_):
        return set(parallel_map(lambda _: threading.get_ident(), range(8), 4))

    assert [len(threads) for threads in parallel_map(inner_threads, range(4), 2)] == [1] * 4


def test_a_failure_stops_the_other_workers_between_their_items():
    finished = []

    def work(job):
        if job == 0:
            raise ValueError("the first job failed")
        parallel_map(lambda step: finished.append(threading.Event().wait(0.01)), range(3000), 1)

    with pytest.raises(ValueError, match="first job"):
        parallel_map(work, range(2), 2)
    assert len(finished) < 3000


@pytest.mark.parametrize("n_jobs", [0, 1.5, "all"])
def test_a_bad_thread_count_is_refused(n_jobs):
    with pytest.raises(InputError, match="n_jobs"):
        thread_count(n_jobs)


def test_blas_is_held_to_one_thread_in_workers_and_released_afterwards():
    def threads(_=None):
        with one_blas_thread():
            pass
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    threads()
    with threadpool_limits(2, user_api="blas"):
        assert parallel_map(threads, range(4), 2) == [{1}] * 4
        assert threads() == {2}
