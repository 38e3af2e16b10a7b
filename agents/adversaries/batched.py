"""Adversaries that choose one trial at a time, on many boards at once."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import gymnasium
import numpy as np

from relenv.envs.batch import Batch
from relenv.games.setting import Setting
from relenv.support.checks import check_int

from .base import Adversary, Outcome
from .budget import Budget

_ENTRIES_PER_BATCH = 2**16  # enough to keep a network busy, few enough to stay in the cache


class Games:
    """The games that wait for a `BatchAdversary` to act. All are of one size, and end together.

    Args:
        boards: The board of each game.
        seeds: The seed of each game.
        observation: The name of the observation.

    Attributes:
        n (int): The number of rows.
        m (int): The number of columns.
        adaptive (bool): Whether the actions are those of `AdaptiveReveal`.
        rngs (list): A NumPy generator for each game.

    Examples:
        >>> import relenv_agents
        >>> class Watcher(relenv_agents.BatchAdversary):
        ...     def act(self, games):
        ...         print(games.trial, games.masks.tolist())
        ...         return games.masks.argmax(axis=1)
        >>> found = relenv_agents.attack(["01"], adversary=Watcher)
        0 [[True, True]]
        1 [[False, True]]
    """

    def __init__(self, boards: Sequence[Setting], seeds: Sequence[int], observation: str) -> None:
        self.batch = Batch(boards[0], len(boards), observation)
        for index, (board, seed) in enumerate(zip(boards, seeds, strict=True)):
            self.batch.seed(index, seed)
            self.batch.begin(np.array([index]), board)
        self.n, self.m, self.adaptive = boards[0].n, boards[0].m, boards[0].adaptive
        self.rngs = [np.random.default_rng(seed) for seed in seeds]
        self.notes: Any = None  # for whatever an adversary keeps from trial to trial
        self._envs: dict[int, Any] = {}

    def __len__(self) -> int:
        return self.batch.count

    @property
    def observations(self) -> np.ndarray:
        """The observations, with a line for each game."""
        return self.batch.observations()

    @property
    def masks(self) -> np.ndarray:
        """Which actions are legal, with a line for each game."""
        return self.batch.masks()

    @property
    def trial(self) -> int:
        """How many trials each game has had. At 0 these are new games."""
        return int(self.batch.count_of("trials")[0])

    def envs(self, copies: int = 1) -> Any:
        """Copy the games into a vector environment, to plan in.

        Playing there changes no game. Each call puts the copies back to the games' positions.

        Args:
            copies: The number of copies of each game.

        Returns:
            The environment, in which slots `g * copies` and on are the copies of game g.
        """
        if check_int("copies", copies, 1) not in self._envs:
            id, keywords = self.batch.setting.environment()
            keywords["observation"] = self.batch.observation
            self._envs[copies] = gymnasium.make_vec(id, len(self) * copies, **keywords)
        self._envs[copies].copy_from(self.batch, np.arange(len(self)).repeat(copies))
        return self._envs[copies]


class BatchAdversary(Adversary):
    """An adversary that chooses one trial at a time in many games. Subclass it and write `act`.

    Attributes:
        observation: The name of the observation that it sees. None stands for "features".

    Examples:
        >>> import relenv_agents
        >>> class FirstLegal(relenv_agents.BatchAdversary):
        ...     def act(self, games):
        ...         return games.masks.argmax(axis=1)
        >>> relenv_agents.attack(["0", "1", "0"], adversary=FirstLegal).mistakes
        3
    """

    observation: str | None = None

    @abstractmethod
    def act(self, games: Games) -> Any:
        """Choose the next trial of each game.

        Args:
            games: The games, with their `observations` and `masks`.

        Returns:
            An action for each of the games.
        """

    def observes(self, setting: Setting) -> str:
        """The observation that it needs in this setting."""
        return self.observation or "features"

    def slots(self, n: int, m: int) -> int:
        """The most boards to play at once."""
        return max(1, _ENTRIES_PER_BATCH // (n * max(n, m)))

    def play(self, setting: Setting, seed: int, budget: Budget) -> Outcome:
        return next(self.play_all([setting], [seed], budget))

    def play_all(
        self, settings: Sequence[Setting], seeds: Sequence[int], budget: Budget
    ) -> Iterator[Outcome]:
        for (n, m, *_), group in groupby(zip(settings, seeds, strict=True), _kind):
            (boards, their_seeds), count = zip(*group, strict=True), self.slots(n, m)
            observation = self.observes(boards[0])
            for start in range(0, len(boards), count):
                part = slice(start, start + count)
                yield from self._play(Games(boards[part], their_seeds[part], observation), budget)

    def check_limits(self, setting: Setting) -> None:
        self.observes(setting)

    def _play(self, games: Games, budget: Budget) -> Iterator[Outcome]:
        batch, illegal, finished = games.batch, np.zeros(len(games), np.int64), False
        budget, interrupted = budget.for_boards(len(games)), False
        is_watched = budget.seconds is not None or budget.progress is not None
        try:
            while not finished:
                finished = batch.step(self.act(games)) == len(games)
                illegal += batch.count_of("illegal")
                if is_watched and budget.is_overdue(int(batch.episodes.mistakes.max())):
                    break
        except KeyboardInterrupt:
            interrupted = True
        for index, over in enumerate(batch.finished()):
            yield Outcome(
                batch.witness(index),
                illegal=int(illegal[index]),
                interrupted=interrupted,
                unfinished=not over,
            )


def _kind(game: tuple[Setting, int]) -> tuple[Any, ...]:
    """Boards of one kind can share a batch, and take as many trials."""
    board = game[0]
    missing = board.relation and board.relation.missing
    return board.n, board.m, board.learner, missing, board.adaptive and board
