"""The baselines, `random` and `greedy`. Each observes an episode, and chooses inside a kernel."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from relenv.analysis.witness import Witness
from relenv.games.episode import Episode, LiveGame, NoObserver
from relenv.games.illegal import REPLACE
from relenv.games.setting import Game, Setting
from relenv.learners import State
from relenv.learners.forecast import Forecast, make_forecast
from relenv.learners.trial import Shown
from relenv.support.jit import compiled, jit
from relenv.support.rng import Rng, below, make_rng
from relenv.support.stages import stages

from .base import Adversary, Outcome
from .budget import Budget
from .closest_call import AskedCall, ClosestCall

_STAGE_ENTRIES = 2**22  # one trial may change every entry's vote


class Baseline(Adversary):
    @abstractmethod
    def chooser(self, setting: Setting, seed: int) -> Any:
        """Allocate an `Observer` that also has `choose`, which returns the next action."""

    def play(self, setting: Setting, seed: int, budget: Budget) -> Outcome:
        budget = budget.from_now()
        return self.play_until(setting, seed, lambda game: budget.is_overdue(game.mistakes))

    def play_until(self, setting: Setting, seed: int, stop: Callable[[LiveGame], bool]) -> Outcome:
        """Play one game, and ask `stop` now and then whether to leave it unfinished."""
        game, interrupted = LiveGame.allocate(setting, self.chooser(setting, seed)), False
        game.episode.replace_rng[:] = make_rng(seed, stream=1)
        play_on(game.learner, game.episode, 0)
        most = max(_STAGE_ENTRIES // (setting.n * setting.m), 1)
        try:
            for part in stages(int(game.episode.left[0]), lambda: stop(game), most):
                play_on(game.learner, game.episode, part.stop - part.start)
        except KeyboardInterrupt:
            interrupted = True
        unfinished = bool(game.episode.left[0])
        return Outcome(Witness.of_game(game), interrupted=interrupted, unfinished=unfinished)


class Random(Baseline):
    """Any legal action."""

    name = "random"

    def chooser(self, setting: Setting, seed: int) -> Any:
        return AnyAction()


class Greedy(Baseline):
    """Of the would-be mistakes, one with the least voting weight, or else the closest call."""

    name = "greedy"

    def chooser(self, setting: Setting, seed: int) -> Any:
        if not setting.learner.runs_in_python:
            return LightestMistake.allocate(setting)
        return (ClosestCall if setting.learner.has_scores else AskedCall)(
            setting.n, setting.m, seed
        )


@jit
def play_on(learner: State, episode: Episode, trials: int) -> None:
    """Let the observer choose up to so many trials. With 0, begin the game."""
    if trials == 0:
        episode.game.deal(episode.deal_rng)
        episode.begin(learner)
    for _ in range(min(episode.left[0], trials)):
        action = episode.observer.choose(learner, episode.shown, episode.game, episode.replace_rng)
        episode.act(learner, action, REPLACE)


class AnyAction(NoObserver):
    """A masked choice is replaced by a uniform legal one, so this is uniform too."""

    def choose(self, learner: State, shown: Shown, game: Game, rng: Rng) -> int:
        return below(rng, len(game.mask))


@compiled
class LightestMistake(NamedTuple):
    """Keeps each row's lightest would-be mistakes, so that a choice costs O(n + m)."""

    forecast: Forecast
    weight: np.ndarray  # (m, n) the voting weight, or infinity where no mistake is on offer
    least: np.ndarray  # (n,)
    ties: np.ndarray  # (n,) how many entries of the row weigh that least

    @classmethod
    def allocate(cls, setting: Setting) -> LightestMistake:
        n, m = setting.n, setting.m
        forecast = make_forecast(setting.learner, n, m)
        return cls(forecast, np.zeros((m, n)), np.zeros(n), np.zeros(n, np.int64))

    def draw(self, learner: State, shown: Shown, game: Game) -> None:
        self.forecast.start(learner, shown)
        for r in range(len(self.least)):
            self.weigh_row(game, r)

    def redraw(
        self, learner: State, shown: Shown, game: Game, i: int, j: int, mistake: bool, wide: bool
    ) -> None:
        self.forecast.follow(learner, shown, i, j, mistake)
        for r in range(len(self.least)):
            if wide or self.forecast.stale[r]:
                self.weigh_row(game, r)
            elif self.forecast.link(i * len(self.least) + r) or game.types[r] == game.types[i]:
                old, new = self.weight[j, r], self.weigh(game, r, j)
                if new != old:
                    self.weight[j, r] = new
                    self.ties[r] -= old == self.least[r]
                    self.rank(r, new)
                    if self.ties[r] == 0:
                        self.weigh_row(game, r)

    def choose(self, learner: State, shown: Shown, game: Game, rng: Rng) -> int:
        least, ties = np.inf, 0
        for weight in self.least:
            least = min(least, weight)
        if least == np.inf:
            return below(rng, len(game.mask))
        for i in range(len(self.least)):
            ties += self.ties[i] * (self.least[i] == least)
        skip, i, j = below(rng, ties), 0, -1
        while self.least[i] != least or skip >= self.ties[i]:
            skip -= self.ties[i] * (self.least[i] == least)
            i += 1
        while skip >= 0:
            j += 1
            skip -= int(self.weight[j, i] == least)
        return game.encode(i, j, self.surprise(i, j))

    def surprise(self, i: int, j: int) -> int:
        """The bit that the learner does not predict."""
        return 1 - self.forecast.guess(i * len(self.weight) + j)

    def weigh(self, game: Game, i: int, j: int) -> float:
        offered = game.allows(i, j, self.surprise(i, j))
        return self.forecast.turnout(i, j) if offered else np.inf

    def weigh_row(self, game: Game, i: int) -> None:
        self.least[i], self.ties[i] = np.inf, 0
        for j in range(len(self.weight)):
            self.weight[j, i] = self.weigh(game, i, j)
            self.rank(i, self.weight[j, i])

    def rank(self, i: int, weight: float) -> None:
        if weight < self.least[i]:
            self.least[i], self.ties[i] = weight, 0
        self.ties[i] += weight == self.least[i]
