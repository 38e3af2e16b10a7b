"""Games in which an adversary forces mistakes on an online learner. Importing registers them."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium

from .checks import InputError
from .relation import MISSING, Relation, as_relation

if TYPE_CHECKING:
    from .readers import read_relation
    from .witness import Witness, replay

__version__ = "0.1.0"

# Loaded on first use, to keep `import relenv` quick.
_MODULE_OF = {
    "Witness": "witness",
    "read_relation": "readers",
    "replay": "witness",
}

__all__ = [
    "MISSING",
    "InputError",
    "Relation",
    "Witness",
    "as_relation",
    "read_relation",
    "replay",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'relenv' has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


for _game in "Reveal", "AdaptiveReveal":
    gymnasium.register(
        f"relenv/{_game}-v0",
        entry_point=f"relenv.envs.single:{_game}Env",
        vector_entry_point=f"relenv.envs.vector:{_game}VectorEnv",
    )
