"""The layout of a policy folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from relenv.games.setting import Setting
from relenv.support.checks import InputError
from relenv.support.storage import PathLike, check_outputs

MANIFEST = "policy.json"
WEIGHTS = "policy.safetensors"
CHECKPOINT = "checkpoint.safetensors"
FILES = MANIFEST, WEIGHTS, CHECKPOINT, "witness.json", "evaluation.json", "curve.csv", "curve.png"
LOCK = ".training.lock"
PRETRAINED = Path(__file__).parent.parent / "pretrained"


def runs_in(folder: PathLike) -> list[Path]:
    """The policy folders directly inside a folder that is not one itself."""
    if not os.path.isdir(folder) or (Path(folder) / MANIFEST).exists():  # noqa: PTH112
        return []
    return sorted(path.parent for path in Path(folder).glob(f"*/{MANIFEST}"))


def pretrained_folder(setting: Setting) -> Path:
    """The shipped policy for this game. Beta decides the play more than the noise does."""
    noisy = str(setting.learner.parameters().get("beta", setting.noise)) != "0"
    few_types = 3 * setting.k <= setting.n
    game = "adaptive" if setting.adaptive else "reveal" if few_types else "varied"
    return PRETRAINED / (game + "-noisy" * noisy)


@contextmanager
def new_run(out: PathLike | None, setting: Setting, overwrite: bool) -> Iterator[Path]:
    """Make the folder of a new run, and hold it: `out`, or else a fresh one under runs/.

    `out` must be empty unless `overwrite` is set. Then only an earlier run's files are replaced.
    """
    folder = _fresh_folder(setting) if out is None else Path(out)
    if not (folder / LOCK).exists():  # leave nothing in a folder that is refused
        _check_empty(folder, overwrite)
    with holding(folder):
        _check_empty(folder, overwrite)
        if (folder / MANIFEST).exists():
            for path in [*folder.glob("tensorboard/events.out.tfevents.*"), folder / MANIFEST]:
                path.unlink()
        yield folder


@contextmanager
def holding(folder: Path) -> Iterator[Path]:
    """Keep other trainings out of a folder. The lock ends with the process, however that ends."""
    check_outputs((folder / name for name in FILES), overwrite=True)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"another training is using {folder}; choose another --out") from None
    with lock:
        yield folder


def _check_empty(folder: Path, overwrite: bool) -> None:
    if not overwrite and any(folder.glob("[!.]*")):
        raise InputError(
            f"{folder} is not empty; choose another --out, continue with --resume {folder}, "
            "or replace its run with --overwrite"
        )


def _fresh_folder(setting: Setting) -> Path:
    check_outputs([Path("runs", MANIFEST)], overwrite=True)
    numbers = count(1)
    while True:
        folder = Path(f"runs/{setting.n}x{setting.m}-k{setting.k}-{next(numbers)}")
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            return folder
