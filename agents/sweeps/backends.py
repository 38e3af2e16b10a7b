"""Where cells run. Each backend yields them as they end, and outlives the death of a worker."""

from __future__ import annotations

import logging
import os
import signal
import socket
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from joblib.externals.loky import ProcessPoolExecutor

from relenv.checks import InputError, brief

from .cell import Cell, Done, run_cell

Outcomes = Generator[tuple[Cell, Done | str], None, None]

ATTEMPTS = 3  # at a cell whose worker dies
DIED = f"its worker died {ATTEMPTS} times; it may have crashed or run out of memory"
QUEUED = 2000  # cells handed to a cluster at a time
# Sums split among threads round differently, and workers would compete for the cores.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


def on_this_machine(cells: Sequence[Cell], workers: int) -> Outcomes:
    """Each worker is a joblib pool of its own, so that its death touches only its own cell."""
    waiting = deque((cell, 1) for cell in cells)
    idle = [_new_worker() for _ in cells[:workers]]
    running: dict[Future[Done | str], tuple[Cell, int, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                (cell, attempt), worker = waiting.popleft(), idle.pop()
                running[_submit(worker, cell)] = cell, attempt, worker
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                cell, attempt, worker = running.pop(future)
                died = isinstance(future.exception(), BrokenExecutor)
                idle.append(_new_worker() if died else worker)
                if died and attempt < ATTEMPTS:
                    waiting.append((cell, attempt + 1))
                else:
                    yield cell, DIED if died else future.result()
    finally:
        for worker in [*idle, *(worker for *_, worker in running.values())]:
            worker.shutdown(kill_workers=True)


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, initializer=_follow, initargs=(os.getpid(),), env=ONE_THREAD)


def _submit(worker: ProcessPoolExecutor, cell: Cell) -> Future[Done | str]:
    try:
        return worker.submit(run_cell, cell)
    except BrokenExecutor as error:  # it died between two cells
        future: Future[Done | str] = Future()
        future.set_exception(error)
        return future


def _follow(driver: int) -> None:
    """Leave Ctrl-C to the driver, and end when it does, even if it is killed."""

    def watch() -> None:
        while os.getppid() == driver:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def on_ray(cells: Sequence[Cell], address: str) -> Outcomes:
    """One task for each cell. Ray itself runs a task again when its worker or its node is lost."""
    with _connected(address) as ray:
        task = ray.remote(num_cpus=1, max_retries=ATTEMPTS - 1)(run_cell)
        waiting, running = deque(cells), dict[Any, Cell]()
        try:
            while waiting or running:
                while waiting and len(running) < QUEUED:
                    cell = waiting.popleft()
                    running[task.remote(cell)] = cell
                (ended,), _ = ray.wait(list(running))
                try:
                    outcome = ray.get(ended)
                except (ray.exceptions.WorkerCrashedError, ray.exceptions.NodeDiedError):
                    outcome = DIED
                except ray.exceptions.RayError as error:
                    outcome = f"Ray could not run it: {str(error).strip().splitlines()[-1]}"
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
        if address != "auto":
            _knock(address)
        ray.init(address, logging_level=logging.WARNING)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Ray cluster answers at {brief(address)} ({' '.join(str(error).split())}); "
            "start one, and give its HOST:PORT"
        ) from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _knock(address: str) -> None:
    """Ray would retry a wrong address for minutes."""
    place = urlsplit(address if "//" in address else f"//{address}")
    if not place.hostname or not place.port:
        raise ValueError("it lacks a host or a port")
    socket.create_connection((place.hostname, place.port), timeout=10).close()
