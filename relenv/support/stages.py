"""Dividing a long game into short kernel calls, between which a deadline and Ctrl-C are seen."""

import time
from collections.abc import Callable, Iterator

STAGE_SECONDS = 0.02
_GROWTH = 16

Stop = Callable[[], bool] | None


def stages(trials: int, stop: Stop = None, most: int = 2**14) -> Iterator[slice]:
    """Slices that cover the trials, each about as many as the caller plays in `STAGE_SECONDS`.

    There is always a first, even if it is empty. `stop` is asked before each of the others.
    None is longer than `most`, which limits the harm when trials suddenly grow slower.
    """
    start, size = 0, 1
    while True:
        began, end = time.perf_counter(), min(start + size, trials)
        yield slice(start, end)
        if end == trials or (stop is not None and stop()):
            return
        spent = max(time.perf_counter() - began, STAGE_SECONDS / _GROWTH)
        start, size = end, min(max(int(size * STAGE_SECONDS / spent), 1), most)
