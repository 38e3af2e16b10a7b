from fractions import Fraction

import gymnasium
import labelling_twins
import numpy as np
import pytest
import twins
from own_learners import Factorisation, LastBit

import relenv
from relenv.learners.vote import Voter


def random_game(n, m, seed):
    rng = np.random.default_rng(seed)
    return rng.integers(0, 2, (n, m)), [divmod(int(e), m) for e in rng.permutation(n * m)]


def twin_weights(matrix, order, beta):
    """The weights that follow from the exact twin's mistakes."""
    gamma, weights = 2 * beta / (1 + beta), np.ones((len(matrix),) * 2, object)
    for played, guess in enumerate(twins.learn_relation(matrix, order, beta)):
        i, j = order[played]
        for r in (r for r, c in order[:played] if c == j and guess != matrix[i, j]):
            factor = 2 - gamma if matrix[r, j] == matrix[i, j] else gamma
            weights[i, r] = weights[r, i] = weights[i, r] * factor
    return weights


def off_diagonal(weights):
    return weights[~np.eye(len(weights), dtype=bool)].tolist()


def check_vote(found, matrix, played, entry, weights):
    i, j = entry
    voters = tuple((r, matrix[r, j], weights[i, r]) for r, c in played if c == j)
    totals = tuple(sum(w for _, said, w in voters if said == bit) for bit in (0, 1))
    assert (found.voters, found.totals) == (voters, totals)
    assert (found.prediction, found.is_tie) == (totals[1] >= totals[0], totals[1] == totals[0])
    assert {type(total) for total in found.totals} == {Fraction}


@pytest.mark.parametrize("beta", ["0", "1/4", "999999999999999999999/1000000000000000000000"])
@pytest.mark.parametrize("seed", range(3))
def test_learn_relations_weights_and_votes_are_the_twins(beta, seed):
    matrix, order = random_game(6, 5, seed)
    game = relenv.replay(matrix, order, beta=beta)
    for after, entry in enumerate(order):
        expected = twin_weights(matrix, order[:after], Fraction(beta))
        found = relenv.weights(game, after=after)
        assert off_diagonal(found) == off_diagonal(expected)
        assert {type(weight) for weight in found.flat} == {Fraction}
        assert not found.diagonal().any()
        check_vote(relenv.vote(game, *entry, after=after), matrix, order[:after], entry, expected)


def test_a_weight_too_small_for_a_float_is_exact():
    matrix, order = np.array([[0] * 901, [1] * 901]), [(i, j) for j in range(901) for i in (0, 1)]
    game = relenv.replay(matrix, order[:-1], beta="1/4")
    assert relenv.weights(game)[0, 1] == Fraction(2, 5) ** 900
    assert str(relenv.vote(game, 1, 900)).startswith("For 0: about 7.145e-359 (row 0)\n")


def test_cons_majority_weighs_a_row_1_until_it_is_seen_to_differ():
    matrix, order = random_game(6, 4, 0)
    game, guesses = (
        relenv.replay(matrix, order, "cons-majority"),
        twins.cons_majority(matrix, order),
    )
    signs = np.zeros_like(matrix)
    for after, entry in enumerate(order):
        alike = (signs[:, None] * signs >= 0).all(axis=2).astype(int)
        assert off_diagonal(relenv.weights(game, after=after)) == off_diagonal(alike)
        found = relenv.vote(game, *entry, after=after)
        check_vote(found, matrix, order[:after], entry, alike)
        assert found.prediction == guesses[after]
        signs[entry] = 2 * matrix[entry] - 1


@pytest.mark.slow
def test_a_partition_vote_has_the_twins_margin_and_no_weights():
    matrix, order = random_game(4, 4, 1)
    game = relenv.replay(matrix, order, "partition-vote", "1/4", k=2)
    twin = labelling_twins.Labellings(4, 2, "1/4")
    for after, entry in enumerate(order):
        found, margin = relenv.vote(game, *entry, after=after), 2 * twin.share(*entry) - 1
        assert found.totals[1] - found.totals[0] == pytest.approx(float(margin))
        assert (found.prediction, found.is_tie, found.voters) == (margin >= 0, margin == 0, None)
        twin.update(*entry, int(matrix[entry]))
    with pytest.raises(relenv.InputError, match="'partition-vote' has no weights between rows"):
        relenv.weights(game)


def test_a_users_learner_gives_the_votes_that_it_has():
    class Voting(LastBit):
        def votes(self, i, j):
            return 2, 3

    def vote(learner):
        return relenv.vote(relenv.replay(["01", "10"], [], learner), 0, 1)

    scoring = Factorisation()
    scoring.reset(2, 2)
    zeros, ones = vote(Factorisation).totals
    assert (ones - zeros, min(zeros, ones)) == (scoring.scores()[0, 1], 0)
    assert vote(Voting) == relenv.Vote(1, (2, 3))
    assert vote(LastBit) == relenv.Vote(1, None)
    with pytest.raises(relenv.InputError, match="no weights between rows"):
        relenv.weights(relenv.replay(["01", "10"], [], Voting))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "bits"), [("Reveal", 1), ("AdaptiveReveal", 2)])
def test_the_vote_of_a_running_environment_is_its_next_prediction(name, bits):
    env = gymnasium.make(f"relenv/{name}-v0", n=5, m=4, noise=2, observation="state")
    _, info = env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(20):
        game, action = env.unwrapped.witness(), env.action_space.sample(mask=info["action_mask"])
        expected = twin_weights(game.matrix, game.order.tolist(), Fraction(1, 4))
        assert off_diagonal(relenv.weights(game)) == off_diagonal(expected)
        *_, info = env.step(action)
        assert relenv.vote(game, *divmod(action // bits, 4)).prediction == info["prediction"]


def test_an_entry_may_be_named():
    relation = relenv.as_relation({"matrix": ["0", "1"], "row_names": ["cat", "dog"]})
    assert relenv.vote(relenv.replay(relation, [0]), "dog", 0).voters == ((0, 0, 1),)


@pytest.mark.parametrize(
    ("row", "column", "after", "message"),
    [
        (1, 0, None, "already shown; for the vote on it, pass after=1"),
        (2, 0, None, "the row is 2"),
        (0, -1, None, "the column is -1"),
        ("cat", 0, None, "names the row 'cat'"),
        (1, 1, 3, "after is 3; give a whole number from 0 to 2"),
        (1, 1, -1, "after is -1"),
    ],
)
def test_bad_input_is_named(row, column, after, message):
    with pytest.raises(relenv.InputError, match=message):
        relenv.vote(relenv.replay(["01", "10"], [0, 2]), row, column, after=after)


def test_only_a_witness_is_taken():
    with pytest.raises(relenv.InputError, match="give a Witness"):
        relenv.weights("worst.json")


def test_the_text_of_a_large_vote_is_short_and_adds_up():
    zeros = [Voter(row, 0, Fraction(row, 2)) for row in range(100)]
    vote = relenv.Vote(0, (Fraction(2475), Fraction(1, 3)), (*zeros, Voter(100, 1, Fraction(1, 3))))
    assert str(vote).split("\n") == [
        "For 0: 99/2 (row 99) + 49 (row 98) + 97/2 (row 97) + 2328 (97 more rows) = 2475",
        "For 1: 1/3 (row 100)",
        "Bit 0 leads by 7424/3, so the learner predicts 0.",
    ]


def test_equal_floats_that_predict_0_are_no_tie():
    assert "tie" in str(relenv.Vote(1, (0.0, 0.0)))
    assert "tie" not in str(relenv.Vote(0, (0.0, 0.0)))
