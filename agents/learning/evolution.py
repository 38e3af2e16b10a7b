"""Improving a network's linear rule by whole games, with an evolution strategy.

PPO tries other single moves, whose effect is lost among those of a hundred others. This tries
other rules, each for a whole game, and so notices habits that pay only at the end of one.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

import numpy as np

from relenv.envs.batch import Batch

from .boards import Boards
from .network import Network
from .player import Player
from .recipe import Recipe

_ENTRIES = 2**14  # on the boards of one generation
_FEWEST, _MOST = 2, 64  # boards in a generation
_GENERATIONS = 8  # the fewest that a budget in steps should pay for
_PATIENCE = 0.05  # seconds between two looks at the clock
_RATE = 4 / _MOST  # how far one board moves the rule along its change, at the start


class Evolution:
    """A generation draws a change to the rule for each of its boards. The rule with that change and
    the rule with its opposite both play the board, and the rule moves towards the better one.
    """

    def __init__(self, network: Network, boards: Boards, recipe: Recipe, seed: int) -> None:
        self.network, self.boards, self.spread = network, boards, recipe.spread
        setting = boards.setting
        entries = min(_ENTRIES, (recipe.steps or 2**62) // (2 * _GENERATIONS))
        count = min(max(entries // (setting.n * setting.m), _FEWEST), _MOST)
        self.random = np.random.default_rng(seed)
        self.players = [Player(network, Batch(setting, count, recipe.observation)) for _ in "+-"]

    def learn(self, left: float, in_time: Callable[[], bool]) -> tuple[int, dict[str, float]]:
        """Play one generation, with that share of its budget left. Returns its steps, and a log."""
        count, rule = self.players[0].batch.count, self.network.screening_rule()
        changes = self.random.normal(0, self.spread, (count, *rule.shape)).astype(np.float32)
        changes[:, len(self.network.direct) :] = 0  # inputs that this network has no weights for
        boards = [self.boards.draw(self.random) for _ in range(count)]
        seeds = self.random.integers(2**31, size=count)
        for player, rules in zip(self.players, (rule + changes, rule - changes), strict=True):
            player.rules, player.screen.seeds = rules, seeds
            for index, board in enumerate(boards):
                player.batch.begin(np.array([index]), board)
        finished = self._play_both(in_time)
        steps = sum(int(player.batch.count_of("trials").sum()) for player in self.players)
        if not finished:
            return steps, {}
        plus, minus = (player.batch.count_of("mistakes") for player in self.players)
        # The root keeps a few boards with wild scores from drowning the others.
        leads = np.sign(plus - minus) * np.sqrt(abs(plus - minus))
        if size := np.sqrt(np.mean(leads**2)):
            step = np.tensordot(leads / size, changes, 1)
            self.network.shift_rule(_RATE * (left + 0.03) * step)
        return steps, {"mistakes": float(np.mean([plus, minus]))}

    def _play_both(self, in_time: Callable[[], bool]) -> bool:
        """The kernels let go of Python's lock, so a second thread plays one of the two halves."""
        if self.boards.setting.learner.runs_in_python:  # which may not expect threads
            return all(_play(player, in_time) for player in self.players)
        stop = Event()
        with ThreadPoolExecutor(1) as pool:
            other = pool.submit(_play, self.players[1], lambda: not stop.is_set())
            try:
                finished = _play(self.players[0], in_time)
                while finished and wait([other], _PATIENCE).not_done:
                    finished = in_time()
                return finished and other.result()
            finally:
                stop.set()


def _play(player: Player, in_time: Callable[[], bool]) -> bool:
    """Play until no mistake is left in any slot. Returns whether the time was enough."""
    batch, actions = player.batch, np.zeros(player.batch.count, np.int64)
    while True:
        spent = player.spent()
        if spent.all() or not in_time():
            return bool(spent.all())
        batch.episodes.left[spent] = 0
        found, scores = player.judge(slots := np.flatnonzero(~spent))
        actions[slots] = found.take(scores.argmax(axis=1))
        batch.step(actions)
