"""The `search` adversary: independent runs on threads, from the best game that is quick to get."""

from __future__ import annotations

from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import replace

import numpy as np
from joblib import cpu_count

from relenv.checks import InputError
from relenv.learners.user import UserLearner
from relenv.rng import Rng, make_rng
from relenv.setting import Setting
from relenv.witness import Witness

from ..adversaries.base import Adversary, Budget, Outcome
from ..adversaries.baselines import Greedy
from .anneal import Annealer
from .constructions import Contradict, Geometric
from .effort import Clock, Effort
from .line import Line, count_mistakes, line_of, play_out

ITERATIONS = 200_000  # when the budget is empty
PYTHON_ITERATIONS = 2_000  # the same, for a user's own learner
RUNS = 4  # share an iteration budget, however many cores there are
MAX_ENTRIES = 2**18
MAX_ASKED_ENTRIES = 2**12  # without edges, greedy's game asks about every entry after each trial

_HOT, _COLD, _STAGES = 0.16, 0.06, 64
_REPORT_SECONDS = 0.1


class Search(Adversary):
    """Finds a bad order; in an adaptive setting also the matrix, its types and its noise."""

    name = "search"
    searches = True

    def warm_up(self, setting: Setting) -> None:
        _check_fits(setting)
        Greedy().warm_up(setting)
        empty = Line(np.zeros(0, np.int64), np.zeros(setting.n, np.int32))
        count_mistakes(setting, empty)
        # A user's learner runs as Python, which compiles small helpers as it meets them.
        Annealer(setting, empty, make_rng(0)).run(20 * _is_python(setting), _HOT, setting.n)

    def play(self, setting: Setting, seed: int, budget: Budget) -> Outcome:
        self.warm_up(setting)
        if budget.seconds is None and budget.iterations is None:
            default = PYTHON_ITERATIONS if _is_python(setting) else ITERATIONS
            budget = replace(budget, iterations=default)
        clock, goal = Clock(budget), setting.bounds().upper
        goal = goal if budget.target is None else min(goal, budget.target)
        greedy = Greedy().play(setting, seed, budget).witness
        lines = [line_of(setting, greedy)]
        if setting.adaptive:
            lines += [Geometric().line(setting), Contradict().line(setting)]
        start = max(lines, key=lambda line: count_mistakes(setting, line))
        workers = 1 if _is_python(setting) else budget.workers or cpu_count()
        runs = [
            Run(setting, start, goal, make_rng(seed, stream=2 + index), Effort(clock, share))
            for index, share in enumerate(_shares(setting, budget.iterations, workers))
        ]
        interrupted = _supervise(runs, workers, clock, budget)
        return Outcome(_best_game(setting, runs, greedy), interrupted=interrupted)


class Run:
    """One thread's search. It keeps its best line where the main thread can read it."""

    def __init__(self, setting: Setting, start: Line, goal: int, rng: Rng, effort: Effort) -> None:
        self.setting, self.goal, self.rng, self.effort = setting, goal, rng, effort
        self.line, self.mistakes = start, count_mistakes(setting, start)

    def __call__(self) -> None:
        self.anneal()
        if self.mistakes >= self.goal:
            # A run that is behind in iterations may yet get there first by that measure.
            self.effort.clock.stop(self.effort.used * (self.effort.iterations < np.inf) + 1)

    def anneal(self) -> None:
        annealer, effort = Annealer(self.setting, self.line, self.rng), self.effort
        for stage in range(1, _STAGES + 1):
            heat = _HOT * (_COLD / _HOT) ** (stage / _STAGES)
            while effort.spent() < stage / _STAGES and self.mistakes < self.goal:
                effort.spend(lambda count: annealer.run(count, heat, self.goal), stage / _STAGES)  # noqa: B023
                if annealer.mistakes > self.mistakes:
                    self.line, self.mistakes = annealer.best(), annealer.mistakes


def _supervise(runs: list[Run], workers: int, clock: Clock, budget: Budget) -> bool:
    """Run them all, reporting progress. Returns whether Ctrl-C cut that short."""
    with ThreadPoolExecutor(workers) as pool:
        try:
            pending, told = {pool.submit(run) for run in runs}, -1
            while pending:
                done, pending = wait(pending, _REPORT_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                best = max(run.mistakes for run in runs)
                if best > told and budget.progress is not None:
                    budget.progress(told := best)
        except KeyboardInterrupt:
            return True
        finally:
            clock.stop()
    return False


def _best_game(setting: Setting, runs: list[Run], greedy: Witness) -> Witness:
    arrived = [run for run in runs if run.mistakes >= run.goal]
    if arrived:
        best = min(arrived, key=lambda run: run.effort.used)
    else:
        best = max(runs, key=lambda run: run.mistakes)
    return max(play_out(setting, best.line), greedy, key=lambda witness: witness.mistakes)


def _shares(setting: Setting, iterations: int | None, workers: int) -> list[int | None]:
    if iterations is None:
        return [None] * workers
    count = 1 if _is_python(setting) else RUNS
    return [(iterations + index) // count for index in range(count)]


def _is_python(setting: Setting) -> bool:
    return isinstance(setting.learner, UserLearner)


def _check_fits(setting: Setting) -> None:
    n, m = setting.n, setting.m
    has_edges = n * m <= MAX_ENTRIES and hasattr(setting.learner.state(n, m), "edge")
    if n * m > (MAX_ENTRIES if has_edges else MAX_ASKED_ENTRIES):
        raise InputError(
            f"{n}x{m} has {n * m:,} entries, past the limit of search: {MAX_ENTRIES:,} for "
            f"learn-relation and cons-majority, and {MAX_ASKED_ENTRIES:,} for other learners; "
            "use a smaller size, or the adversary greedy or geometric"
        )
