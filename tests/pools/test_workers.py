"""Long tasks on threads. One that is left running crashes Python at its exit, if it is inside OpenMP just then."""

import threading
import time

import pytest
from threadpoolctl import threadpool_info

from faceviz.errors import Cancelled
from faceviz.pools.tasks import run_watched, working_with


@pytest.mark.parametrize("error", [Cancelled, MemoryError, KeyboardInterrupt])
def test_when_one_task_stops_the_others_have_ended_before_the_call_does(error):
    both, ended, before = threading.Barrier(2), [], set(threading.enumerate())

    def stopping(report):
        both.wait(20)
        raise error

    def endless(report):
        both.wait(20)
        try:
            while True:
                time.sleep(0.1)  # Arithmetic that cannot be broken off.
                report(0.5)
        finally:
            ended.append(True)

    with working_with(2, None), pytest.raises(error):
        run_watched([endless, stopping], [1, 1], lambda _: None)
    assert ended
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize("jobs", [1, 2, None])
def test_results_keep_their_order_and_progress_is_weighted_by_cost(jobs):
    seen = []

    def task(name):
        def run(report):
            report(1.0)
            return name, {pool["num_threads"] for pool in threadpool_info()}

        return run

    with working_with(jobs, None):
        assert run_watched([task("a"), task("b")], [3, 1], seen.append) == [("a", {1}), ("b", {1})]
    assert seen in ([0.75, 1.0], [0.25, 1.0])
