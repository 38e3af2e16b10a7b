"""The layout of a policy folder."""

from __future__ import annotations

import os
from itertools import count
from pathlib import Path

from relenv.checks import InputError
from relenv.setting import Setting
from relenv.storage import PathLike, check_writable

MANIFEST = "policy.json"
WEIGHTS = "policy.safetensors"
CHECKPOINT = "checkpoint.safetensors"
PRETRAINED = Path(__file__).parent.parent / "pretrained"


def runs_in(folder: PathLike) -> list[Path]:
    """The policy folders directly inside a folder that is not one itself."""
    if not os.path.isdir(folder) or (Path(folder) / MANIFEST).exists():  # noqa: PTH112
        return []
    return sorted(path.parent for path in Path(folder).glob(f"*/{MANIFEST}"))


def pretrained_folder(setting: Setting) -> Path:
    """The shipped policy for this game. Beta decides the play more than the noise does."""
    noisy = getattr(setting.learner, "beta", setting.noise) != 0
    return PRETRAINED / (("adaptive" if setting.adaptive else "reveal") + "-noisy" * noisy)


def new_folder(out: PathLike | None, setting: Setting) -> Path:
    """Make the folder of a new run: `out`, which must be empty, or a fresh one under runs/."""
    if out is None:
        stem = f"runs/{setting.n}x{setting.m}-k{setting.k}"
        out = next(name for run in count(1) if not Path(name := f"{stem}-{run}").exists())
    folder = check_writable(Path(out) / MANIFEST).parent
    if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise InputError(
            f"{folder} is not empty, and a run is never overwritten; "
            f"choose another --out, or continue with --resume {folder}"
        )
    folder.mkdir(parents=True, exist_ok=True)
    return folder
