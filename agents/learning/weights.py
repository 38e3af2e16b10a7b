"""Saving and loading policies as safetensors and JSON. Nothing is ever unpickled."""

import hashlib
import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from relenv.envs.features import FEATURES, PAIRS
from relenv.relations.relation import Relation, as_relation
from relenv.support.checks import InputError
from relenv.support.storage import read_versioned, write_atomic

from .folder import MANIFEST, WEIGHTS
from .inputs import BY_TYPES, INPUTS
from .network import Network
from .recipe import Recipe, split_settings

FORMAT = 2
_LIBRARIES = "relenv-gym", "gymnasium", "numpy", "numba", "torch", "sb3-contrib"


def make_network(recipe: Recipe) -> Network:
    shape = recipe.width, recipe.depth, torch.Generator().manual_seed(recipe.seed)
    return Network(*shape, candidates=recipe.candidates, prior=str(recipe.prior))


def save_manifest(
    folder: Path, settings: dict[str, Any], relation: Relation | None, started_from: str | None
) -> None:
    if (folder / MANIFEST).exists():  # a run that goes on keeps its origin
        started_from = read_versioned(folder / MANIFEST, "policy", FORMAT).get("started_from")
    versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    manifest = {
        "format": FORMAT,
        "layout": _layout(FORMAT),
        "settings": settings,
        "relation": relation and relation.to_json(),
        "started_from": started_from,
        "versions": versions,
    }
    write_atomic(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")


def load_settings(folder: Path) -> dict[str, Any]:
    """The settings that a policy was trained with."""
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} has no {MANIFEST}; give a folder that relenv train wrote")
    manifest = read_versioned(path, "policy", FORMAT)
    if manifest.get("layout") != _layout(manifest["format"]):
        raise InputError(f"{path} has another layout of features than this release; train again")
    settings = manifest.get("settings")
    if not isinstance(settings, dict):
        raise InputError(f'{path} has no "settings"; give a folder that relenv train wrote')
    if manifest["format"] == 1:  # it had one kind of network, and one method
        settings |= {"candidates": 0, "prior": "cost", "evolution": 0}
    try:
        split_settings(settings)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return settings


def _layout(format: int) -> dict[str, list[str]]:
    inputs = INPUTS[:BY_TYPES] if format == 1 else INPUTS
    return {"features": list(FEATURES), "pairs": list(PAIRS), "inputs": list(inputs)}


def load_relation(folder: Path, lines: Any) -> Relation:
    """The matrix that a policy was trained on, with its partition and its names."""
    stored = read_versioned(folder / MANIFEST, "policy", FORMAT).get("relation")
    if stored is None and (folder / "witness.json").exists():  # where release 0.1.0 kept those
        stored = read_versioned(folder / "witness.json", "witness", 1)
    return as_relation(
        stored if isinstance(stored, dict) and stored.get("matrix") == lines else lines
    )


def load_network(folder: Path) -> tuple[Network, Recipe]:
    recipe = split_settings(load_settings(folder))[1]
    network = make_network(recipe)
    fill(network, load_tensors(folder / WEIGHTS)[0], folder / WEIGHTS)
    return network, recipe


def fill(network: Network, tensors: dict[str, Tensor], path: Path) -> None:
    try:
        network.load_state_dict(tensors)
    except RuntimeError:
        raise InputError(
            f"{path} does not fit the network that {MANIFEST} describes; they are of different runs"
        ) from None


def save_tensors(path: Path, tensors: dict[str, Tensor], **notes: Any) -> None:
    """Write tensors and some JSON as one file, so that they change together."""
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    text = json.dumps(notes)
    seal = {"relenv": _checksum(tensors, text) + text}
    write_atomic(path, safetensors.torch.save(tensors, seal))


def load_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safetensors.safe_open(path, "pt") as file:
            seal = (file.metadata() or {}).get("relenv", "")
            # Copies, because Windows cannot replace a file that is still mapped into memory.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"{path} is missing, cut off or damaged: {error}") from None
    checksum, text = seal[:64], seal[64:]
    if checksum != _checksum(tensors, text):
        raise InputError(f"{path} fails its checksum: it is damaged, or relenv did not write it")
    return tensors, json.loads(text)


def _checksum(tensors: dict[str, Tensor], text: str) -> str:
    digest = hashlib.sha256(text.encode())
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].flatten().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()
