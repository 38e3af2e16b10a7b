"""The shipped policies, their untrained start, and the beam."""

import numpy as np
import pytest
from interop import LastInColumn

from relenv import InputError
from relenv_agents import attack, evaluate, table
from relenv_agents.learning.boards import varied_matrix


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [
        {},
        {"noise": 4},
        {"k": 9},
        {"k": 9, "beta": "1/4"},
        {"adaptive": True},
        {"adaptive": True, "noise": 4},
    ],
)
def test_each_beats_greedy_and_its_start_on_a_size_that_it_never_saw(game):
    found = evaluate(["greedy", "pretrained"], **{"n": 13, "m": 11, "k": 3} | game, episodes=32)
    result = found["pretrained"]
    assert result.difference_interval[0] > 0 and result.mean > result.untrained
    assert result.illegal == 0


def test_every_report_shows_the_untrained_start():
    found = evaluate(["greedy", "pretrained"], n=6, m=5, episodes=3)
    assert found["greedy"].untrained is None
    assert f"{found['pretrained'].untrained:.2f}" in str(found) and "untrained" in str(found)
    assert found.to_json()["results"][1]["untrained"] == found["pretrained"].untrained
    assert table(found)["untrained"][0] == f"{found['pretrained'].untrained:.1f}"


def test_a_board_gets_its_own_policy_whatever_it_is_played_beside(tmp_path):
    random = np.random.default_rng(0)
    matrices = [varied_matrix(random, 9, 8, types) for types in (2, 9)]
    for name, matrix in zip("ab", matrices, strict=True):
        np.savetxt(tmp_path / f"{name}.csv", matrix, "%d", ",")
    together = evaluate("pretrained", suite=tmp_path, keep_games=True)["pretrained"].games[1]
    alone = evaluate("pretrained", matrix=matrices[1], episodes=2, keep_games=True)["pretrained"]
    assert np.array_equal(together.order, alone.games[1].order)


@pytest.mark.slow
@pytest.mark.parametrize("game", [{}, {"noise": 5}, {"adaptive": True}])
def test_the_beam_has_its_own_row_and_never_ends_below_the_single_pass(game):
    found = evaluate(["greedy", "pretrained"], n=12, m=12, k=4, episodes=12, beam=16, **game)
    single, beam = found["pretrained"], found["pretrained, beam 16"]
    assert (beam.scores >= single.scores).all()
    assert beam.mean > single.mean or game.get("adaptive")  # which is one board, not twelve
    assert beam.best.faults() == [] and len(beam.best.order) == 144


@pytest.mark.slow
def test_the_beam_plays_a_users_learner_and_keeps_a_deadline():
    own = attack(n=4, m=4, learner=LastInColumn, adversary="pretrained", beam=2)
    assert own.adversary == "pretrained, beam 2" and own.witness.faults() == []
    cut = attack(n=300, m=300, adversary="pretrained", beam=2, seconds=0)
    assert cut.unfinished and cut.witness.faults() == []


@pytest.mark.parametrize(
    ("adversary", "beam", "message"),
    [("greedy", 4, "a beam needs pretrained"), ("pretrained", 0, "beam is 0")],
)
def test_a_bad_beam_is_refused(adversary, beam, message):
    with pytest.raises(InputError, match=message):
        evaluate(adversary, beam=beam)
