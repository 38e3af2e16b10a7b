"""The `search` adversary: independent runs on threads, from the best game that is quick to get."""

from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import replace

from joblib import cpu_count

from relenv.games.setting import Setting
from relenv.support.checks import InputError
from relenv.support.rng import make_rng

from ..adversaries.base import Adversary, Outcome
from ..adversaries.baselines import Greedy
from ..adversaries.budget import Budget, Clock
from .black_box import tune_rule
from .plan import count_mistakes, plan_of, play_out
from .start import first_plan, greedy_opening
from .worker import Worker

ITERATIONS = 200_000  # when the budget is empty
PYTHON_ITERATIONS = 2_000  # the same, for a user's own learner
RUNS = 4  # share an iteration budget, however many cores there are
MAX_ENTRIES = 2**18
MAX_ASKED_ENTRIES = 2**12  # without edges, greedy's game asks about every entry after each trial

_ANNEALED_ENTRIES, _GAMES_TO_ANNEAL = 256, 100  # the most, and the fewest, for a Python learner
_REPORT_SECONDS = 0.1
_REPLAYS = 4
_CLOSING = 1.0  # the seconds past the deadline in which a game may still be played to its end


class Search(Adversary):
    """Finds a bad order; in an adaptive setting also the matrix, its types and its noise."""

    name = "search"
    searches = True

    def check_limits(self, setting: Setting) -> None:
        n, m, learner = setting.n, setting.m, setting.learner
        most = MAX_ENTRIES if learner.edges else MAX_ASKED_ENTRIES
        if n * m > most and not learner.runs_in_python:
            raise InputError(
                f"{n}x{m} has {n * m:,} entries, past the limit of search: {MAX_ENTRIES:,} for "
                f"learn-relation and cons-majority, and {MAX_ASKED_ENTRIES:,} for the partition "
                "votes; use a smaller size, or the adversary greedy"
            )

    def play(self, setting: Setting, seed: int, budget: Budget) -> Outcome:
        self.check_limits(setting)
        budget = default_iterations(setting, budget).from_now()
        if budget.target is None:
            budget = replace(budget, target=setting.bounds().upper)
        if setting.learner.runs_in_python:
            return _search_black_box(setting, seed, budget)
        clock = budget.clock()
        first = greedy_opening(setting, seed, clock)
        # Without edges a replay takes about as long as greedy's game, and a plan needs several.
        if not setting.learner.edges and _REPLAYS * clock.elapsed() > clock.seconds + _CLOSING:
            return first
        if first.interrupted:
            rest = play_out(setting, plan_of(first.witness), Budget(_CLOSING).from_now().is_overdue)
            return replace(_better(rest, first), interrupted=True)
        threads = min(budget.workers or cpu_count(), cpu_count())
        count = threads if budget.iterations is None else RUNS
        try:
            return _improve(first, setting, seed, clock, count, threads)
        except KeyboardInterrupt:  # before the workers began
            return replace(first, interrupted=True)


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
    return _improve(Outcome(witness), setting, seed, clock, 1, 1)


def _improve(
    first: Outcome, setting: Setting, seed: int, clock: Clock, count: int, threads: int
) -> Outcome:
    """Let `count` workers share what is left of the budget, each starting from this game."""
    stop = clock.budget.extended(_CLOSING).is_overdue
    start, began = first_plan(setting, first.witness, stop), clock.elapsed()
    first = _better(play_out(setting, start, stop), first)
    # The best plan must be played out too, after a last iteration that cannot be cut short.
    budget = clock.budget.extended(-max(2 * (clock.elapsed() - began) - _CLOSING / 2, 0))
    used, clock = clock.used, budget.clock()
    if clock.elapsed() >= clock.seconds:
        return first
    goal, total, mistakes = budget.target or 0, budget.iterations, count_mistakes(setting, start)
    left = [None if total is None else (max(total - used, 0) + at) // count for at in range(count)]
    workers = [
        Worker(setting, start, mistakes, goal, make_rng(seed, stream=2 + at), clock.split(share))
        for at, share in enumerate(left)
    ]
    interrupted = _supervise(workers, threads, clock)
    last = play_out(setting, max(workers, key=_merit).plan, stop)
    return replace(_better(last, first), interrupted=interrupted)


def _better(one: Outcome, other: Outcome) -> Outcome:
    return max(one, other, key=lambda outcome: (outcome.witness.mistakes, not outcome.unfinished))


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
