"""The inputs, and the choice of candidates."""

import gymnasium
import numpy as np
import pytest
import torch
from interop import ADAPTIVE, REVEAL

from relenv_agents import Network
from relenv_agents.learning.boards import Boards, varied_matrix
from relenv_agents.learning.inputs import INPUTS
from relenv_agents.learning.shortlist import Screen

RULE = np.random.default_rng(0).normal(size=(len(INPUTS), 2)).astype(np.float32)
ONE = np.zeros(1, int)


def position(matrix, trials, seed=0, order=None, **keywords):
    """The observation and the mask, each as a batch of one."""
    if order is None:
        order = np.random.default_rng(seed).permutation(np.argwhere(matrix >= 0))[:trials]
    env = gymnasium.make(REVEAL, matrix=np.ma.masked_less(matrix, 0), **keywords)
    observation, info = env.reset(options={"order": order.tolist()})
    return observation[None], info["action_mask"][None] > 0


def every_input(observation, n, m, name="features"):
    return Screen(1, n, m, name, False, 0)(observation, RULE).inputs[0, :-1].reshape(n, m, -1)


@pytest.mark.parametrize("seed", range(6))
def test_the_candidates_are_the_hidden_entries_that_the_rule_scores_highest(seed):
    matrix = varied_matrix(np.random.default_rng(seed), 7, 19)
    observation, mask = position(matrix, 18 * seed + 3)
    every, few = (Screen(1, 7, 19, "features", False, k)(observation, RULE) for k in (0, 8))
    scores = (every.inputs[0, :-1] @ RULE).ravel()[every.legal(mask, ONE)[0]]
    np.testing.assert_allclose(few.scores[few.legal(mask, ONE)], -np.sort(-scores)[:8], atol=2e-3)


@pytest.mark.parametrize("seed", range(4))
def test_the_inputs_follow_an_entry_when_rows_and_columns_are_shuffled(seed):
    random = np.random.default_rng(seed)
    matrix = varied_matrix(random, 9, 21)
    order = random.permutation(np.argwhere(matrix >= 0))[:50]
    rows, columns = random.permutation(9), random.permutation(21)
    moved = np.stack([rows.argsort()[order[:, 0]], columns.argsort()[order[:, 1]]], axis=1)
    first = every_input(position(matrix, 0, order=order)[0], 9, 21)
    second = every_input(position(matrix[rows][:, columns], 0, order=moved)[0], 9, 21)
    np.testing.assert_allclose(first[rows][:, columns], second, atol=1e-4)


def test_a_screen_that_saw_other_positions_describes_the_next_as_a_new_one_does():
    used, random = Screen(1, 6, 5, "features", False, 4), np.random.default_rng(0)
    for matrix in [varied_matrix(random, 6, 5) for _ in range(3)]:
        for trials in 9, 2:
            observation = position(matrix, trials)[0]
            new = Screen(1, 6, 5, "features", False, 4)
            np.testing.assert_equal(tuple(used(observation, RULE)), tuple(new(observation, RULE)))


@pytest.mark.slow
def test_the_state_gives_the_inputs_that_the_features_do():
    matrix = varied_matrix(np.random.default_rng(0), 6, 5, 3)
    found = [
        every_input(position(matrix, 12, observation=name)[0], 6, 5, name)
        for name in ("features", "state")
    ]
    np.testing.assert_allclose(*found, atol=1e-4)


@pytest.mark.parametrize("hidden", [1, 5, 3000])
def test_a_large_board_offers_its_last_hidden_entries_from_any_column(hidden):
    matrix = varied_matrix(np.random.default_rng(1), 130, 40)
    observation, mask = position(matrix, (matrix >= 0).sum() - hidden)
    found = Screen(1, 130, 40, "features", False, 8)(observation, RULE)
    assert len(set(found.actions[found.legal(mask, ONE)])) == min(hidden, 8)
    assert np.isfinite(found.inputs).all()


@pytest.mark.slow
def test_a_network_with_candidates_scores_only_those_and_both_of_their_bits():
    observation = gymnasium.make(ADAPTIVE, n=4, m=5).reset(seed=0)[0]
    network = Network(candidates=3, prior="price")
    logits = network(torch.from_numpy(observation)[None], 4, 5, adaptive=True)[0].view(20, 2)
    scored = logits[logits[:, 0] > -1e3]
    assert len(scored) == 3 and (scored[:, 0] > scored[:, 1]).all()  # the first guess is 1


def test_varied_boards_have_few_and_many_types_and_missing_entries():
    random = np.random.default_rng(0)
    boards = [Boards.parse("30x12-varied").draw(random) for _ in range(40)]
    assert min(board.k for board in boards) < 5 and max(board.k for board in boards) > 25
    assert 0 < sum(board.relation.missing > 0 for board in boards) < 20
    assert all(Boards.parse("30x12-k4-varied").draw(random).k <= 4 for _ in range(20))
