"""The settings of a training run, from keywords or a TOML file."""

import numbers
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from relenv.envs.observations import OBSERVATIONS
from relenv.support.checks import InputError, check_choice, check_int, parse_size, quote

from ..adversaries.budget import Budget
from .priors import PRIORS

SECONDS = 45
GAME_KEYS = "n", "m", "k", "noise", "matrix", "learner", "beta", "adaptive", "type_sizes"
_WHOLE = {
    "seed": (0, 2**64 - 1),
    "envs": (1, 4096),
    "rollout": (2, 2**16),
    "minibatch": (2, 2**16),
    "epochs": (1, 100),
    "width": (1, 512),
    "depth": (0, 16),
    "candidates": (0, 256),
    "threads": (1, 256),
}
_OUTDATES = {
    "steps": ["seconds"],
    "seconds": ["steps"],
    "n": ["matrix", "type_sizes", "mix"],
    "matrix": ["n", "m", "k", "noise", "adaptive", "type_sizes", "mix"],
    "learner": ["beta"],
}
_REAL = dict.fromkeys(["evolution", "learning_rate", "gae_lambda", "entropy", "stalling"], 1)
_REAL |= {"spread": 100, "value_weight": 100}


@dataclass(frozen=True)
class Recipe:
    """Everything but the game. docs/training.md explains each setting."""

    steps: int | None = None
    seconds: float | None = None
    seed: int = 0
    observation: str = "features"
    mix: tuple[str, ...] = ()
    prior: bool | str = True
    candidates: int = 8
    evolution: float = 1.0
    spread: float = 0.6
    shaping: bool = True  # from here to `depth`, they matter to PPO alone
    stop_early: bool = True
    stalling: float = 0.0
    envs: int = 128
    rollout: int = 32
    minibatch: int = 512
    epochs: int = 1
    learning_rate: float = 0.0015
    gae_lambda: float = 0.95
    entropy: float = 0.0
    value_weight: float = 2.0
    width: int = 48
    depth: int = 1
    device: str = "cpu"
    threads: int = 1

    def __post_init__(self) -> None:
        Budget(self.seconds)  # checks them
        if self.steps is not None:
            object.__setattr__(self, "steps", check_int("steps", self.steps, 0, 2**62))
        if self.seconds is not None:
            object.__setattr__(self, "seconds", float(self.seconds))
        check_choice("observation", self.observation, OBSERVATIONS)
        if not isinstance(self.device, str) or not re.fullmatch(
            r"auto|cpu|mps|cuda(:\d+)?", self.device
        ):
            raise InputError(f"device is {quote(self.device)}; choose from auto, cpu, cuda, mps")
        for name, (least, most) in _WHOLE.items():
            object.__setattr__(self, name, check_int(name, getattr(self, name), least, most))
        for name, most in _REAL.items():
            value = getattr(self, name)
            if not isinstance(value, numbers.Real) or not 0 <= float(value) <= most:
                raise InputError(f"{name} is {quote(value)}; give a number from 0 to {most}")
            object.__setattr__(self, name, float(value))
        if not isinstance(self.prior, bool):
            check_choice("prior (true, false or a name)", self.prior, PRIORS)
        for name in "shaping", "stop_early":
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"{name} is {quote(getattr(self, name))}; give true or false")
        if not isinstance(self.mix, list | tuple):
            raise InputError(f'mix is {quote(self.mix)}; give a list such as ["16x16-k4"]')
        object.__setattr__(self, "mix", tuple(self.mix))

    @property
    def budget(self) -> Budget:
        return Budget(self.seconds, self.steps)


_OWN_KEYS = [each.name for each in fields(Recipe)]
OF_PPO = _OWN_KEYS[_OWN_KEYS.index("shaping") : _OWN_KEYS.index("device")]


def check_keys(settings: dict[str, Any]) -> dict[str, Any]:
    for key in settings:
        check_choice("a training setting", key, ["size", *GAME_KEYS, *_OWN_KEYS])
    return settings


def split_settings(settings: Mapping[str, Any]) -> tuple[dict[str, Any], Recipe]:
    """Part the keywords of the game from those of the recipe."""
    settings = check_keys(dict(settings))
    chosen = {key: settings[key] for key in _OWN_KEYS if key in settings}
    if chosen.get("steps") is None and chosen.get("seconds") is None:
        chosen["seconds"] = SECONDS
    if chosen.keys() & OF_PPO:  # they would have no effect
        chosen.setdefault("evolution", 0)
    return {key: settings[key] for key in GAME_KEYS if key in settings}, Recipe(**chosen)


def merge_settings(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win, but not with None. A new board, learner or budget outdates the old."""
    merged: dict[str, Any] = {}
    for layer in layers:
        given = {key: value for key, value in layer.items() if value is not None}
        if "size" in given:
            given["n"], given["m"] = parse_size(given.pop("size"))
        new = [
            key for key in given if key != "learner" or given[key] != merged.get(key, given[key])
        ]
        outdated = {old for key in new for old in _OUTDATES.get(key, ())}
        merged = {key: value for key, value in merged.items() if key not in outdated} | given
    return merged
