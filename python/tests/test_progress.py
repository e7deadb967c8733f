"""Long calls: the GIL, Ctrl-C, progress reports and the bar."""

import ctypes
import io
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import penreg
import pytest
from penreg._library import lib
from support import assert_near, make_problem

# Descent alone cannot reach this gap on these columns: only an interruption ends the call soon.
NONCONVERGENT_OPTIONS = {
    "solver": "descent",
    "tol": 1e-15,
    "max_iterations": 10**9,
    "grid_ratio": 1e-9,
}


def run_long_fit(**options):
    return penreg.cv(*make_problem(300, 2000), **options)


class FakeTerminal(io.StringIO):
    def isatty(self):
        return True


def test_progress_increases_to_one_on_calling_thread():
    reports = []
    run_long_fit(progress=lambda fraction: reports.append((fraction, threading.get_ident())))
    fractions, threads = zip(*reports, strict=True)
    assert list(fractions) == sorted(fractions)
    assert fractions[0] < fractions[-1] == 1
    assert set(threads) == {threading.get_ident()}


def test_callback_exception_cancels_call():
    reports = []

    def raise_timeout(fraction):
        reports.append(fraction)
        raise TimeoutError

    with pytest.raises(TimeoutError):
        run_long_fit(progress=raise_timeout)
    assert len(reports) == 1


@pytest.mark.parametrize("progress", [None, False])
def test_sigint_from_another_thread_interrupts_fit(progress):
    X, y = make_problem(200, 2000)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        penreg.fit(X.cumsum(axis=1).cumsum(axis=1), y, progress=progress, **NONCONVERGENT_OPTIONS)
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize(
    ("stream", "delay", "progress", "is_shown"),
    [
        (FakeTerminal, 0, None, True),
        (FakeTerminal, 1e9, None, False),
        (FakeTerminal, 0, False, False),
        (io.StringIO, 0, None, False),
        (io.StringIO, 1e9, True, True),
    ],
)
def test_progress_bar_shows_after_delay_on_terminal_or_when_forced(
    stream, delay, progress, is_shown, monkeypatch
):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr("penreg._progress.BAR_DELAY_SECONDS", delay)
    penreg.fit(*make_problem(100, 500), progress=progress)
    assert ("%|" in sys.stderr.getvalue()) == is_shown


@pytest.mark.parametrize(
    "name",
    [
        "fit",
        "cross_validate",
        "path_predict",
        "moments_add",
        "moments_fit",
        "cv_save_with_metadata",
    ],
)
def test_long_calls_release_the_gil(name):
    assert not getattr(lib, f"penreg_{name}")._flags_ & ctypes._FUNCFLAG_PYTHONAPI


def test_threads_share_inputs_and_have_separate_error_messages():
    X, y = make_problem(60, 200)

    def run_worker(number):
        with pytest.raises(ValueError, match=f"-{number}"):
            penreg.fit(X, y, lambdas=-number)
        return penreg.cv(X, y).mean

    with ThreadPoolExecutor(8) as pool:
        curves = list(pool.map(run_worker, range(1, 17)))
    assert_near(curves, [penreg.cv(X, y).mean] * 16)
