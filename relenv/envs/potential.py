"""What a game against Learn-Relation can still yield: any mistake at all, and about how many."""

import math
from typing import Any

import numpy as np

from ..bounds.ceilings import LEVELS, buy_cheapest
from ..games.episode import Episode
from ..games.setting import Game, Setting
from ..learners import LearnRelation
from ..learners.trial import Shown, decide
from ..relations.relation import MISSING
from ..support.jit import jit, slot
from .batch import Batch


def exhausted(batch: Batch, leads: np.ndarray | None = None) -> np.ndarray:
    """Which slots can yield no further mistake, whatever is played.

    `leads` holds an entry for each slot at which to start looking, and is left at one that can
    still be a mistake. Passing the same array at each trial saves looking through all the others.
    """
    n, m, learner = batch.setting.n, batch.setting.m, batch.setting.learner
    if type(learner) is not LearnRelation:
        return batch.finished()
    result = np.zeros(batch.count, np.bool_)
    leads = np.zeros(batch.count, np.int64) if leads is None else leads
    _exhausted(batch.learners, batch.episodes, learner.rounding(n, m), leads, result)
    return result


def has_remaining_ceiling(setting: Setting) -> bool:
    return setting.learner == LearnRelation(0) and setting.noise == 0  # type: ignore[arg-type]


def remaining_ceiling(batch: Batch, chosen: np.ndarray) -> np.ndarray:
    """For each chosen slot, about how many mistakes the weight left between types can pay for.

    At the start of a game its floor is `matrix-ceiling`. It is a potential for reward shaping, and
    is never reported as a bound.
    """
    n, m, k = batch.setting.n, batch.setting.m, int(batch.episodes.game.types.max()) + 1
    shapes = (k, 2 * n + 1), (k, LEVELS), (3, k)
    offers, levels, counts = (np.zeros(shape, np.int64) for shape in shapes)
    alive, result = np.zeros((n, m), np.bool_), np.zeros(len(chosen))
    room = alive, np.zeros((n + 1, 2 * m), np.float32), offers, levels, counts
    _remaining(batch.learners, batch.episodes, chosen, room, result)
    return result


@jit
def _exhausted(
    learners: Any, episodes: Episode, rounding: float, leads: np.ndarray, result: np.ndarray
) -> None:
    for index in range(len(result)):
        episode, learner = slot(episodes, index), slot(learners, index)
        (n, m), game = episode.shown.sign.shape, episode.game
        result[index] = True
        for _ in range(n * m if episode.left[0] else 0):
            i, j = divmod(leads[index], m)
            pull, bit = 0.0, int(game.allows(i, j, 1))
            for r in range(n if game.allows(i, j, 0) != bit else 0):
                pull += learner.edge(i, r) * _pull(episode.shown, game, rounding, r, j, bit)
            if _can_err(game, i, j, pull):
                result[index] = False
                break
            leads[index] = (leads[index] + 1) % (n * m)


@jit
def _pull(shown: Shown, game: Game, rounding: float, r: int, j: int, bit: int) -> float:
    """Row r's vote against that bit, once every row that can oppose it in column j is shown.

    Support counts a little less, so that a mistake is possible wherever rounding leaves it open.
    """
    own = game.matrix[r, j]
    opposes = (own == 1 - bit) | ((own == MISSING) & game.allows(r, j, 1 - bit))
    return opposes - (1 - rounding) * ((own == bit) & (shown.sign[r, j] != 0))


@jit
def _can_err(game: Game, i: int, j: int, pull: float) -> bool:
    """Whether an entry can be a mistake, given the weighted sum of `_pull` against its bit."""
    zero, one = game.allows(i, j, 0), game.allows(i, j, 1)
    return (zero & (one | decide(pull))) | (one & (not decide(-pull)))


@jit
def _remaining(
    learners: Any, episodes: Episode, chosen: np.ndarray, room: tuple[Any, ...], result: np.ndarray
) -> None:
    alive, pulls, offers, levels, counts = room
    for place, index in enumerate(chosen):
        episode, learner = slot(episodes, index), slot(learners, index)
        k = max(episode.game.types) + 1
        _find_alive(learner, episode.shown, episode.game, pulls, alive)
        budget = _count_edges(learner, episode.game, alive, levels[:k])
        _count_offers(episode.shown, episode.game, alive, offers[:k], counts)
        result[place] = buy_cheapest(budget, offers[:k], levels, counts[0, :k], counts[1, :k])


@jit
def _find_alive(
    learner: Any, shown: Shown, game: Game, pulls: np.ndarray, alive: np.ndarray
) -> None:
    """Mark every entry that can be a mistake. The last row of `pulls` takes the sums."""
    (n, m), total = alive.shape, pulls[-1]
    for r in range(n):
        for j in range(m):
            pulls[r, j] = _pull(shown, game, 0.0, r, j, 0)
            pulls[r, m + j] = _pull(shown, game, 0.0, r, j, 1)
    for i in range(n):
        total[:] = 0
        for r in range(n):
            weight, row = np.float32(learner.edge(i, r)), pulls[r]
            for place in range(2 * m if weight else 0):
                total[place] += weight * row[place]
        for j in range(m):
            alive[i, j] = _can_err(game, i, j, total[j + m * game.allows(i, j, 1)])


@jit
def _count_edges(learner: Any, game: Game, alive: np.ndarray, levels: np.ndarray) -> int:
    """Count each type's inner edges by level. Returns the weight between types still in reach."""
    levels[:] = 0
    budget, (n, m), bits = 0, alive.shape, game.matrix
    for i in range(n):
        for r in range(i):
            if game.types[i] == game.types[r]:
                levels[game.types[i], math.frexp(learner.edge(i, r))[1] - 1] += 1
            elif learner.edge(i, r):
                for j in range(m):
                    if (alive[i, j] | alive[r, j]) and (
                        bits[i, j] != bits[r, j] or bits[i, j] == MISSING
                    ):
                        budget += learner.edge(i, r)
                        break
    return budget


@jit
def _count_offers(
    shown: Shown, game: Game, alive: np.ndarray, offers: np.ndarray, counts: np.ndarray
) -> None:
    """Count each type's possible mistakes by 2 * force + bit."""
    n, m = shown.sign.shape
    depth, hidden, bits = counts[0], counts[1], counts[2]
    offers[:] = 0
    for j in range(m):
        counts[:] = 0
        any_one = False
        for i in range(n):
            t, one = game.types[i], game.allows(i, j, 1)
            depth[t] += shown.sign[i, j] != 0
            hidden[t] += alive[i, j]
            bits[t] |= game.matrix[i, j] == 1
            any_one |= one | (shown.sign[i, j] > 0)
        if any_one:
            for t in range(len(offers)):
                for force in range(depth[t], depth[t] + hidden[t]):
                    offers[t, 2 * force + bits[t]] += 1
        else:  # each type can err once on a column of zeros, when its cross edges are cut
            for t in range(len(offers)):
                offers[t, 0] += depth[t] == 0
