"""Finding a bad order for a matrix, or a bad matrix and order for a size."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from relenv.analysis.witness import Witness
from relenv.bounds import Bounds
from relenv.games.setting import Setting
from relenv.learners import DEFAULT
from relenv.support.checks import check_int
from relenv.support.jit import working_time
from relenv.support.rng import make_rng
from relenv.support.tables import Table, Tabular, data_frame

from ..adversaries import Adversary, Budget, Outcome
from .progress import Update, or_notebook
from .registry import check_boards, make_adversary, with_beam

if TYPE_CHECKING:
    from pandas import DataFrame

SECONDS = 10.0  # for a search that is given no budget

Progress = Callable[[int, int], None]


@dataclass(frozen=True, repr=False)
class Attack(Tabular):
    """The best game that `attack` found, and the proven ceiling on every game.

    Attributes:
        witness: The best game.
        upper: No order forces more mistakes: on this matrix, or on any matrix of this size.
        bounds: The proven bounds. `upper` is their least, unless `exact` proved a lower one.
        adversary: The adversary's name.
        seconds: How long it played.
        interrupted: Whether Ctrl-C ended it.
        illegal: The masked actions chosen in all games. Random legal ones took their place.
        unfinished: Whether no game could finish in time, so that the witness is the game so far.

    Examples:
        >>> import relenv_agents
        >>> found = relenv_agents.attack(["0", "1", "0"])
        >>> found.mistakes, found.upper, found.optimal
        (3, 3, True)
    """

    witness: Witness
    upper: int
    bounds: Bounds
    adversary: str
    seconds: float
    interrupted: bool = False
    illegal: int = 0
    unfinished: bool = False

    @property
    def mistakes(self) -> int:
        """The number of mistakes in the best game."""
        return self.witness.mistakes

    @property
    def optimal(self) -> bool:
        """Whether the best game reaches the ceiling, which proves that none is better."""
        return self.mistakes == self.upper

    def to_json(self) -> dict[str, Any]:
        """The figures as plain data, without the witness."""
        n, m = self.witness.relation.shape
        return {
            "mistakes": self.mistakes,
            "upper": self.upper,
            "optimal": self.optimal,
            "interrupted": self.interrupted,
            "unfinished": self.unfinished,
            "illegal": self.illegal,
            "adversary": self.adversary,
            "learner": self.witness.learner.parameters(),
            "n": n,
            "m": m,
            "k": self.witness.k,
            "noise": self.witness.noise,
            "bounds": dict(self.bounds.bounds),
            "seconds": self.seconds,
        }

    def to_frame(self) -> DataFrame:
        """A DataFrame of one line, so that those of several attacks make a table."""
        line = {key: value for key, value in self.to_json().items() if key != "bounds"}
        return data_frame([line | {"learner": str(self.witness.learner)}])

    def _table(self) -> Table:
        return replace(self.bounds._table(), title=f"{self}.")

    def __str__(self) -> str:
        forced = f"{self.adversary} forced {self.mistakes} mistake{'s' * (self.mistakes != 1)}"
        if self.unfinished:
            forced += (
                f" in the {len(self.witness.order):,} trials that fitted, of an unfinished game"
            )
        verdict = f"; no order can force more than {self.upper}"
        replaced = f" (illegal actions replaced by random legal ones: {self.illegal})"
        return (
            forced
            + (", which is optimal" if self.optimal else verdict)
            + replaced * bool(self.illegal)
        )


def attack(
    matrix: Any = None,
    *,
    n: int | None = None,
    m: int | None = None,
    k: int | None = None,
    noise: int = 0,
    learner: Any = DEFAULT,
    beta: Any = None,
    adversary: Any = "search",
    seconds: float | None = None,
    iterations: int | None = None,
    target: int | None = None,
    beam: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    observation: str | None = None,
    progress: Progress | None = None,
) -> Attack:
    """Find a game with many mistakes, on a given matrix or on any matrix of a size.

    `search` and `exact` run until their budget is spent. Other adversaries play one game, or the
    best of as many as fit in `seconds`, at most `iterations`. All stop at the ceiling, and Ctrl-C
    returns the best game so far. So does a first game that cannot finish in `seconds`.

    Args:
        matrix: Anything that `as_relation` takes. Without it, the adversary chooses the matrix too.
        n: The number of rows of the matrix that it chooses. The default is 8.
        m: The number of columns of that matrix. The default is 8.
        k: The number of row types. The default is 2, or the matrix's number of distinct rows.
        noise: How many entries may differ from their row's type.
        learner: A learner's name, or a learner of your own.
        beta: The learner's beta, such as 0.25 or "1/4". The default is 0, or 1/4 with noise.
        adversary: An adversary's name, a policy folder, a model, or an adversary of your own.
        seconds: The budget in time. A search that is given no budget has 10 seconds.
        iterations: The budget in work. Together with the seed, it decides the result.
        target: Stop on reaching this many mistakes.
        beam: If given, a learned policy plays by a beam search of this width.
        seed: The seed of the adversary's random choices.
        workers: The most cores that a search may use. The default is all of them.
        observation: The name of the observation that an adversary of your own sees.
        progress: A function that is called with each new best count, and the ceiling.

    Returns:
        The best game found, with the ceiling.

    Examples:
        >>> import relenv_agents
        >>> print(relenv_agents.attack(n=6, m=6, k=2))
        search forced 16 mistakes, which is optimal
    """
    budget = Budget(seconds, iterations, target, workers)
    seed = check_int("seed", seed, 0, 2**64 - 1)
    game = {"n": n, "m": m, "k": k, "noise": noise, "learner": learner, "beta": beta}
    setting = Setting.of(matrix=matrix, adaptive=matrix is None, **game)
    adversary = make_adversary(adversary, observation)
    if beam is not None:
        adversary = with_beam(adversary, beam)
    check_boards([adversary], [setting])
    with or_notebook(progress, "Attacking", as_status) as told:
        if adversary.searches and budget.is_empty:
            budget = replace(budget, seconds=SECONDS)
        began = working_time()
        bounds = setting.bounds(optimize=True)
        goal = budget.goal(bounds.upper)
        budget = replace(budget, target=goal, progress=_rising(told, bounds.upper))
        budget = budget.extended(began - working_time()).from_now()
        if adversary.searches:
            outcome = adversary.play(setting, seed, budget)
        else:
            outcome = _best_game(adversary, setting, seed, budget, goal)
    notes = {"adversary": adversary.name, "seed": seed, **outcome.witness.notes}
    return Attack(
        replace(outcome.witness, notes=notes),
        bounds.upper if outcome.upper is None else min(outcome.upper, bounds.upper),
        bounds,
        adversary.name,
        budget.clock().elapsed(),
        outcome.interrupted,
        outcome.illegal,
        outcome.unfinished,
    )


def as_status(update: Update) -> Progress:
    """Show an attack's progress on a bar."""
    return lambda best, upper: update(f"{best}, ceiling {upper}", best / max(upper, 1))


def _rising(progress: Progress, upper: int) -> Callable[[int], None]:
    """Pass on each count that is higher than all before it."""
    best = -1

    def report(mistakes: int) -> None:
        nonlocal best
        if mistakes > best:
            progress(best := mistakes, upper)

    return report


def _best_game(
    adversary: Adversary, setting: Setting, seed: int, budget: Budget, goal: int
) -> Outcome:
    best, illegal = None, 0
    try:
        for outcome in _games(adversary, setting, seed, budget):
            illegal += outcome.illegal
            if best is None or (
                not outcome.unfinished and outcome.witness.mistakes > best.witness.mistakes
            ):
                best = outcome
                if budget.progress is not None:
                    budget.progress(best.witness.mistakes)
            if outcome.interrupted:
                raise KeyboardInterrupt
            if best.witness.mistakes >= goal:
                break
    except KeyboardInterrupt:
        if best is None:
            raise
        return replace(best, illegal=illegal, interrupted=True)
    assert best is not None
    return replace(best, illegal=illegal)


def _games(adversary: Adversary, setting: Setting, seed: int, budget: Budget) -> Iterator[Outcome]:
    """The adversary's own game, then sampled ones for as long as another is likely to fit."""
    yield adversary.play(setting, seed, budget)
    if budget.is_empty or not adversary.varies:
        return
    clock, sampler = budget.clock(), adversary.sampling()
    clock.used = 1
    while clock.within() and clock.elapsed() * (1 + 1 / clock.used) <= clock.seconds:
        yield sampler.play(setting, int(make_rng(seed, stream=clock.used)[0]), budget)
        clock.used += 1
