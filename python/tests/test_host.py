"""The package in a process that forks, exits, limits its threads or limits its address space.

Each test runs in a new interpreter, where a hang ends at the timeout."""

import os
import subprocess
import sys

import pytest

TIMEOUT_SECONDS = 120

PRELUDE = """
import os, resource, threading, time, numpy as np, penreg
X = np.random.default_rng(0).normal(size=(800, 720))
should_stop, has_fitted = threading.Event(), threading.Event()

def fit_until_stopped():
    while not should_stop.is_set():
        penreg.fit(X, X[:, 0], l1_ratio=0, threads=2)
        has_fitted.set()
"""

FORK_DURING_FIT = """
thread = threading.Thread(target=fit_until_stopped, daemon=True)
thread.start()
for _ in range(30):
    time.sleep(0.01)
    child = os.fork()
    if child == 0:
        penreg.fit(X[:, :50], X[:, 0], l1_ratio=0)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
should_stop.set()
thread.join()
"""

EXIT_DURING_FIT = """
threading.Thread(target=fit_until_stopped, daemon=True).start()
has_fitted.wait()
time.sleep({delay_seconds})
"""

# Worker threads run until the end of the call, so the progress callback sees them.
COUNT_WORKERS = """
from threadpoolctl import threadpool_limits

def count_workers(**options):
    initial, added = set(os.listdir("/proc/self/task")), set()
    def record_threads(fraction):
        added.update(set(os.listdir("/proc/self/task")) - initial)
    penreg.cv(X[:, :200], X[:, 0], progress=record_threads, **options)
    return len(added)

default_count = count_workers()
with threadpool_limits(1):
    assert count_workers() == 0
    assert count_workers(threads=2) == 1
with threadpool_limits(1, user_api="blas"):
    assert count_workers() == 0
assert count_workers() == default_count
"""

# Each child starts with OpenBLAS's thread pool stopped by the fork.
SWEEP_ADDRESS_LIMITS = """
def fit_under_limit(headroom_mib):
    with open("/proc/self/statm") as file:
        used_bytes = int(file.read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used_bytes + (headroom_mib << 20),) * 2)
    try:
        penreg.cv(X, X[:, 0], l1_ratio=0, folds=4, threads=4)
    except MemoryError:
        return 42
    return 0

X, exit_codes = X[:, :120].copy(), set()
if {has_parent_fitted}:
    penreg.fit(X, X[:, 0], l1_ratio=0)
for headroom_mib in [*range(2, 160, 6), *range(160, 1200, 50)]:
    child = os.fork()
    if child == 0:
        os._exit(fit_under_limit(headroom_mib))
    exit_codes.add(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
assert exit_codes == {{0, 42}}, exit_codes
"""


def assert_runs_silently(code):
    command = [sys.executable, "-W", "ignore", "-c", PRELUDE + code]
    child = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert (child.returncode, child.stdout, child.stderr) == (0, "", "")


def test_parent_and_child_fit_after_fork_during_a_fit():
    assert_runs_silently(FORK_DURING_FIT)


@pytest.mark.parametrize("delay_seconds", [0.005, 0.02, 0.05, 0.1])
def test_interpreter_exits_while_a_daemon_thread_fits(delay_seconds):
    assert_runs_silently(EXIT_DURING_FIT.format(delay_seconds=delay_seconds))


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="the default is one thread already")
def test_threadpoolctl_limits_the_default_thread_count():
    assert_runs_silently(COUNT_WORKERS)


@pytest.mark.parametrize("has_parent_fitted", [False, True])
def test_fit_succeeds_or_raises_memory_error_under_rlimit_as(has_parent_fitted):
    assert_runs_silently(SWEEP_ADDRESS_LIMITS.format(has_parent_fitted=has_parent_fitted))
