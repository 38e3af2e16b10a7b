"""A user's own function, or their own `Adversary` that plays whole games."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from relenv.analysis.witness import Witness
from relenv.games.illegal import as_action
from relenv.games.setting import Setting
from relenv.support.checks import InputError, quote

from .base import Adversary, Outcome
from .batched import BatchAdversary, Games
from .budget import Budget


class FunctionAdversary(BatchAdversary):
    """A user's `(observation, mask, rng) -> action`."""

    def __init__(self, function: Callable[..., Any], name: str, observation: str | None) -> None:
        self.function, self.name, self.observation = function, name, observation

    def slots(self, n: int, m: int) -> int:
        return 1  # the function may remember its earlier calls

    def act(self, games: Games) -> Any:
        mask = games.masks[0]
        return [as_action(self.function(games.observations[0], mask, games.rngs[0]), len(mask))]


class CheckedAdversary(Adversary):
    """Replays each game that a user's adversary returns, so that no count is taken on trust."""

    def __init__(self, own: Adversary) -> None:
        self.own, self.name, self.varies, self.searches = own, own.name, own.varies, own.searches

    def play(self, setting: Setting, seed: int, budget: Budget) -> Outcome:
        return self._checked(self.own.play(setting, seed, budget), setting)

    def play_all(
        self, settings: Sequence[Setting], seeds: Sequence[int], budget: Budget
    ) -> Iterator[Outcome]:
        games = self.own.play_all(settings, seeds, budget)
        return map(self._checked, games, settings, strict=True)

    def check_limits(self, setting: Setting) -> None:
        self.own.check_limits(setting)

    def sampling(self) -> Adversary:
        return CheckedAdversary(self.own.sampling())

    def _checked(self, given: Any, setting: Setting) -> Outcome:
        outcome = given if isinstance(given, Outcome) else Outcome(given)
        witness, board = outcome.witness, setting.relation
        if not isinstance(witness, Witness):
            raise InputError(f"{self.name} returned {quote(witness)}; return a witness")
        if witness.matrix.shape != (setting.n, setting.m) or (
            board is not None and not np.array_equal(witness.matrix, board.matrix)
        ):
            raise InputError(f"{self.name} played another matrix; play the one in its setting")
        witness = replace(witness, relation=board or witness.relation, learner=setting.learner)
        witness = replace(witness, k=setting.k, noise=setting.noise)
        if faults := witness.faults():
            raise InputError(f"the game of {self.name} {faults[0]}; play the setting as it is")
        return replace(outcome, witness=witness, upper=None)
