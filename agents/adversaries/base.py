"""The one interface of every adversary."""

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
    """The base class of every adversary. To play whole games, subclass it and write `play`.

    Attributes:
        varies: Whether another seed may give another game.
        searches: Whether it spends a budget, rather than playing one pass.
        learned: Whether it is a policy of `train`, which has an untrained form and a beam.

    Examples:
        >>> import relenv, relenv_agents
        >>> class RowByRow(relenv_agents.Adversary):
        ...     def play(self, setting, seed, budget):
        ...         order = setting.relation.given_order()
        ...         return relenv.replay(setting.relation, order, setting.learner)
        >>> relenv_agents.attack(["0", "1", "0"], adversary=RowByRow).mistakes
        3
    """

    varies = True
    searches = False
    learned = False

    @cached_property
    def name(self) -> str:
        """Its name in tables. A subclass or an instance may set another."""
        return type(self).__name__

    @abstractmethod
    def play(self, setting: Setting, seed: int, budget: Budget) -> Outcome:
        """Play one board.

        Args:
            setting: The game, with its `n`, `m`, `k`, `noise`, `learner` and `relation`. The
                relation is None in the adaptive game. `setting.environment()` returns the id and
                the keywords of an environment that plays it.
            seed: It decides the outcome, unless the budget is in seconds.
            budget: The `seconds` and `iterations` that may be spent. None is no limit.

        Returns:
            The game. An adversary of your own may return just its `Witness`.
        """

    def play_all(
        self, settings: Sequence[Setting], seeds: Sequence[int], budget: Budget
    ) -> Iterator[Outcome]:
        """Play several boards, in order.

        Args:
            settings: The boards.
            seeds: A seed for each board.
            budget: What may be spent on each board.

        Yields:
            The game on each board.
        """
        for setting, seed in zip(settings, seeds, strict=True):
            yield self.play(setting, seed, budget)

    def check_limits(self, setting: Setting) -> None:  # noqa: B027
        """Refuse a game that it cannot play. A command asks this before it plays any game.

        Args:
            setting: The game. To refuse it, raise `relenv.InputError`.
        """

    def sampling(self) -> Adversary:
        """The form of this adversary whose games vary most usefully, for a best of many."""
        return self
