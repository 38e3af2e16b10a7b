"""The one interface of every adversary."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from relenv.analysis.witness import Witness
from relenv.games.setting import Setting

from .budget import Budget


@dataclass(frozen=True)
class Outcome:
    """One board, played."""

    witness: Witness
    upper: int | None = None  # a ceiling that the adversary itself proved
    illegal: int = 0  # masked actions that it chose
    interrupted: bool = False  # Ctrl-C cut it short, and this is its best game so far
    unfinished: bool = False  # the time ran out in its first game, and this is the game so far


class Adversary(ABC):
    """Plays a setting that has its matrix, or an adaptive one, and returns the game."""

    varies = True  # whether another seed may give another game
    searches = False  # whether it spends a budget, rather than playing one pass
    learned = False  # whether it is a policy of `train`, which has an untrained form and a beam

    @cached_property
    def name(self) -> str:
        """Its name in tables. A subclass or an instance may set another."""
        return type(self).__name__

    @abstractmethod
    def play(self, setting: Setting, seed: int, budget: Budget) -> Outcome:
        """Play one board. Unless the budget is in seconds, the seed decides the outcome."""

    def play_all(
        self, settings: Sequence[Setting], seeds: Sequence[int], budget: Budget
    ) -> Iterator[Outcome]:
        """Play several boards, in order."""
        for setting, seed in zip(settings, seeds, strict=True):
            yield self.play(setting, seed, budget)

    def warm_up(self, setting: Setting) -> None:  # noqa: B027
        """Compile what playing this kind of board needs, so that a timed game leaves that out."""

    def sampling(self) -> Adversary:
        """The form of this adversary whose games vary most usefully, for a best of many."""
        return self


def miniature(setting: Setting) -> Setting:
    """A setting that needs the same kernels. With edges that is any size, so it is a tiny one."""
    if not setting.learner.edges:
        return setting
    return Setting.of(n=2, m=2, learner=setting.learner, adaptive=setting.adaptive).drawn(0)
