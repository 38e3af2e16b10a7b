"""Running cells in joblib workers or on Ray, and again if their worker dies."""

import logging
import os
import signal
import socket
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing, contextmanager, nullcontext, suppress
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

import psutil
from joblib.externals.loky import ProcessPoolExecutor

from relenv.support.checks import InputError, quote

from .cell import Cell, CellOutput, run_cell

Outcomes = Generator[tuple[Cell, CellOutput | str]]

ATTEMPTS = 3  # at a cell whose worker dies
DIED = f"its worker died {ATTEMPTS} times; it may have crashed or run out of memory"
QUEUED = 2000  # cells handed to a cluster at a time
# Sums split among threads round differently, and workers would compete for the cores.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


def run_cells(cells: Sequence[Cell], workers: int, address: str | None) -> Outcomes:
    """Yield each cell as it ends, with its output or its error. `address` is a Ray cluster's."""
    with nullcontext() if address is None else _connected(address) as ray:
        for attempt in range(1, ATTEMPTS + 1):
            waiting, cells = deque(cells), []
            with closing(_on_ray(waiting, ray) if ray else _on_joblib(waiting, workers)) as ended:
                for cell, outcome in ended:
                    if outcome == DIED and attempt < ATTEMPTS:
                        cells.append(cell)
                    else:
                        yield cell, outcome


def _on_joblib(waiting: deque[Cell], workers: int) -> Outcomes:
    """Each worker is a pool of its own, so that its death touches only its own cell."""
    idle = [_new_worker() for _ in range(min(workers, len(waiting)))]
    running: dict[Future[CellOutput | str], tuple[Cell, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                cell, worker = waiting.popleft(), idle.pop()
                try:
                    running[worker.submit(run_cell, cell)] = cell, worker
                except BrokenExecutor:  # it died between two cells
                    idle.append(_new_worker())
                    yield cell, DIED
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                cell, worker = running.pop(future)
                died = isinstance(future.exception(), BrokenExecutor)
                idle.append(_new_worker() if died else worker)
                yield cell, DIED if died else future.result()
    finally:
        for worker in [*idle, *(worker for _, worker in running.values())]:
            worker.shutdown(kill_workers=True)


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, initializer=end_with, initargs=(os.getpid(),), env=ONE_THREAD)


def end_with(driver: int) -> None:
    """Leave Ctrl-C to the process `driver`, and end this process when that one ends."""

    def watch() -> None:  # not by os.getppid, which on Windows stays the same
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(driver)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _on_ray(waiting: deque[Cell], ray: Any) -> Outcomes:
    # Allowed any retries, Ray would repeat a task that runs out of memory for ever.
    task, running = ray.remote(num_cpus=1, max_retries=0)(run_cell), dict[Any, Cell]()
    try:
        while waiting or running:
            while waiting and len(running) < QUEUED:
                cell = waiting.popleft()
                running[task.remote(cell)] = cell
            (ended,), _ = ray.wait(list(running))
            try:
                outcome = ray.get(ended)
            except (ray.exceptions.RayTaskError, ray.exceptions.RuntimeEnvSetupError) as error:
                outcome = f"Ray could not run it: {str(error).strip().splitlines()[-1]}"
            except ray.exceptions.RayError:  # the worker, its node or its result was lost
                outcome = DIED
            yield running.pop(ended), outcome
    finally:
        for unfinished in running:
            ray.cancel(unfinished, force=True)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """Ray, joined to an existing cluster. A connection that the caller made is used and kept."""
    if find_spec("ray") is None:
        raise InputError('a cluster needs relenv-gym[ray]; in a clone, run: pip install ".[ray]"')
    import ray

    if ray.is_initialized():
        yield ray
        return
    try:
        if address != "auto":  # Ray would retry a wrong address for minutes
            place = urlsplit(address if "//" in address else f"//{address}")
            if not place.hostname or not place.port:
                raise ValueError("it lacks a host or a port")
            socket.create_connection((place.hostname, place.port), timeout=10).close()
        ray.init(address, logging_level=logging.WARNING)
    except (OSError, ValueError, RuntimeError) as error:  # the last if the versions differ
        raise InputError(
            f"no Ray cluster answers at {quote(address)} ({' '.join(str(error).split())}); "
            "start one with the same Ray and Python as here, and give its HOST:PORT"
        ) from None
    try:
        yield ray
    finally:
        ray.shutdown()
