"""Games that have been played, as data for imitation and offline learning."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..analysis.filler import without_filler
from ..analysis.witness import Witness
from ..games.setting import Setting, with_types
from ..relations.relation import Relation
from ..support.checks import InputError, quote
from .batch import Batch

MAX_BYTES = 2**32  # of all observations


@dataclass(frozen=True, repr=False)
class Demonstrations:
    """Recorded games as arrays, which `demonstrations` returns.

    Attributes:
        observations: For each trial, the observation before it.
        masks: For each trial, which actions were legal.
        actions: For each trial, the action that was played.
        rewards: For each trial, its reward.
        games: For each trial, which witness it is from, counting from 0.
        final_observations: For each game, the observation after its last trial.
        final_masks: For each game, the mask after its last trial.

    Examples:
        >>> import relenv
        >>> data = relenv.demonstrations(relenv.replay(["0", "1", "0"], range(3)))
        >>> data.episodes()[0]["terminations"].tolist()
        [False, False, True]
    """

    observations: np.ndarray
    masks: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    games: np.ndarray
    final_observations: np.ndarray
    final_masks: np.ndarray

    def episodes(self) -> list[dict[str, Any]]:
        """The keywords of Minari's `EpisodeBuffer`, for each game that has a trial.

        A game that has lost its filler ends by truncation. The masks are in its `infos`.
        """
        found = []
        bounds = np.searchsorted(self.games, np.arange(len(self.final_masks) + 1))
        for game in np.flatnonzero(np.diff(bounds)):
            part, is_over = slice(*bounds[game : game + 2]), not self.final_masks[game].any()
            last = np.arange(part.start, part.stop) == part.stop - 1
            masks = np.vstack([self.masks[part], self.final_masks[game]])
            found.append({
                "observations": np.vstack([self.observations[part], self.final_observations[game]]),
                "actions": self.actions[part],
                "rewards": self.rewards[part],
                "terminations": last & is_over,
                "truncations": last & (not is_over),
                "infos": {"action_mask": masks.astype(np.int8)},
            })  # fmt: skip
        return found

    def __repr__(self) -> str:
        return f"<Demonstrations: {len(self.actions):,} trials of {len(self.final_masks):,} games>"


def demonstrations(
    witnesses: Witness | Iterable[Witness], observation: str = "features", adaptive: bool = False
) -> Demonstrations:
    """Replay games, and record what an agent would have seen and done.

    The filler is left out: the trials that are no mistake and lead to none.

    Args:
        witnesses: One game, or several of one size.
        observation: The observation to record: "features", "state" or "blind".
        adaptive: Whether to record the actions of `AdaptiveReveal`, and not those of `Reveal`.

    Returns:
        The data, for imitation and offline learning.

    Examples:
        >>> import relenv
        >>> data = relenv.demonstrations(relenv.replay(["0", "1", "0"], range(3)))
        >>> data.actions.tolist(), data.rewards.tolist()
        ([0, 1, 2], [1.0, 1.0, 1.0])
    """
    given = list(witnesses) if isinstance(witnesses, Iterable) else [witnesses]
    if not given or not all(isinstance(each, Witness) for each in given):
        raise InputError(
            f"the witnesses are {quote(given)}; give one Witness or more, such as a result's "
            "`games` after evaluate(..., keep_games=True)"
        )
    games = [without_filler(_grouped(each) if adaptive else each) for each in given]
    first, count = _begun(games[0], observation, adaptive)[0], len(games)
    trials, shape = sum(len(game.order) for game in games), first.observations().shape[1:]
    if (size := 4 * (trials + count) * shape[0]) > MAX_BYTES:
        raise InputError(
            f"these observations would take {size / 2**30:.1f} GiB, past the limit of "
            f"{MAX_BYTES >> 30}; pass fewer witnesses at a time"
        )
    width = first.masks().shape[1]
    data = Demonstrations(
        np.zeros((trials, *shape), np.float32),
        np.zeros((trials, width), np.bool_),
        np.zeros(trials, np.int64),
        np.zeros(trials, np.float32),
        np.repeat(np.arange(count), [len(game.order) for game in games]),
        np.zeros((count, *shape), np.float32),
        np.zeros((count, width), np.bool_),
    )
    trial = 0
    for number, game in enumerate(games):
        batch, actions = _begun(game, observation, adaptive)
        observe, mask = batch.reader.first, batch.episodes.game.mask[0]
        if (batch.observation_space.shape, game.matrix.shape) != (shape, games[0].matrix.shape):
            raise InputError(
                f"witness {number} has another size or kind of learner than the first; "
                "pass each kind apart"
            )
        for action in actions:
            data.observations[trial], data.masks[trial] = observe(), mask
            data.actions[trial] = action
            data.rewards[trial] = batch.step_one(action)[0]
            trial += 1
        data.final_observations[number], data.final_masks[number] = observe(), mask
    return data


def _begun(witness: Witness, observation: str, adaptive: bool) -> tuple[Batch, np.ndarray]:
    """A batch of one at the start of this game, and the game's actions."""
    setting = Setting.of(matrix=witness.relation, k=witness.k, learner=witness.learner)
    i, j = witness.order.T.astype(np.int64)
    actions = i * setting.m + j
    if adaptive:
        game = {"m": setting.m, "noise": max(setting.noise, witness.noise or 0)}
        sizes = np.unique(np.asarray(witness.relation.types), return_counts=True)[1]
        setting = Setting.of(adaptive=True, type_sizes=sizes, learner=witness.learner, **game)
        actions = 2 * actions + witness.matrix[i, j]
    batch = Batch(setting, 1, observation, "raise")
    batch.reset([0])
    return batch, actions


def _grouped(witness: Witness) -> Witness:
    """The same game with the rows of each type together, as the adaptive game has them."""
    types = np.asarray(with_types(witness.relation, witness.k).types)
    rows, order = np.argsort(types, kind="stable"), witness.order.copy()
    order[:, 0] = np.argsort(rows)[order[:, 0]]
    moved = replace(
        witness, relation=Relation(witness.matrix[rows], types=types[rows]), order=order
    )
    if not np.array_equal(moved.mistaken(), witness.mistaken()):
        raise InputError(
            "the adaptive game keeps the rows of a type together, and this learner plays "
            "differently once they are; leave out adaptive"
        )
    return moved
