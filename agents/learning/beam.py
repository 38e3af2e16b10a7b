"""A beam search over a policy's best moves: slower than its single pass, and stronger."""

from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np

from relenv.envs.batch import check_room
from relenv.envs.potential import has_remaining_ceiling
from relenv.games.setting import Setting
from relenv.support.checks import check_int

from ..adversaries import Adversary, Budget, Outcome
from ..adversaries.batched import Games
from .adversary import PolicyAdversary, torch_threads
from .player import Player, finish

MAX_WIDTH = 4096
_TRIES = 4  # moves in each game of the beam
_REGRET = 0.05  # in mistakes, for each point of score that a move gives up
_STALLING = 0.15  # or games that put off their losses would fill the beam


class Beam(Adversary):
    """Keeps the `width` most promising games at each trial. It never ends below the single pass.

    A game promises its mistakes, and where there is one its remaining ceiling.
    """

    def __init__(self, policy: PolicyAdversary, width: int) -> None:
        self.policy, self.width = policy, check_int("beam", width, 1, MAX_WIDTH)
        self.name = f"{policy.name}, beam {width}"

    def check_limits(self, setting: Setting) -> None:
        self.policy.check_limits(setting)
        check_room(setting, self.width * _TRIES, setting.learner.state(setting.n, setting.m))

    def play(self, setting: Setting, seed: int, budget: Budget) -> Outcome:
        budget = budget.from_now()
        single = self.policy.play(setting, seed, budget)
        if single.unfinished or single.interrupted:
            return single
        try:
            with torch_threads(1):
                actions = self._search(setting, seed, budget, single)
        except KeyboardInterrupt:
            return replace(single, interrupted=True)
        if actions is None:
            return single
        batch = Games([setting], [seed], self.policy.observation).batch
        batch.game(0).play(actions)
        finish(batch, np.ones(1, np.bool_))
        return replace(single, witness=batch.witness(0))

    def _player(self, setting: Setting, seed: int) -> Player:
        id, keywords = setting.environment()
        keywords |= {"shaping": has_remaining_ceiling(setting), "stalling": _STALLING}
        keywords["observation"] = self.policy.observes(setting)
        envs: Any = gymnasium.make_vec(id, self.width * _TRIES, **keywords)
        envs.reset(seed=seed % 2**32)
        return Player(self.policy.network(setting), envs.batch)

    def _search(self, setting: Setting, seed: int, budget: Budget, rival: Outcome) -> Any:
        """The actions of the best game up to its last mistake, or None if it beats no rival."""
        player, best, most = self._player(setting, seed), None, rival.witness.mistakes
        batch, kept = player.batch, np.zeros(1, np.int64)
        # Games with the same trials and mistakes have the same key, and mostly the same weights.
        marks = np.random.default_rng(seed).integers(2**62, size=(batch.action_space.n, 2))
        promise, keys = np.zeros(batch.count), np.zeros(batch.count, np.int64)
        while len(kept) and not budget.is_overdue(most):
            found, scores = player.judge(kept)
            places = np.argsort(-scores, axis=1, kind="stable")[:, :_TRIES]
            regret = scores.max(axis=1, keepdims=True) - np.take_along_axis(scores, places, 1)
            games, tries = (np.resize(each, batch.count) for each in np.nonzero(regret < np.inf))
            sources, actions = kept[games], found.actions[games, places[games, tries]]
            batch.copy_slots(sources, batch)
            before = batch.count_of("mistakes")
            batch.step(actions)
            mistakes = batch.count_of("mistakes")
            promise = promise[sources] + batch.rewards() - _REGRET * regret[games, tries]
            keys = keys[sources] ^ marks[actions, mistakes - before]
            if mistakes.max() > most:
                best, most = batch.game(int(mistakes.argmax())).actions.copy(), int(mistakes.max())
            ranked = np.argsort(-promise, kind="stable")
            ranked = ranked[~player.spent()[ranked]]
            kept = ranked[np.sort(np.unique(keys[ranked], return_index=True)[1])][: self.width]
        return best
