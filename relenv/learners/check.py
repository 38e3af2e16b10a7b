"""`check_learner`: play a user's learner, and say which part of the protocol it breaks."""

import copy
import pickle
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..support.checks import InputError, check_int, check_size
from .user import UserLearner

Trials = list[tuple[int, int, int]]
Probe = Callable[[Any, Trials], object]  # asks a state about the trials still to come
_NO_BOARD: Any = None  # a user's learner keeps its own record of what was shown
_PROBED = 32  # of the coming entries, at each trial
_OWN_GENERATOR = "make self.rng = numpy.random.default_rng(0) in reset, and draw only from that"


def check_learner(learner: Any, n: int = 5, m: int = 7, games: int = 5) -> None:
    """Check that a learner of your own keeps the rules, by playing seeded games of two row types.

    Args:
        learner: An instance, or a class or function that makes one.
        n: The number of rows in each game.
        m: The number of columns in each game.
        games: The number of games.

    Raises:
        InputError: If the learner breaks a rule. The message names the fault and its cure.

    Examples:
        >>> import relenv
        >>> class LastBit:
        ...     def reset(self, n, m):
        ...         self.bit = 1
        ...     def predict(self, i, j):
        ...         return self.bit
        ...     def update(self, i, j, bit):
        ...         self.bit = bit
        >>> relenv.check_learner(LastBit)
    """
    (n, m), games = check_size(n, m), check_int("games", games, 1)
    rng = np.random.default_rng(0)
    with (
        _forbid_global(np.random, np.random.get_state, np.random.set_state),
        _forbid_global(random, random.getstate, random.setstate),
    ):
        first, second = UserLearner.wrap(learner), UserLearner.wrap(learner)
        with _blame("copy.deepcopy", "search and vector environments copy the learner"):
            unused, twin = first.state(n, m), second.state(n, m)
        for _ in range(games):
            matrix = rng.integers(2, size=(2, m))[rng.integers(2, size=n)]
            order = (divmod(entry, m) for entry in rng.permutation(n * m).tolist())
            _check_game(unused, twin, [(i, j, int(matrix[i, j])) for i, j in order])


def _check_game(unused: Any, twin: Any, trials: Trials) -> None:
    """Play copies of two states, made apart, in every way that must give the same answers."""
    used, other = _fresh(unused), _fresh(twin)
    expected, generators = _play(used, trials), _generators(used)
    repeats, seeded = _agree(_play(other, trials), expected), _generators(other) == generators
    if not repeats and not seeded:
        raise InputError(f"the learner holds a random generator with no seed; {_OWN_GENERATOR}")
    if not repeats:
        raise InputError(
            "two copies of the learner answered differently in the same game; make it "
            "deterministic: seed every random generator, and keep no state in the class or globals"
        )
    for method, probe in ("predict", _predictions), ("votes", _votes), ("scores", _scores):
        probed = _fresh(unused)
        answers = _play(probed, trials, probe)
        if seeded and _generators(probed) != generators:
            raise InputError(
                f"the learner draws random numbers in {method}, which may be called any number of "
                "times; draw them in reset or update, and keep them until they are needed"
            )
        if not _agree(answers, expected):
            raise InputError(
                f"calling {method} changed the learner's later answers; make it change nothing"
            )
    _check_reset(used, _fresh(unused), trials, expected)
    _check_copy(_fresh(unused), trials, expected)
    _play(_fresh(unused), trials, _check_scores if unused.has_scores else _check_votes)


def _check_reset(used: Any, fresh: Any, trials: Trials, expected: list[float]) -> None:
    _reset(used)
    reseeded = _generators(used) == _generators(fresh)
    if _agree(_play(used, trials), expected):
        return
    if reseeded:
        raise InputError("the learner remembers an earlier game; make reset clear everything")
    raise InputError(
        f"reset does not reseed the learner's random generator, so games differ; {_OWN_GENERATOR}"
    )


def _check_copy(state: Any, trials: Trials, expected: list[float]) -> None:
    """Go on with a snapshot, after the original has learned the opposite bits."""
    half = len(trials) // 2
    _play(state, trials[:half])
    snapshot = _copy(state)
    _play(state, [(i, j, 1 - bit) for i, j, bit in trials[half:]])
    if not _agree(_play(snapshot, trials[half:]), expected[half:]):
        raise InputError(
            "a deep copy of the learner shares state with the original, or loses some; "
            "keep all state in attributes of the instance"
        )


def _check_scores(state: Any, coming: Trials) -> None:
    scores = _scores(state, coming)
    for (i, j, _), score, bit in zip(coming, scores, _predictions(state, coming), strict=True):
        if np.isnan(score):
            raise InputError(
                f"the learner's score at the hidden entry ({i}, {j}) is NaN; "
                "return a number there, and 0 for a tie"
            )
        if (score >= 0) != bit:
            raise InputError(
                f"the learner predicts {bit} at ({i}, {j}) but its score there is {score:g}; "
                "predict 1 exactly where the score is 0 or more"
            )


def _check_votes(state: Any, coming: Trials) -> None:
    predictions = _predictions(state, coming)
    for (i, j, _), votes, bit in zip(coming, _votes(state, coming), predictions, strict=True):
        if votes[1 - bit] > votes[bit] * (1 + 1e-6):
            raise InputError(
                f"the learner predicts {bit} at ({i}, {j}) but its votes are {votes}; "
                "return the weight for 0 first, and the weight for 1 second"
            )


def _play(state: Any, trials: Trials, probe: Probe | None = None) -> list[float]:
    """The predictions, then the last trial's confidence, which shows smaller differences."""
    answers: list[float] = []
    for step, (i, j, bit) in enumerate(trials):
        coming = trials[step : step + _PROBED]
        if probe is not None:
            probe(state, coming)
        (prediction,) = _predictions(state, coming[:1])
        answers.append(prediction)
        if len(coming) == 1:
            answers += [*_votes(state, coming)[0], *_scores(state, coming)]
        with _blame(f"update({i}, {j}, {bit})"):
            state.update(_NO_BOARD, i, j, bit, prediction != bit)
    return answers


def _agree(answers: list[float], expected: list[float]) -> bool:
    return np.allclose(answers, expected, equal_nan=True)


def _predictions(state: Any, trials: Trials) -> list[int]:
    return [_ask(state, "predict", i, j) for i, j, _ in trials]


def _votes(state: Any, trials: Trials) -> list[tuple[float, float]]:
    return [_ask(state, "votes", i, j) for i, j, _ in trials]


def _scores(state: Any, trials: Trials) -> list[float]:
    if not state.has_scores:
        return []
    with _blame("scores()"):
        scores = state.scores()
    return [scores[i, j] for i, j, _ in trials]


def _ask(state: Any, method: str, i: int, j: int) -> Any:
    with _blame(f"{method}({i}, {j})"):
        return getattr(state, method)(_NO_BOARD, i, j)


def _fresh(unused: Any) -> Any:
    state = _copy(unused)
    _reset(state)
    return state


def _reset(state: Any) -> None:
    with _blame("reset(n, m)"):
        state.reset()


def _copy(state: Any, parts: dict[int, Any] | None = None) -> Any:
    with _blame("copy.deepcopy", "search copies the learner in mid-game"):
        return copy.deepcopy(state, parts)


def _generators(state: Any) -> set[bytes]:
    """The states of the random generators that the learner holds, at any depth."""
    parts: dict[int, Any] = {}
    _copy(state, parts)
    kinds = np.random.Generator, np.random.RandomState, random.Random
    return {pickle.dumps(part) for part in parts.values() if isinstance(part, kinds)}


@contextmanager
def _forbid_global(module: Any, get_state: Callable, set_state: Callable) -> Iterator[None]:
    """Blame any use of a module's generator, ahead of the faults that follow from it."""
    saved = get_state()
    module.seed()  # or a learner that seeds it could leave it just as it was
    before = pickle.dumps(get_state())
    try:
        yield
    finally:
        after = pickle.dumps(get_state())
        set_state(saved)
        if after != before:
            raise InputError(
                f"the learner uses the global generator of {module.__name__}, which all its "
                f"copies share; {_OWN_GENERATOR}"
            )


@contextmanager
def _blame(call: str, hint: str = "see the traceback above") -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{call} failed on the learner with {error!r}; {hint}") from error
