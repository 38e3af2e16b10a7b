"""How rates are measured."""

import statistics
import time
from collections.abc import Callable

Job = Callable[[], int]  # does some work, and says how many units that was
Maker = Callable[[], Job]
Comparison = tuple[str, Maker, str, Maker, float]  # ours, the peer, and the ratio to reach
Measure = tuple[str, Maker, str]  # a name, the job and its unit


def rates(*jobs: Job, rounds: int = 5, seconds: float = 0.1) -> list[float]:
    """Each job's median rate. The jobs take turns, so that drift hits all alike."""
    for job in jobs:
        job()  # compiles, and fills the caches
    found: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, samples in zip(jobs, found, strict=True):
            began, units = time.perf_counter(), 0
            while not units or time.perf_counter() - began < seconds:
                units += job()
            samples.append(units / (time.perf_counter() - began))
    return [statistics.median(samples) for samples in found]
