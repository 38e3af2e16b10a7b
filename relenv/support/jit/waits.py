"""Waiting for numba: a clock that leaves the wait out, and a notice that says what it is."""

import gc
import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

NOTICE = "relenv is compiling code for this kind of game. Later runs load it from a cache."
_QUIET_SECONDS, _REPEAT_SECONDS = 0.5, 60

_lock = threading.RLock()
_waits = 0.0, math.inf  # the length of those that are over, and when the current one began
_last_notice = -math.inf


def working_time() -> float:
    """Like `time.perf_counter`, but it stands still while a kernel is compiled or loaded."""
    waited, began = _waits
    return min(time.perf_counter(), began) - waited


@contextmanager
def waiting() -> Iterator[None]:
    """Stop the clock. The garbage collector stops too: it would take a fifth of the wait."""
    global _waits
    with _lock:
        (waited, began), collects = _waits, gc.isenabled()
        _waits = waited, min(began, time.perf_counter())
        gc.disable()
        try:
            yield
        finally:
            if began == math.inf:
                _waits = waited + time.perf_counter() - _waits[1], math.inf
            if collects:
                gc.enable()


def explain_wait() -> None:
    """Log the notice, if the current wait is long enough to be felt."""
    global _last_notice
    now = time.perf_counter()
    if now - _waits[1] > _QUIET_SECONDS and now - _last_notice > _REPEAT_SECONDS:
        _last_notice = now
        logging.getLogger("relenv").warning(NOTICE)
