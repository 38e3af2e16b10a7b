"""The matrix games' rules and observations, against definitions recomputed from scratch."""

from collections import Counter
from fractions import Fraction

import gymnasium
import numpy as np
import pandas
import pytest
import twins
from gymnasium.error import ResetNeeded
from hypothesis import given, settings
from hypothesis import strategies as st
from interop import ADAPTIVE, REVEAL, LastInColumn

import relenv
from relenv.envs.features import FEATURES


def make(id=REVEAL, **keywords):
    return gymnasium.make(id, **keywords).unwrapped


def squash(x):
    x = np.asarray(x, float)
    return x / (1 + x)


def cell_noise(shown, types):
    counts = Counter((types[i], j, bit) for (i, j), bit in shown.items())
    return sum(
        min(count, counts[kind, j, 1]) for (kind, j, bit), count in counts.items() if not bit
    )


class Shadow:
    """An episode followed in exact arithmetic."""

    def __init__(self, env, beta):
        self.setting, self.gamma = env.batch.setting, 2 * beta / (1 + beta)
        self.n, self.m = self.setting.n, self.setting.m
        start = env.witness()
        self.matrix, self.types = start.matrix, start.relation.types
        self.weight = (1 - np.eye(self.n, dtype=int)).astype(object)
        self.shown, self.erred = {}, np.zeros((self.n, self.m))

    def votes(self, i, j):
        rows = [r for r in range(self.n) if (r, j) in self.shown]
        return [sum(self.weight[i, r] for r in rows if self.shown[r, j] == bit) for bit in (0, 1)]

    def bits(self, i, j):
        if (i, j) in self.shown:
            return []
        if not self.setting.adaptive:
            return [self.matrix[i, j]]
        noise = self.setting.noise
        return [b for b in (0, 1) if cell_noise(self.shown | {(i, j): b}, self.types) <= noise]

    def mask(self):
        legal = np.array(
            [[b in self.bits(i, j) for b in (0, 1)] for i, j in np.ndindex(self.n, self.m)]
        )
        return legal.ravel() if self.setting.adaptive else legal.any(axis=1)

    def play(self, action):
        entry, bit = divmod(action, 2) if self.setting.adaptive else (action, None)
        i, j = divmod(entry, self.m)
        bit = int(self.matrix[i, j]) if bit is None else bit
        zeros, ones = self.votes(i, j)
        self.erred[i, j] = (ones >= zeros) != bit
        for (r, column), theirs in self.shown.items():
            if column == j and self.erred[i, j]:
                factor = 2 - self.gamma if theirs == bit else self.gamma
                self.weight[i, r] = self.weight[r, i] = self.weight[i, r] * factor
        self.shown[i, j] = bit
        return int(ones >= zeros), self.erred[i, j]

    def features(self):
        entries = np.zeros((self.n, self.m, len(FEATURES)))
        spare = (self.setting.noise - cell_noise(self.shown, self.types)) * self.setting.adaptive
        for i, j in np.ndindex(self.n, self.m):
            if (i, j) in self.shown:
                entries[i, j, 1] = 2 * self.shown[i, j] - 1
                continue
            mates = [
                b for (r, c), b in self.shown.items() if c == j and self.types[r] == self.types[i]
            ]
            bit = (
                np.sign(2 * sum(mates) - len(mates))
                if self.setting.adaptive
                else 2 * self.matrix[i, j] - 1
            )
            votes = self.votes(i, j)
            guess = int(votes[1] >= votes[0])
            amounts = squash([votes[guess], votes[1 - guess], len(mates), spare])
            entries[i, j] = 1, bit, 2 * guess - 1, 1 - guess in self.bits(i, j), *amounts
        same = (self.types[:, None] == self.types) & ~np.eye(self.n, dtype=bool)
        return np.concatenate([entries.ravel(), squash(self.weight).ravel(), same.ravel()])

    def planes(self):
        planes = np.zeros((2, self.n, self.m))
        planes[0] = 0 if self.setting.adaptive else 2 * self.matrix - 1
        for (i, j), bit in self.shown.items():
            planes[:, i, j] = 2 * bit - 1, 1
        return planes.ravel()

    def state(self):
        return np.concatenate([self.planes(), squash(self.weight[np.tril_indices(self.n, -1)])])

    def blind(self):
        return np.concatenate([self.planes(), self.erred.ravel()])


@pytest.mark.parametrize(
    ("id", "observation", "beta"),
    [
        (REVEAL, "features", "0"),
        (REVEAL, "features", "1/4"),
        (REVEAL, "features", "9/10"),
        (REVEAL, "state", "0"),
        (REVEAL, "blind", "0"),
        (ADAPTIVE, "features", "0"),
        (ADAPTIVE, "state", "0"),
    ],
)
@settings(max_examples=15)
@given(
    st.integers(2, 6), st.integers(2, 5), st.integers(1, 2), st.integers(0, 3), st.integers(0, 99)
)
def test_every_step_equals_the_definitions(id, observation, beta, n, m, k, noise, seed):
    env = make(id, n=n, m=m, k=k, noise=noise, beta=beta, observation=observation)
    rng = np.random.default_rng(seed)
    env.reset(seed=seed)
    env.step(0)  # whatever an episode leaves behind must not reach the next
    seen, info = env.reset()
    shadow = Shadow(env, Fraction(beta))
    for left in reversed(range(n * m)):
        np.testing.assert_allclose(seen, getattr(shadow, observation)(), atol=1e-6)
        np.testing.assert_array_equal(info["action_mask"], shadow.mask())
        action = int(rng.choice(np.flatnonzero(env.action_masks())))
        seen, reward, terminated, _, info = env.step(action)
        assert (info["prediction"], reward) == shadow.play(action)
        assert terminated == (left == 0)
    witness = env.witness()
    assert witness.faults() == []
    assert witness.mistakes == info["mistakes"] == shadow.erred.sum() <= env.bounds().upper
    order, matrix = witness.order.tolist(), witness.matrix.tolist()
    guesses = twins.learn_relation(matrix, order, Fraction(beta))
    assert witness.mistakes == sum(
        g != matrix[i][j] for g, (i, j) in zip(guesses, order, strict=True)
    )


def test_boards_are_uniform_over_those_with_k_distinct_rows():
    env, boards = make(n=3, m=2, k=2, observation="state"), Counter()
    env.reset(seed=0)
    for _ in range(7200):
        env.reset()
        boards[env.witness().matrix.tobytes()] += 1
    assert len(boards) == 36  # 6 pairs of rows, in 6 arrangements that use both
    assert 150 < min(boards.values()) <= max(boards.values()) < 250


def test_noise_flips_that_many_entries():
    env = make(n=30, m=5, k=1, noise=7, beta=0)
    env.reset(seed=0)
    witness = env.witness()
    assert relenv.partition_noise(witness.matrix, witness.relation.types) == 7


def test_play_does_not_change_which_boards_come():
    idle, busy = make(), make()
    idle.reset(seed=3), busy.reset(seed=3)
    for _ in range(9):
        busy.step(0)
    np.testing.assert_array_equal(idle.reset()[0], busy.reset()[0])


def test_missing_entries_are_never_asked():
    env = make(matrix=[[0, None], [1, 1]])
    env.reset(seed=0)
    assert env.action_masks().tolist() == [True, False, True, True]
    played = [env.step(1) for _ in range(3)]
    assert sorted(info["action"] for *_, info in played) == [0, 2, 3]
    assert [step[2] for step in played] == [False, False, True]


@pytest.mark.parametrize("id", [REVEAL, ADAPTIVE])
def test_reset_to_a_position(id):
    env, matrix, order = make(id, n=2, m=2), [[0, 1], [1, 1]], [(0, 0), (1, 0)]
    _, info = env.reset(options={"matrix": matrix, "order": order})
    assert info["mistakes"] == 2
    assert env.witness().order.tolist() == [[0, 0], [1, 0]]
    assert env.reset()[1]["action_mask"].all()


def test_a_given_board_lasts_one_episode():
    env = make(matrix=[[0, 0], [0, 0]])
    env.reset(options={"matrix": [[0, 1], [1, 0]]})
    assert (env.witness().relation.lines(), env.witness().k) == (["01", "10"], 2)
    env.reset()
    assert (env.witness().relation.lines(), env.witness().k) == (["00", "00"], 1)


def test_a_refused_position_leaves_the_episode_alone():
    env = make(ADAPTIVE, n=2, m=2, k=1)
    env.reset(), env.step(0)
    with pytest.raises(relenv.InputError, match="step 1 of the order takes the noise past 0"):
        env.reset(options={"matrix": [[0, 0], [1, 1]], "order": [(0, 1), (1, 1)]})
    assert env.witness().order.tolist() == [[0, 0]]


def test_each_way_to_treat_a_masked_action():
    envs = {rule: make(on_illegal=rule) for rule in ("replace", "raise", "terminate")}
    for env in envs.values():
        env.reset(seed=0), env.step(5)
    info = envs["replace"].step(5)[4]
    assert info["illegal"] and info["action"] != 5
    assert envs["terminate"].step(5)[1:3] == (0.0, True)
    with pytest.raises(relenv.InputError, match="action 5 is masked"):
        envs["raise"].step(5)


def test_stepping_outside_an_episode():
    env = make(n=1, m=1, k=1)
    with pytest.raises(ResetNeeded, match="before reset"):
        env.step(0)
    env.reset(), env.step(0)
    with pytest.raises(ResetNeeded, match="after the episode"):
        env.step(0)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"k": 9}, "k is 9.*k <= 8"),
        ({"m": 2, "k": 5}, "k is 5.*k <= 4"),
        ({"beta": 1}, "beta is 1"),
        ({"beta": "0." + "1" * 1000}, "at most 24 digits"),
        ({"beta": "1e-999999999"}, "at most 24 digits"),
        ({"noise": 65}, "noise.* is 65"),
        ({"matrix": [[0, 1], [1]]}, "row 1 has 1 entries"),
        ({"matrix": [[0, 2]]}, r"entry \(0, 1\).* is 2"),
        ({"matrix": [[None]]}, "every entry.*missing"),
        ({"matrix": [[0]], "n": 3}, "n is 3"),
        ({"n": 4097}, "4,096"),
        ({"n": 4096, "m": 4097}, "16,777,216"),
        ({"n": 2.0}, "whole number"),
        ({"observation": "pixels"}, "features, state, blind"),
        ({"learner": "oracle"}, "learn-relation"),
        ({"learner": object()}, "no reset method"),
        ({"learner": LastInColumn, "beta": 0.5}, "has no beta"),
    ],
)
def test_bad_settings_name_the_value_and_the_cure(keywords, message):
    with pytest.raises(relenv.InputError, match=message):
        make(**keywords)


def test_a_batch_past_the_limit_says_what_fits():
    with pytest.raises(relenv.InputError, match=r"use at most \d"):
        gymnasium.make_vec(REVEAL, 1024, n=1024, m=1024)


@pytest.mark.parametrize(
    "matrix",
    [
        ["0?", "10"],
        [[0, "?"], [1, 0]],
        [[False, None], [True, False]],
        np.array([[0, np.nan], [1, 0]]),
        np.ma.array([[0, 1], [1, 0]], mask=[[0, 1], [0, 0]]),
        pandas.DataFrame([[0, None], [1, 0]]).convert_dtypes(),
        relenv.as_relation(["0?", "10"]).matrix,
    ],
)
def test_each_way_to_write_a_missing_entry(matrix):
    assert relenv.as_relation(matrix).lines() == ["0?", "10"]


def test_a_matrix_of_signs_is_not_read_as_missing():
    with pytest.raises(relenv.InputError, match="is -1"):
        relenv.as_relation(np.array([[1, -1]], np.int8))


def test_a_given_matrix_has_the_bounds_of_its_best_clustering():
    matrix = np.repeat(np.eye(2, 30, dtype=int), 20, axis=0)
    matrix[range(0, 40, 2), range(20)] ^= 1
    env = make(matrix=matrix, beta="1/4")
    env.reset()
    assert env.bounds().upper == relenv.mistake_bounds(matrix, beta="1/4", optimize=False).upper


def test_features_follow_an_exact_vote_whose_weights_have_underflowed():
    # Rows 0 and 1 disagree in 20 columns, which takes their edge far below the least float.
    matrix = ["1" * 22, "0" * 22]
    env = gymnasium.make("relenv/Reveal-v0", matrix=matrix, beta="1e-20")
    env.reset(seed=0)
    for j in range(20):
        env.step(j), env.step(22 + j)
    entries = relenv.split_observation(env.step(22 + 20)[0], 2, 22)["entries"]
    assert entries[0, 20, FEATURES.index("for")] == 0
    assert entries[0, 20, FEATURES.index("prediction")] == -1
    assert env.step(20)[4]["prediction"] == 0
