"""The `search` adversary: independent runs on threads, from the best game that is quick to get."""

from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import replace

import numpy as np
from joblib import cpu_count

from relenv.analysis.witness import Witness
from relenv.games.setting import Setting
from relenv.learners.order import mistaken
from relenv.support.checks import InputError
from relenv.support.rng import make_rng

from ..adversaries.base import Adversary, Outcome, miniature
from ..adversaries.baselines import Greedy
from ..adversaries.budget import Budget, Clock
from .anneal import Annealer
from .beam import BeamSearch, BeamSettings
from .black_box import tune_rule
from .plan import Plan, plan_of, play_out
from .priced import warm_up_prices
from .start import first_plan, greedy_opening
from .worker import Worker

ITERATIONS = 200_000  # when the budget is empty
PYTHON_ITERATIONS = 2_000  # the same, for a user's own learner
RUNS = 4  # share an iteration budget, however many cores there are
MAX_ENTRIES = 2**18
MAX_ASKED_ENTRIES = 2**12  # without edges, greedy's game asks about every entry after each trial

_ANNEALED_ENTRIES, _GAMES_TO_ANNEAL = 256, 100  # the most, and the fewest, for a Python learner
_REPORT_SECONDS = 0.1


class Search(Adversary):
    """Finds a bad order; in an adaptive setting also the matrix, its types and its noise."""

    name = "search"
    searches = True

    def warm_up(self, setting: Setting) -> None:
        _check_fits(setting)
        Greedy().warm_up(setting := miniature(setting))
        if setting.learner.runs_in_python:
            return
        n, m, rng = setting.n, setting.m, make_rng(0)
        mistaken(setting.learner, np.zeros((n, m), np.int8), np.zeros((0, 2), np.int32))
        empty = Plan(np.zeros(0, np.int64), np.zeros(n, np.int32))
        Worker(setting, empty, 0, rng, Budget().clock())
        Annealer(setting, empty, 1.0, rng).run(1.0, n * m, 0)
        if setting.learner.edges:
            BeamSearch(setting, empty.types, BeamSettings(1, 1), 1, rng)
        if setting.learner.edges and not setting.adaptive:
            warm_up_prices(setting)

    def play(self, setting: Setting, seed: int, budget: Budget) -> Outcome:
        self.warm_up(setting)
        budget = default_iterations(setting, budget).from_now()
        budget = replace(budget, target=budget.goal(setting.bounds().upper))
        if setting.learner.runs_in_python:
            return _search_black_box(setting, seed, budget)
        clock = budget.clock()
        witness, interrupted = greedy_opening(setting, seed, clock)
        if interrupted:
            return Outcome(play_out(setting, plan_of(witness)), interrupted=True)
        threads = min(budget.workers or cpu_count(), cpu_count())
        count = threads if budget.iterations is None else RUNS
        return _improve(witness, setting, seed, clock, count, threads)


def _search_black_box(setting: Setting, seed: int, budget: Budget) -> Outcome:
    """Greedy's game, then tuned ones, and then annealing if games are short and quick."""
    first, clock = Greedy().play(setting, seed, budget), budget.clock()
    if first.unfinished or first.interrupted:
        return first
    entries, is_quick = setting.n * setting.m, clock.elapsed() < clock.seconds / _GAMES_TO_ANNEAL
    until = min(entries / _ANNEALED_ENTRIES, 1) if is_quick else 1
    witness, interrupted = tune_rule(first.witness, setting, seed, clock, until)
    if interrupted or (until == 1 and not (is_quick and setting.adaptive)):
        return Outcome(witness, interrupted=interrupted)
    return _improve(witness, setting, seed, clock, 1, 1)


def _improve(
    witness: Witness, setting: Setting, seed: int, clock: Clock, count: int, threads: int
) -> Outcome:
    """Let `count` workers share what is left of the budget, each starting from this game."""
    start = first_plan(setting, witness)
    if clock.elapsed() >= clock.seconds:
        return Outcome(play_out(setting, start))
    goal, total = clock.budget.target or 0, clock.budget.iterations
    left = [
        None if total is None else (max(total - clock.used, 0) + at) // count for at in range(count)
    ]
    workers = [
        Worker(setting, start, goal, make_rng(seed, stream=2 + at), clock.split(share))
        for at, share in enumerate(left)
    ]
    interrupted = _supervise(workers, threads, clock)
    return Outcome(play_out(setting, max(workers, key=_merit).plan), interrupted=interrupted)


def default_iterations(setting: Setting, budget: Budget) -> Budget:
    """Fill in an empty budget."""
    if not budget.is_empty:
        return budget
    return replace(
        budget, iterations=PYTHON_ITERATIONS if setting.learner.runs_in_python else ITERATIONS
    )


def _supervise(runs: list[Worker], threads: int, clock: Clock) -> bool:
    """Run them all, reporting progress. Returns whether Ctrl-C cut that short."""
    with ThreadPoolExecutor(threads) as pool:
        try:
            pending, told = {pool.submit(run) for run in runs}, -1
            while pending:
                done, pending = wait(pending, _REPORT_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                best = max(run.mistakes for run in runs)
                if best > told and clock.budget.progress is not None:
                    clock.budget.progress(told := best)
        except KeyboardInterrupt:
            return True
        finally:
            clock.stop()
    return False


def _merit(run: Worker) -> tuple[int, int]:
    """Of the runs that reached the goal, the first by iterations, which no race can change."""
    return (run.goal, -run.clock.used) if run.mistakes >= run.goal else (run.mistakes, 0)


def _check_fits(setting: Setting) -> None:
    n, m, learner = setting.n, setting.m, setting.learner
    if not learner.runs_in_python and n * m > (MAX_ENTRIES if learner.edges else MAX_ASKED_ENTRIES):
        raise InputError(
            f"{n}x{m} has {n * m:,} entries, past the limit of search: {MAX_ENTRIES:,} for "
            f"learn-relation and cons-majority, and {MAX_ASKED_ENTRIES:,} for the partition votes; "
            "use a smaller size, or the adversary greedy"
        )
