"""Playing adversaries on the same boards, and comparing their scores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from relenv.analysis.suites import Suite, board_seeds, drawn_suite, load_suite
from relenv.analysis.witness import Witness
from relenv.games.setting import Setting
from relenv.relations.readers import OPTIONS
from relenv.support.checks import InputError, check_int, check_keywords
from relenv.support.jit import working_time
from relenv.support.storage import PathLike

from ..adversaries import Adversary, Budget
from ..adversaries.baselines import Greedy
from .progress import or_notebook
from .registry import check_boards, make_adversary, runs_of, with_beam
from .results import Evaluation, Result, interval

EPISODES = 100
SEARCHES = 5  # of one matrix, where every episode is a whole search of it
_LONG_GAME = 1.0  # the seconds after which progress is reported in mid-game

Progress = Callable[[str, float], None]


def evaluate(
    adversaries: Any,
    *,
    episodes: int | None = None,
    seed: int = 0,
    suite: PathLike | None = None,
    best_of: int = 1,
    beam: int | None = None,
    seconds: float | None = None,
    iterations: int | None = None,
    workers: int | None = None,
    observation: str | None = None,
    optimize: bool = False,
    keep_games: bool = False,
    progress: Progress | None = None,
    **game: Any,
) -> Evaluation:
    """Play each adversary on the same boards, and compare the mistakes that they force.

    Args:
        adversaries: One adversary, a list, or a dict by name. An element that is itself a list, or
            a folder of training runs, is one adversary under several training seeds.
        episodes: The number of boards. The default is all of a suite, or else 100, or 5 games of a
            given matrix if a search plays.
        seed: It decides the boards that are drawn, and the adversaries' random choices.
        suite: A suite's name or a folder, whose boards are played in place of drawn ones.
        best_of: Above 1, the best of this many sampled games is reported too.
        beam: If given, each learned policy also plays by a beam search of this width, in a row of
            its own.
        seconds: The time for each board. A search spends it, and it cuts any longer game short.
        iterations: The work that a search may spend on each board.
        workers: The most cores that a search may use. The default is all of them.
        observation: The name of the observation that an adversary of your own sees.
        optimize: Whether to use the ceilings of `mistake_bounds`, which can take seconds a board.
        keep_games: Whether each result holds the witnesses of all its single-pass `games`.
        progress: A function that is called with a status and the share done.
        **game: `n`, `m`, `k`, `noise`, `matrix`, `learner` and `beta` as in the environments, and
            `adaptive=True` for the game in which the adversary chooses the bits.

    Returns:
        A result for each adversary, with the proven ceilings.

    Examples:
        >>> import relenv_agents
        >>> found = relenv_agents.evaluate(["random", "greedy"], n=4, m=4, episodes=10)
        >>> found["random"].mean < found["greedy"].mean <= found.ceiling
        True
    """
    check_keywords(game, evaluate, Setting.of, also=OPTIONS if suite else ())
    budget = Budget(seconds, iterations, workers=workers)
    by_name, boards = prepare(adversaries, episodes, seed, suite, beam, observation, **game)
    with or_notebook(progress, "Playing") as update:
        return compare(by_name, boards, budget, best_of, update, optimize, keep_games)


def prepare(
    adversaries: Any,
    episodes: int | None,
    seed: int,
    suite: PathLike | None = None,
    beam: int | None = None,
    observation: str | None = None,
    **game: Any,
) -> tuple[dict[str, list[Adversary]], Suite]:
    """Make the adversaries and the boards of `evaluate`, and refuse any pair past a limit."""
    by_name = _by_name(adversaries, observation)
    if beam is not None:
        by_name = _with_beams(by_name, beam)
    if suite is None:
        setting = Setting.of(**game)
        searched = setting.relation and any(runs[0].searches for runs in by_name.values())
        default = SEARCHES if searched else EPISODES
        boards = drawn_suite(setting, default if episodes is None else episodes, seed)
    elif any(game.get(key) for key in ("n", "m", "adaptive")) or "matrix" in game:
        raise InputError("a suite brings its own boards; leave out the size, matrix and adaptive")
    else:
        boards = load_suite(suite, episodes, seed, **game)
    check_boards([run for runs in by_name.values() for run in runs], boards.boards)
    return by_name, boards


def compare(
    by_name: Mapping[str, list[Adversary]],
    suite: Suite,
    budget: Budget,
    best_of: int = 1,
    progress: Progress | None = None,
    optimize: bool = False,
    keep_games: bool = False,
) -> Evaluation:
    """`evaluate`, once the adversaries and the boards are made.

    The budget's seconds are for each board. If they are running already, all games share them.
    """
    best_of = check_int("best_of", best_of, 1, 10**6)

    def play(name: str, runs: list[Adversary], left: int = 1) -> _Games:
        return _Games.of(name, runs, suite, suite.seeds, budget.part(left), progress, keep_games)

    games = {name: play(name, by_name[name], len(by_name) - at) for at, name in enumerate(by_name)}
    greedy = [name for name, runs in by_name.items() if all(type(run) is Greedy for run in runs)]
    reference = games[greedy[0]] if greedy else None
    if reference is None and suite.best_known:
        reference = play(Greedy.name, [Greedy()])
    ceilings = _ceilings(suite, optimize)
    results = []
    for name, played in games.items():
        result = played.summary(name, ceilings)
        if reference is not None:
            result = _beside(result, reference.scores.mean(axis=0), suite.best_known)
        if name in greedy:
            result = replace(result, difference_interval=(0.0, 0.0))
        if all(run.learned for run in by_name[name]) and "untrained" not in by_name:
            starts = play(
                f"{name}, untrained", [cast(Any, run).untrained() for run in by_name[name]]
            )
            result = replace(result, untrained=float(starts.scores.mean()))
        if best_of > 1 and not by_name[name][0].searches:
            best = played.scores
            for attempt in range(1, best_of):
                seeds = board_seeds(suite.seeds[0] + attempt, len(suite.seeds))
                runs = [run.sampling() for run in by_name[name]]
                again = _Games.of(name, runs, suite, seeds, budget, progress)
                best = np.maximum(best, again.scores)
                result = replace(result, best=max(result.best, again.best, key=_mistakes))
            result = replace(result, best_of=best_of, best_of_mean=float(best.mean()))
        results.append(result)
    first = suite.boards[0]
    best_known = float(np.mean(suite.best_known)) if suite.best_known else None
    size = max((board.n * board.m, board.n, board.m) for board in suite.boards)[1:]
    return Evaluation(
        suite.name, size, str(first.learner), ceilings, best_known, suite.bounds, results
    )


@dataclass(frozen=True)
class _Games:
    scores: np.ndarray  # (training seeds, boards)
    best: Witness
    illegal: int
    unfinished: int
    seconds: float
    kept: list[Witness]

    @classmethod
    def of(
        cls,
        name: str,
        runs: list[Adversary],
        suite: Suite,
        seeds: list[int],
        budget: Budget,
        progress: Progress | None,
        keep: bool = False,
    ) -> _Games:
        scores, illegal, unfinished = np.zeros((len(runs), len(seeds)), np.int64), 0, 0
        best: Any = None
        kept: list[Witness] = []
        began = ended = working_time()
        done = 0.0

        def in_mid_game(mistakes: int) -> None:
            if progress is not None and working_time() > ended + _LONG_GAME:
                progress(f"{name}, {mistakes:,} mistakes so far", done)

        budget = replace(budget, progress=in_mid_game)
        for row, run in enumerate(runs):
            for board, outcome in enumerate(run.play_all(suite.boards, seeds, budget)):
                if outcome.interrupted:
                    raise KeyboardInterrupt
                witness = outcome.witness
                scores[row, board] = witness.mistakes
                kept += [witness] * keep
                illegal, unfinished = illegal + outcome.illegal, unfinished + outcome.unfinished
                if best is None or witness.mistakes > best.mistakes:
                    notes = {**witness.notes, "adversary": name, "seed": seeds[board]}
                    best = replace(witness, notes=notes)
                ended, done = working_time(), (row * len(seeds) + board + 1) / scores.size
                if progress is not None:
                    progress(name, done)
        return cls(scores, best, illegal, unfinished, working_time() - began, kept)

    def summary(self, name: str, ceilings: list[int]) -> Result:
        mean = float(self.scores.mean())
        return Result(
            adversary=name,
            mean=mean,
            interval=interval(self.scores),
            share_of_ceiling=mean / np.mean(ceilings).item() if any(ceilings) else 1.0,
            illegal=self.illegal,
            unfinished=self.unfinished,
            game_seconds=self.seconds / self.scores.size,
            scores=self.scores,
            best=self.best,
            games=self.kept,
        )


def _beside(result: Result, greedy: np.ndarray, best_known: list[int] | None) -> Result:
    """Add the comparison with greedy on the same boards."""
    differences = result.scores - greedy
    difference = float(differences.mean())
    gap = float(np.mean(best_known) - greedy.mean()) if best_known else 0
    return replace(
        result,
        difference=difference,
        difference_interval=interval(differences),
        gap_closed=difference / gap if gap > 0 else None,
    )


def _ceilings(suite: Suite, optimize: bool) -> list[int]:
    upper = {board: board.bounds(optimize).upper for board in dict.fromkeys(suite.boards)}
    return [upper[board] for board in suite.boards]


def _mistakes(witness: Witness) -> int:
    return witness.mistakes


def _with_beams(by_name: dict[str, list[Adversary]], width: int) -> dict[str, list[Adversary]]:
    policies = {name: runs for name, runs in by_name.items() if all(run.learned for run in runs)}
    return by_name | {
        f"{name}, beam {width}": [with_beam(run, width) for run in runs]
        for name, runs in (policies or by_name).items()
    }


def _by_name(given: Any, observation: str | None) -> dict[str, list[Adversary]]:
    listed = given if isinstance(given, list | tuple) else [given]
    named = given.items() if isinstance(given, Mapping) else [(None, each) for each in listed]
    by_name: dict[str, list[Adversary]] = {}
    for name, each in named:
        runs = [make_adversary(run, observation) for run in runs_of(each)]
        name = name or (str(each) if isinstance(each, str | Path) else runs[0].name)
        by_name[f"{name} ({len(by_name) + 1})" if name in by_name else name] = runs
    if not by_name:
        raise InputError("there is no adversary to evaluate; name at least one, such as greedy")
    return by_name
