import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from faceviz import DiagonalGMM, JointBayesian
from faceviz.pools.threads import allowed_cores

RANDOM = np.random.default_rng(0)
PEOPLE = RANDOM.integers(4000, size=20_500)
ROWS = RANDOM.normal(size=(4000, 24))[PEOPLE] + RANDOM.normal(size=(len(PEOPLE), 24))


def results():
    mixture = pickle.loads(pickle.dumps(DiagonalGMM(8, max_iter=3, random_state=0).fit(ROWS)))
    joint = pickle.loads(pickle.dumps(JointBayesian(max_iter=3).fit(ROWS, PEOPLE)))
    return mixture.variances_, mixture.score_samples(ROWS), joint.between_, joint.score_matrix(ROWS[:1500], ROWS[:700])


def assert_identical(first, second):
    for one, other in zip(first, second, strict=True):
        np.testing.assert_array_equal(one, other)


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_results_are_the_same_on_any_number_of_threads_and_none_is_left():
    before, found = threading.enumerate(), []
    for threads in (1, 2, 3):
        with threadpool_limits(threads):
            found.append(results())
            assert blas_threads() <= {threads}
    assert set(threading.enumerate()) <= set(before)
    assert_identical(found[0], found[1])
    assert_identical(found[0], found[2])


def test_two_threads_work_at_once_while_blas_has_one():
    both = threading.Barrier(2, timeout=30)
    with threadpool_limits(2), allowed_cores() as side_by_side:
        assert sorted(side_by_side(lambda _: both.wait(), "ab")) == [0, 1]
        assert blas_threads() <= {1}


@pytest.mark.parametrize("limited", [None, "blas"])
def test_under_a_limit_of_one_the_caller_works_alone(limited, monkeypatch):
    monkeypatch.setattr(threading, "Thread", None)
    with threadpool_limits(1, limited), allowed_cores() as side_by_side:
        assert side_by_side(str, range(3)) == ["0", "1", "2"]


def test_a_helpers_error_reaches_the_caller_and_the_limit_is_lifted():
    caller, both, before = threading.current_thread(), threading.Barrier(2, timeout=30), threading.enumerate()

    def work(_):
        both.wait()
        if threading.current_thread() is not caller:
            raise MemoryError

    with threadpool_limits(2):
        with pytest.raises(MemoryError), allowed_cores() as side_by_side:
            side_by_side(work, "ab")
        assert blas_threads() <= {2}
    assert set(threading.enumerate()) <= set(before)


def test_overlapping_calls_leave_the_limit_as_it_was():
    model = DiagonalGMM(8, max_iter=1, random_state=0).fit(ROWS)
    with threadpool_limits(2), ThreadPoolExecutor(3) as pool:
        assert_identical(list(pool.map(model.score_samples, [ROWS] * 9)), [model.score_samples(ROWS)] * 9)
        assert blas_threads() <= {2}


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_gets_the_same_results():
    with threadpool_limits(2):
        expected = results()
        child = multiprocessing.get_context("fork").Process(target=lambda: assert_identical(results(), expected))
        child.start()
        child.join(60)
        child.kill()
    assert child.exitcode == 0


def test_a_fit_while_python_exits_still_finishes():
    program = """
import atexit, numpy, faceviz
rows = numpy.random.default_rng(0).normal(size=(20_000, 2))
model = faceviz.DiagonalGMM(2, max_iter=2, tol=0)
atexit.register(lambda: print(model.fit(rows).n_iter_))
"""
    environment = {**os.environ, "OMP_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).strip() == "2"
