"""The adversaries, by name."""

import copy
import os
import pkgutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from relenv.analysis.witness import Witness
from relenv.games.setting import Setting
from relenv.support.checks import InputError, quote

from ..adversaries import Adversary
from ..adversaries.batched import BatchAdversary
from ..adversaries.imports import import_named, require_training
from ..adversaries.models import ModelAdversary
from ..adversaries.own import CheckedAdversary, FunctionAdversary
from ..learning.folder import runs_in
from .orders import StoredOrder

# Each is imported only when it is asked for.
ADVERSARIES = {
    "random": "adversaries.baselines:Random",
    "greedy": "adversaries.baselines:Greedy",
    "search": "search.search:Search",
    "exact": "search.exact:Exact",
    "geometric": "search.constructions:Geometric",
    "contradict": "search.constructions:Contradict",
    "as-given": "experiments.orders:AsGiven",
    "pretrained": "learning.adversary:Pretrained",
}


def make_adversary(given: Any, observation: str | None = None) -> Adversary:
    """Resolve a name, a policy folder, a stored order, `module:name`, an SB3 model or a function.

    A function is called as `(observation, mask, rng)`, with the observation named here,
    by default "features". A model sees the one that it was trained on.
    """
    if not isinstance(given, str | os.PathLike):
        return _wrap(given, getattr(given, "__name__", type(given).__name__), observation)
    name = os.fspath(given)
    if isinstance(given, str) and name in ADVERSARIES:
        if ADVERSARIES[name].startswith("learning."):
            require_training()
        return pkgutil.resolve_name(f"relenv_agents.{ADVERSARIES[name]}")()
    if os.path.isdir(name):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        require_training()
        from ..learning.adversary import PolicyAdversary

        return PolicyAdversary.load(Path(name), name)
    if os.path.isfile(name):  # noqa: PTH113
        return StoredOrder(name)
    if ":" in name:
        return _wrap(import_named(name), name, observation)
    raise InputError(
        f"there is no adversary {quote(name)}; choose from {', '.join(ADVERSARIES)}, "
        "a folder that train wrote, a witness, an order file, or module:name"
    )


def with_beam(adversary: Adversary, width: int) -> Adversary:
    """A learned policy that plays by a beam search."""
    if not adversary.learned:
        raise InputError(
            f"a beam needs pretrained or a folder that train wrote, not {adversary.name}"
        )
    from ..learning.beam import Beam

    return Beam(cast(Any, adversary), width)


def check_boards(adversaries: Sequence[Adversary], boards: Sequence[Setting]) -> None:
    """Refuse a kind of board that its learner or one of the adversaries cannot play."""
    kinds = {(board.n, board.m, board.learner): board for board in boards}
    for board in kinds.values():
        for adversary in adversaries:
            adversary.check_limits(board)
        if not board.learner.runs_in_python:
            board.learner.state(board.n, board.m)


def runs_of(given: Any) -> list[Any]:
    """The training seeds of one adversary: a list, a folder of runs, or `module:name` of a list."""
    if isinstance(given, str | Path) and (folders := runs_in(given)):
        return list(folders)
    is_named = isinstance(given, str) and ":" in given and not os.path.exists(given)  # noqa: PTH110
    found = import_named(given) if is_named else given
    return list(found) if isinstance(found, list | tuple) and found else [given]


def _wrap(given: Any, name: str, observation: str | None) -> Adversary:
    if isinstance(given, type) and issubclass(given, Adversary):
        try:
            given = given()
        except TypeError as error:
            raise InputError(f"cannot make {name}: {error}; give an instance of it") from error
    if isinstance(given, BatchAdversary) and observation and given.observation is None:
        given = copy.copy(given)
        given.observation = observation
    if isinstance(given, Adversary):
        methods = type(given).play, type(given).play_all
        is_ours = all(method.__module__.startswith("relenv_agents.") for method in methods)
        return given if is_ours else CheckedAdversary(given)
    if isinstance(given, Witness):
        return StoredOrder(given)
    if hasattr(given, "predict") and hasattr(given, "observation_space"):
        return ModelAdversary(given, name, observation)
    if hasattr(given, "forward"):
        raise InputError(f"{name} is a network; call it from the `act` of a BatchAdversary")
    if callable(given):
        return FunctionAdversary(given, name, observation)
    raise InputError(
        f"{quote(given)} is no adversary; give a name, an Adversary, an SB3 model or a function "
        "(observation, mask, rng) -> action"
    )
