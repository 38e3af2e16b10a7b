"""What an adversary or a training may spend, and the clock that measures it."""

import math
import numbers
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from relenv.support.checks import InputError, check_int, quote
from relenv.support.jit import working_time
from relenv.support.stages import STAGE_SECONDS


@dataclass(frozen=True)
class Budget:
    """The limits for one board. None is no limit."""

    seconds: float | None = None
    iterations: int | None = None  # unlike seconds, gives the same result on every machine
    target: int | None = None  # stop on reaching this many mistakes
    workers: int | None = None  # None for every core that the process may use
    progress: Callable[[int], None] | None = None  # told the count now and then
    began: float | None = None  # the `working_time()` from which the seconds count
    grace: float = 1.0  # the seconds that a game gets, however few are given

    def __post_init__(self) -> None:
        seconds = self.seconds
        if not (seconds is None or (isinstance(seconds, numbers.Real) and 0 <= seconds < 1e9)):
            raise InputError(f"seconds is {quote(seconds)}; give a finite number of at least 0")
        for name, least in ("iterations", 0), ("target", 0), ("workers", 1):
            if getattr(self, name) is not None:
                check_int(name, getattr(self, name), least, 2**62)

    @property
    def is_empty(self) -> bool:
        return self.seconds is None and self.iterations is None

    def goal(self, ceiling: int) -> int:
        """The count at which to stop: the ceiling, or the target if that is lower."""
        return ceiling if self.target is None else min(ceiling, self.target)

    def from_now(self) -> Budget:
        """This budget with its seconds running, so that all its clocks show the same time."""
        return self if self.began is not None else replace(self, began=working_time())

    def for_boards(self, count: int) -> Budget:
        """The running budget of so many boards that are played together."""
        if self.began is not None or self.seconds is None:
            return self.from_now()
        return replace(self, seconds=max(self.seconds, self.grace) * count).from_now()

    def part(self, parts: int) -> Budget:
        """Of seconds that are running, one of so many equal parts of what is left."""
        if self.began is None or self.seconds is None:
            return self
        left = max(self.seconds - self.clock().elapsed(), 0)
        return replace(self, seconds=left / parts, began=working_time())

    def is_overdue(self, mistakes: int | None = None) -> bool:
        """Whether running seconds stop a game before its end. Its count so far is reported."""
        if self.progress is not None and mistakes is not None:
            self.progress(mistakes)
        if self.began is None or self.seconds is None:
            return False
        return working_time() - self.began > max(self.seconds, self.grace)

    def extended(self, seconds: float) -> Budget:
        """This budget with so many more seconds, or fewer, if it has any."""
        if self.seconds is None:
            return self
        return replace(self, seconds=max(self.seconds + seconds, 0))

    def clock(self) -> Clock:
        """A clock for this budget. It starts now, unless the seconds are running already."""
        return Clock(self.from_now(), self.iterations)


class Clock:
    """Measures what is spent of a budget, without compiling. Each iteration is added to `used`."""

    def __init__(self, budget: Budget, iterations: int | None, parent: Clock | None = None) -> None:
        self.budget, self.began, self.used = budget, budget.began or 0.0, 0
        self.seconds = math.inf if budget.seconds is None else float(budget.seconds)
        self.iterations = math.inf if iterations is None else iterations
        self._parent = parent or self
        self._cutoff: float = math.inf  # no thread need run past this many iterations
        self._batch = 1

    def split(self, iterations: int | None) -> Clock:
        """A clock for one thread: with its own iterations, and this one's time and `stop`."""
        return Clock(self.budget, iterations, self)

    def elapsed(self) -> float:
        return working_time() - self.began

    def within(self, share: float = 1.0) -> bool:
        """Whether less than this share of the budget is used."""
        in_time = self.elapsed() < self.seconds * share
        return in_time and self.used < min(self.iterations * share, self._parent._cutoff)

    def share_used(self) -> float:
        """From 0 to 1; the nearer of the two limits counts."""
        if not self.within():
            return 1.0
        return max(self.used / self.iterations, self.elapsed() / self.seconds)

    def spend(self, kernel: Callable[[int], int], share: float = 1, most: float = math.inf) -> None:
        """Make one short call, staying within that share and within `most` iterations in all.

        The kernel is given a number of iterations, and returns how many it used.
        """
        began = time.perf_counter()  # the working time stands still while any thread compiles
        count = math.ceil(min(self.iterations * share, most, self.used + self._batch)) - self.used
        self.used += (done := kernel(count))
        if time.perf_counter() - began > STAGE_SECONDS:
            self._batch = max(self._batch // 2, 1)
        elif done == self._batch:
            self._batch *= 2

    def stop(self) -> None:
        """End the budget for all threads.

        Under a budget in iterations, the others go on until they have used as many as this one.
        So which of them reaches a goal first does not depend on a race.
        """
        cutoff = 0 if self.iterations == math.inf or self._parent is self else self.used + 1
        self._parent._cutoff = min(self._parent._cutoff, cutoff)
