import numpy as np
import pytest

import relenv
from relenv_agents import attack
from relenv_agents.adversaries import Adversary
from relenv_agents.experiments.registry import make_adversary

ROWS = ["0110?01", "1010011", "0110101", "1010011", "0001110", "0110101", "0001110"]


def test_the_result_is_a_witness_on_the_given_matrix():
    found = attack(ROWS, iterations=5000, seed=3)
    assert found.witness.relation.lines() == ROWS
    assert relenv.replay(ROWS, found.witness.order).mistakes == found.mistakes <= found.upper
    assert found.witness.notes == {"adversary": "search", "seed": 3}


def test_a_target_ends_the_search_and_progress_only_rises():
    told = []
    found = attack(n=20, m=20, k=4, target=140, seconds=3600, progress=lambda *x: told.append(x))
    assert 140 <= found.mistakes < found.upper
    assert told == sorted(set(told))
    assert told[-1][1] == found.upper


def test_a_player_plays_one_game_or_the_best_of_many():
    games = []

    def last_hidden(observation, mask, rng):
        games.append(mask.sum() == 1)
        return rng.choice(np.flatnonzero(mask))

    one = attack(ROWS, adversary=last_hidden)
    assert sum(games) == 1
    assert attack(ROWS, adversary=last_hidden, iterations=20).mistakes > one.mistakes
    assert sum(games) == 21


class Tiring(Adversary):
    """Plays greedily, then at random until Ctrl-C."""

    name = "tiring"

    def __init__(self, style="greedy"):
        self.style, self.games = style, 0

    def play(self, setting, seed, budget):
        self.games += 1
        if self.games == 3:
            raise KeyboardInterrupt
        return make_adversary(self.style).play(setting, seed, budget)

    def sampling(self):
        return Tiring("random")


def test_later_games_are_sampled_and_ctrl_c_keeps_the_best():
    player = Tiring()
    found = attack(n=12, m=12, adversary=player, seconds=3600)
    assert (found.interrupted, player.games) == (True, 1)
    assert found.mistakes == attack(n=12, m=12, adversary="greedy").mistakes


@pytest.mark.parametrize(
    "bad",
    [
        {"seconds": -1},
        {"seconds": float("nan")},
        {"iterations": 1.5},
        {"target": -1},
        {"seed": -1},
        {"workers": 0},
        {"adversary": "nobody"},
        {"k": 9},
        {"matrix": ROWS, "n": 3},
    ],
    ids=str,
)
def test_bad_input_is_refused(bad):
    with pytest.raises(relenv.InputError):
        attack(**bad)


def test_illegal_actions_are_reported():
    found = attack(["01", "10"], adversary=lambda observation, mask, rng: 0)
    assert found.illegal == found.to_json()["illegal"] == 3
    assert "illegal actions replaced by random legal ones: 3" in str(found)


@pytest.mark.parametrize("adversary", ["greedy", "pretrained"])
def test_ctrl_c_in_the_first_game_keeps_it_so_far(adversary):
    def interrupt(mistakes, upper):
        if mistakes >= 3:
            raise KeyboardInterrupt

    found = attack(n=70, m=70, adversary=adversary, progress=interrupt)
    assert found.interrupted and found.unfinished
    assert found.mistakes >= 3 and found.witness.faults() == []


@pytest.mark.slow
def test_a_search_whose_opening_outlasts_its_seconds_still_ends_with_a_whole_game():
    found = attack(n=2048, m=32, noise=20, seconds=0)
    assert len(found.witness.order) == 2048 * 32 and found.witness.faults() == []
    assert found.mistakes >= attack(n=2048, m=32, noise=20, adversary="contradict").mistakes
