"""One episode of a matrix game: its rules, its trials and its score, apart from Gymnasium."""

from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from ..learners import Learner, State
from ..learners.forecast import fill
from ..learners.trial import Shown, nothing_shown, trial
from ..support.jit import compiled, jit, prefetch
from ..support.rng import Rng, below
from .illegal import NONE, PLAY, RAISE, TERMINATE, compiled_ruling
from .setting import Game, Setting


class Observer(Protocol):
    """A `@compiled` state that follows an episode: an observation, or a baseline's notes."""

    def draw(self, learner: Any, shown: Shown, game: Game) -> None:
        """Describe a new episode."""

    def redraw(
        self, learner: Any, shown: Shown, game: Game, i: int, j: int, mistake: bool, wide: bool
    ) -> None:
        """Follow the trial of entry (i, j). `wide` says that the rules changed in other columns."""


@compiled
class NoObserver(NamedTuple):
    unused: int = 0  # numba cannot type an empty named tuple

    def draw(self, learner: Any, shown: Shown, game: Game) -> None:
        pass

    def redraw(
        self, learner: Any, shown: Shown, game: Game, i: int, j: int, mistake: bool, wide: bool
    ) -> None:
        pass


class Consulting(NamedTuple):
    """Runs an observer that has a forecast as a kernel, after asking a Python learner itself."""

    inner: Any

    def draw(self, learner: Any, shown: Shown, game: Game) -> None:
        fill(self.inner.forecast, learner, shown, hidden_entries(game))
        _observe(self.inner, shown, game, NONE, NONE)

    def redraw(
        self, learner: Any, shown: Shown, game: Game, i: int, j: int, mistake: bool, wide: bool
    ) -> None:
        fill(self.inner.forecast, learner, shown, hidden_entries(game))
        _observe(self.inner, shown, game, int(i), int(j))


def for_learner(observer: Any, learner: Learner) -> Any:
    """An observer that has a forecast, in the form that can follow this learner."""
    return Consulting(observer) if learner.runs_in_python else observer


def hidden_entries(game: Game) -> np.ndarray:
    """Which entries some legal action shows, as (n, m)."""
    return game.mask.reshape(*game.matrix.shape, -1).max(axis=2)


@jit
def _observe(observer: Any, shown: Shown, game: Game, i: int, j: int) -> None:
    if i == NONE:
        observer.draw(None, shown, game)
    else:
        observer.redraw(None, shown, game, i, j, False, True)


@compiled
class Episode(NamedTuple):
    """All of a game but the learner. The fields from `left` on hold one number each."""

    shown: Shown
    game: Game
    observer: Any  # an `Observer`
    played: np.ndarray  # the actions so far
    deal_rng: Rng  # apart from `replace_rng`, so that play never changes which boards come
    replace_rng: Rng
    left: np.ndarray  # trials to go; 0 once the episode is over
    trials: np.ndarray
    mistakes: np.ndarray
    reward: np.ndarray
    action: np.ndarray
    prediction: np.ndarray
    illegal: np.ndarray

    def begin(self, learner: State) -> None:
        """Start on the matrix that the game holds."""
        learner.reset()
        self.shown.clear()
        self.left[0] = self.game.open()
        self.trials[0] = self.mistakes[0] = self.illegal[0] = 0
        self.report(NONE, NONE, False)
        self.observer.draw(learner, self.shown, self.game)

    def expect(self, learner: State, action: int) -> None:
        """Start to fetch the memory that `act` will use. The observer needs an `expect` too."""
        i, j, _ = self.game.decode(action)
        prefetch(learner, (i,))
        prefetch(self.shown.sign, (i, j))
        prefetch(self.shown.depth, (j,))
        prefetch(self.shown.voters, (j,))
        prefetch(self.shown.voter_sign, (j,))
        prefetch(self.game.matrix, (i, j))
        prefetch(self.played, (self.trials[0],))
        self.observer.expect(self.shown, self.game, i, j)

    def act(self, learner: State, action: int, on_illegal: int) -> None:
        """Play one trial, and report it. The action's ruling must not be RAISE."""
        mask = self.game.mask
        verdict = compiled_ruling(mask, action, on_illegal)
        self.illegal[0] = verdict != PLAY
        if verdict == TERMINATE:
            mask[:] = False
            self.left[0] = 0
            self.report(NONE, NONE, False)
            return
        while not mask[action]:
            action = below(self.replace_rng, len(mask))
        i, j, bit = self.game.decode(action)
        prediction = trial(learner, self.shown, i, j, bit)
        mistake = prediction != bit
        wide = self.game.play(i, j, bit)
        self.observer.redraw(learner, self.shown, self.game, i, j, mistake, wide)
        self.played[self.trials[0]] = action
        self.trials[0] += 1
        self.left[0] -= 1
        self.mistakes[0] += mistake
        self.report(action, prediction, mistake)

    def report(self, action: int, prediction: int, mistake: bool) -> None:
        self.action[0], self.prediction[0], self.reward[0] = action, prediction, mistake


class LiveGame(NamedTuple):
    """One game as Python holds it: its setting, and its two states."""

    setting: Setting
    learner: State
    episode: Episode

    @classmethod
    def allocate(cls, setting: Setting, observer: Any) -> Self:
        """A game that has not begun."""
        n, m = setting.n, setting.m
        dtypes = 2 * [np.uint64] + 3 * [np.int64] + [np.float64, np.int64, np.int64, np.int8]
        numbers = (np.zeros(1, dtype) for dtype in dtypes)
        learner, played = setting.learner.state(n, m), np.zeros(n * m, np.int32)
        episode = Episode(nothing_shown(n, m), setting.game(), observer, played, *numbers)
        return cls(setting, learner, episode)

    @property
    def actions(self) -> np.ndarray:
        """The actions played so far, as a view."""
        return self.episode.played[: self.episode.trials[0]]

    @property
    def mistakes(self) -> int:
        return int(self.episode.mistakes[0])

    def play(self, actions: Any, restart: bool = False) -> None:
        """Play legal actions. With `restart`, the game first begins anew."""
        _play(self.learner, self.episode, restart, np.array(actions, np.int64))


@jit
def _play(learner: State, episode: Episode, restart: bool, actions: np.ndarray) -> None:
    if restart:
        episode.game.deal(episode.deal_rng)
        episode.begin(learner)
    for action in actions:
        episode.act(learner, action, RAISE)
