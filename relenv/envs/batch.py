"""The state of many episodes. Every environment class is a thin layer over one batch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from ..analysis.witness import Witness
from ..games.episode import Episode, LiveGame
from ..games.illegal import NONE, RAISE, check_on_illegal, compiled_ruling, refusal
from ..games.setting import Setting
from ..relations.relation import Relation, as_array
from ..support.checks import InputError, check_choice, check_int, quote
from ..support.jit import bind, jit, nbytes, slot
from ..support.rng import make_rng
from .features import FeatureReader
from .observations import OBSERVATIONS, CopyReader
from .slots import Slots
from .starts import Start, check_start, wanted

MAX_SLOTS = 2**20
MAX_FOOTPRINT = 2**27  # slots * n * (n + m); each takes up to about 60 bytes
MAX_LEARNER_BYTES = 2**30
_CACHE_BYTES, _AHEAD = 2**21, 3  # a batch that outgrows a core's cache is fetched ahead


class Batch(Slots):
    """`count` independent episodes of one setting. The arrays that it returns are copies.

    With a `suite`, each slot plays those boards in turn, and its seed says which comes first.
    """

    def __init__(
        self,
        setting: Setting,
        count: int,
        observation: str = "features",
        on_illegal: str = "replace",
        max_steps: int | None = None,
        suite: Sequence[Setting] = (),
    ) -> None:
        self.setting, self.suite = setting, suite
        no_limit = max_steps is None or max_steps == -1  # as Gymnasium writes it
        self.max_steps = None if no_limit else check_int("max_episode_steps", max_steps, 1)
        self.count = count = check_int("the number of environments", count, 1, MAX_SLOTS)
        self._on_illegal = check_on_illegal(on_illegal)
        self.observation = check_choice("observation", observation, OBSERVATIONS)
        kind, shape = OBSERVATIONS[observation], (setting.learner, setting.n, setting.m)
        self._size = kind.size(*shape)
        game = LiveGame.allocate(setting, kind.observer(self._size, *shape))
        check_room(setting, count, game.learner)
        boards = f", {len(suite)} boards" if suite else ""
        super().__init__(game, count, f"{setting}, {setting.learner}, {observation}{boards}")
        self.observation_space = spaces.Box(-1, 1, (self._size,))
        # A model keeps its space, also when it is saved, and so can tell what it was trained on.
        vars(self.observation_space)["layout"] = observation, setting.n, setting.m
        self._actions = len(game.episode.game.mask)
        self.action_space = spaces.Discrete(self._actions)
        self._one_action = np.zeros(1, np.int64)
        for rng in self.episodes.deal_rng, self.episodes.replace_rng:
            rng[:, 0] = np.random.SeedSequence().generate_state(count, np.uint64)

    def seed(self, index: int, seed: int) -> None:
        self.seeds[index] = seed = check_int("seed", seed)
        self.episodes.deal_rng[index] = make_rng(seed)
        self.episodes.replace_rng[index] = make_rng(seed, stream=1)
        self._next[index] = seed % max(len(self.suite), 1)

    def reset(
        self, chosen: np.ndarray | Sequence[int], options: Mapping[str, Any] | None = None
    ) -> None:
        """Start new episodes in the chosen slots, from the positions in `options` if it has any."""
        chosen = np.ascontiguousarray(chosen, np.int64)
        if not options or options.keys().isdisjoint(("matrix", "matrices", "order", "orders")):
            self.begin(chosen)
            return
        matrices = wanted(options, "matrix", "matrices", self.count)
        orders = wanted(options, "order", "orders", self.count)
        # Slots that are asked the same start together. All are checked before any is touched.
        groups: dict[tuple[int, ...], tuple[Start, list[int]]] = {}
        for index in chosen.tolist():
            upcoming = self.suite[self._next[index]] if self.suite else self.setting
            asked = upcoming, matrices[index], orders[index]
            if (key := tuple(map(id, asked))) not in groups:
                groups[key] = check_start(self.setting, *asked), []
            groups[key][1].append(index)
        for (board, actions), slots in groups.values():
            self.begin(np.array(slots), board)
            for index in slots if len(actions) else []:
                game = self.game(index)
                game.play(actions)
                game.episode.report(NONE, NONE, False)

    def begin(self, chosen: np.ndarray, board: Setting | None = None) -> None:
        """Start the chosen slots on the matrix of `board`, or else on the one that is next."""
        if board is not None and board.relation is not None:
            self._begin_on(chosen, [board] * len(chosen))
        elif self.suite:
            self._begin_on(chosen, [self.suite[at] for at in self._next[chosen]])
            self._next[chosen] = (self._next[chosen] + 1) % len(self.suite)
        else:
            self._begin(chosen)
            self._boards[chosen] = self.setting
        if self.max_steps:
            self._steps[chosen] = 0
        if not self._all_started:
            self._started[chosen] = True
            self._all_started = bool(self._started.all())

    def _begin_on(self, chosen: np.ndarray, boards: list[Any]) -> None:
        game = self.episodes.game
        for index, board in zip(chosen.tolist(), boards, strict=True):
            game.matrix[index], game.types[index] = board.relation.matrix, board.relation.types
            self._boards[index] = board
        self._begin_held(chosen)

    def step(self, actions: Any) -> int:
        """Play one action in each unfinished slot. Returns how many slots are then finished."""
        given = as_array(actions)
        if given.shape != (self.count,) or given.dtype.kind not in "iu":
            raise InputError(
                f"the actions are {quote(actions)}, of shape {given.shape} and type {given.dtype}; "
                f"give integers of shape ({self.count},), each from 0 to {self._actions - 1}"
            )
        finished = self._step_checked(np.ascontiguousarray(given, np.int64))
        if self.max_steps:
            self._steps += 1
        return finished

    def truncate(self) -> np.ndarray:
        """End the episodes that have reached `max_steps`, and return which slots those are."""
        if not self.max_steps:
            return np.zeros(self.count, np.bool_)
        truncated = self._steps >= self.max_steps
        self.episodes.left[truncated] = 0
        return truncated

    def _step_checked(self, actions: np.ndarray) -> int:
        """`step`, for a contiguous int64 array of the right length."""
        if not self._all_started:
            raise ResetNeeded("step was called before reset; call reset first")
        finished = self._step(actions)
        if finished < 0:
            where = f" in slot {~finished}" if self.count > 1 else ""
            raise refusal(int(actions[~finished]), self._actions, where)
        return finished

    def step_one(self, action: Any) -> tuple[float, bool]:
        """`step`, for a batch of one. Returns the reward, and whether the episode has ended."""
        actions, rewards = self._one
        try:
            actions[0] = action  # this takes any integer, and the kernel checks its range
        except TypeError, ValueError:
            raise refusal(action, self._actions) from None
        finished = self._step_checked(self._one_action)
        return rewards[0], finished > 0

    def observations(self, chosen: np.ndarray | None = None) -> np.ndarray:
        """Those of all slots, or of the slots that an array of indices or booleans chooses."""
        return self.reader.read(chosen)

    def count_of(self, what: str) -> np.ndarray:
        """For each slot: its "mistakes" or "trials" so far, or "illegal" for the last."""
        return getattr(self.episodes, what).ravel().copy()  # twice as quick as `flatten`

    def masks(self) -> np.ndarray:
        return self.episodes.game.mask.copy()

    def rewards(self) -> np.ndarray:
        return self.count_of("reward")

    def finished(self) -> np.ndarray:
        return self.episodes.left.ravel() == 0

    def infos(self) -> dict[str, np.ndarray]:
        return {key: values.copy() for key, values in self._infos.items()}

    def info(self, index: int) -> dict[str, Any]:
        """One slot's share of `infos`."""
        mask, mistakes, action, prediction, illegal = self._lines[index]
        return {
            "action_mask": mask.copy(),
            "mistakes": mistakes[index],
            "action": action[index],
            "prediction": prediction[index],
            "illegal": illegal[index],
        }

    def board_in_play(self, index: int) -> Setting:
        """A slot's setting, with its matrix fixed unless the adversary is the one to choose it."""
        if not self._started[index]:
            raise ResetNeeded("no board is in play before reset; call reset first")
        setting, game = self._boards[index], self.episodes.game
        if setting.adaptive or setting.relation is not None:
            return setting
        relation = Relation(game.matrix[index], types=game.types[index])
        return replace(setting, relation=relation)

    def game(self, index: int) -> LiveGame:
        """One slot's game, as views of the batch."""
        states = slot(self.learners, index), slot(self.episodes, index)
        return LiveGame(self.board_in_play(index), *states)

    def witness(self, index: int) -> Witness:
        return Witness.of_game(self.game(index))

    @cached_property
    def reader(self) -> CopyReader | FeatureReader:
        return OBSERVATIONS[self.observation].reader(self.episodes, self._size)

    # Making a view takes as long as copying a small array, so these are kept.

    @cached_property
    def _one(self) -> tuple[Any, Any]:
        return self._one_action.data, self.episodes.reward[0].data

    @cached_property
    def _infos(self) -> dict[str, np.ndarray]:
        numbers = "mistakes", "action", "prediction", "illegal"
        views = {key: getattr(self.episodes, key).ravel() for key in numbers}
        return {"action_mask": self.episodes.game.mask.view(np.int8)} | views

    @cached_property
    def _lines(self) -> list[tuple[np.ndarray, ...]]:
        masks, *numbers = self._infos.values()
        return [(mask, *numbers) for mask in masks]

    @cached_property
    def _step(self) -> Callable[[np.ndarray], int]:
        is_large = nbytes(self.episodes) > _CACHE_BYTES and not self.setting.learner.runs_in_python
        fixed = self.learners, self.episodes, self._on_illegal, _AHEAD if is_large else None
        return bind(_step_slots, *fixed, self._one_action)

    @cached_property
    def _begin(self) -> Callable[[np.ndarray], None]:
        return bind(_begin_slots, self.learners, self.episodes, True, self._one_action)

    @cached_property
    def _begin_held(self) -> Callable[[np.ndarray], None]:
        return bind(_begin_slots, self.learners, self.episodes, False, self._one_action)


def check_room(setting: Setting, count: int, learner: Any) -> None:
    """Refuse so many slots, each with a state like that learner's, if they would not fit."""
    by_size = MAX_FOOTPRINT // (setting.n * (setting.n + setting.m))
    most = max(1, min(by_size, MAX_LEARNER_BYTES // max(1, nbytes(learner))))
    if count > most:
        raise InputError(
            f"{count:,} environments of {setting} are past the limit on memory; "
            f"use at most {most:,}"
        )


@jit
def _begin_slots(learners: Any, episodes: Episode, deal: bool, chosen: np.ndarray) -> None:
    """Start new episodes in the chosen slots: on new matrices, or on those that they hold."""
    for index in chosen:
        episode = slot(episodes, index)
        if deal:
            episode.game.deal(episode.deal_rng)
        episode.begin(slot(learners, index))


@jit
def _step_slots(
    learners: Any, episodes: Episode, on_illegal: int, ahead: int | None, actions: np.ndarray
) -> int:
    """Play an action in each unfinished slot, and return how many slots are then finished.

    If a slot's action must be refused, nothing is played and the result is `~slot`.
    Each slot's memory is fetched so many slots `ahead` of its turn.
    """
    masks, left = episodes.game.mask, episodes.left
    for index in range(len(actions)):
        if compiled_ruling(masks[index], actions[index], on_illegal) == RAISE and left[index, 0]:
            return ~index
    finished = 0
    for index in range(len(actions)):
        if ahead is not None and index + ahead < len(actions):
            later = index + ahead
            slot(episodes, later).expect(slot(learners, later), actions[later])
        if left[index, 0]:
            slot(episodes, index).act(slot(learners, index), actions[index], on_illegal)
        finished += left[index, 0] == 0
    return finished
