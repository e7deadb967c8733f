"""The progress callback: Ctrl-C, the terminal progress bar and the user's callback."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Generator
from typing import Any, TypeAlias

from ._library import OptionsHandle, ProgressCallback, check_status, lib

Progress: TypeAlias = bool | Callable[[float], object] | None

BAR_DELAY_SECONDS = 1.0  # before the progress bar appears, unless progress=True
_BAR_FORMAT = "penreg {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


class _ProgressBar:
    """A tqdm bar that is imported and created only once its delay has elapsed."""

    def __init__(self, is_forced: bool) -> None:
        self.is_forced = is_forced
        self.show_time = time.monotonic() + (0 if is_forced else BAR_DELAY_SECONDS)
        self.bar: Any = None

    def __call__(self, fraction: float) -> None:
        if self.bar is not None:
            self.bar.update(fraction - self.bar.n)
        elif time.monotonic() >= self.show_time:
            from tqdm import tqdm

            is_disabled = False if self.is_forced else None  # None: disabled if stderr is not a TTY
            self.bar = tqdm(
                total=1,
                initial=fraction,
                disable=is_disabled,
                leave=self.is_forced,
                bar_format=_BAR_FORMAT,
            )


def _run_callback(reporter: Any, exceptions: list[BaseException]) -> Generator[int, float, None]:
    """Yield 0 (continue) for each progress report, or 1 (cancel) after any exception.

    Python runs a pending signal handler as soon as it regains control. In a plain function that
    is before any `try` is entered, and ctypes would print the KeyboardInterrupt and drop it.
    A generator resumes inside its `try`.
    """
    try:
        fraction = yield 0
        while True:
            if reporter:
                reporter(fraction)
            fraction = yield 0
    except GeneratorExit:
        raise
    except BaseException as error:
        exceptions.append(error)
    while True:
        yield 1


class ProgressScope:
    """Makes the library calls inside a `with` block interruptible, and reports their progress."""

    def __init__(self, options: OptionsHandle, progress: Progress) -> None:
        self.exceptions: list[BaseException] = []
        self.reporter = progress
        # Only the main thread receives signals. Others take the GIL only to report progress.
        if not progress and threading.current_thread() is not threading.main_thread():
            return
        if not callable(progress) and (progress or (progress is None and sys.stderr)):
            self.reporter = _ProgressBar(is_forced=bool(progress))
        coroutine = _run_callback(self.reporter, self.exceptions)
        next(coroutine)
        callback = ProgressCallback(coroutine.send)
        options.borrowed = (callback,)
        check_status(lib.penreg_options_set_progress(options, callback, None))

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        if isinstance(self.reporter, _ProgressBar) and self.reporter.bar is not None:
            self.reporter.bar.close()
        if self.exceptions:
            raise self.exceptions.pop() from None
