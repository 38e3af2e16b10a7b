"""A learned policy as an adversary: one pass of the network for each move, and no search."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from relenv.games.setting import Setting
from relenv.support.checks import InputError

from ..adversaries import Adversary, Budget, Outcome
from ..adversaries.batched import BatchAdversary, Games
from .folder import pretrained_folder
from .network import Network
from .player import Player, finish
from .shortlist import Shortlist
from .weights import load_network

MAX_FOOTPRINT = 2**19  # n * (n + m); every move passes over all of them
_TIE_BREAK = 1e-4
_SAMPLING = 0.5  # the temperature of the games that a best of many draws


class PolicyAdversary(BatchAdversary):
    """Plays the action with the highest score, ties at random."""

    observation: str
    temperature, learned, is_trained = _TIE_BREAK, True, True

    def __init__(self, network: Network, observation: str, name: str) -> None:
        self._network, self.observation, self.name = network, observation, name

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        network, recipe = load_network(folder)
        return cls(network, recipe.observation, name)

    def network(self, setting: Setting) -> Network:
        return self._network

    def untrained(self) -> Self:
        """The same policy without what it has learned: its hand-set start alone."""
        start = copy.copy(self)
        start.name, start.is_trained = "untrained", False
        return start

    def check_limits(self, setting: Setting) -> None:
        super().check_limits(setting)
        self.network(setting)

    def play_all(
        self, settings: Sequence[Setting], seeds: Sequence[int], budget: Budget
    ) -> Iterator[Outcome]:
        for _, group in groupby(
            zip(settings, seeds, strict=True), lambda game: self.network(game[0])
        ):
            boards, their_seeds = zip(*group, strict=True)
            yield from super().play_all(boards, their_seeds, budget)

    def sampling(self) -> Adversary:
        sampler = copy.copy(self)
        sampler.temperature = _SAMPLING
        return sampler

    def observes(self, setting: Setting) -> str:
        check_footprint(setting)
        return self.observation

    def act(self, games: Games) -> Any:
        if games.trial == 0:
            network = self.network(games.batch.setting)
            games.notes = Player(network if self.is_trained else network.untrained(), games.batch)
            games.notes.screen.seeds[:] = [(seed or 0) % 2**31 for seed in games.batch.seeds]
        player = games.notes
        spent, actions = player.spent(), np.zeros(len(games), np.int64)
        if spent.any():
            finish(games.batch, spent)
        if len(slots := np.flatnonzero(~spent)):
            with torch_threads(1):
                found, scores = player.judge(slots)
            noise = _noise(games, slots, found, every_entry=not player.network.candidates)
            actions[slots] = found.take((scores + self.temperature * noise).argmax(axis=1))
        return actions


class Pretrained(PolicyAdversary):
    """The policies that ship with the package, each for its game."""

    def __init__(self) -> None:
        self.observation, self.name = "features", "pretrained"

    def network(self, setting: Setting) -> Network:
        return _shipped(pretrained_folder(setting))


def _noise(games: Games, slots: np.ndarray, found: Shortlist, every_entry: bool) -> np.ndarray:
    """Gumbel noise for the shortlist's actions. Of every entry, each action has one draw."""
    count = games.batch.action_space.n if every_entry else found.actions.shape[1]
    noise = np.array([games.rngs[index].gumbel(size=count) for index in slots])
    return np.take_along_axis(noise, found.actions, 1) if every_entry else noise


@cache
def _shipped(folder: Path) -> Network:
    return load_network(folder)[0]


def check_footprint(setting: Setting) -> None:
    if setting.n * (setting.n + setting.m) > MAX_FOOTPRINT:
        raise InputError(
            f"{setting.n}x{setting.m} is past the limit for learned policies, "
            f"n * (n + m) <= {MAX_FOOTPRINT:,} (512x512); use greedy or search"
        )


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Sums depend on the number of threads, so fixing it makes results repeat."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
