"""The layout of a policy folder."""

from __future__ import annotations

import os
from pathlib import Path

from relenv.storage import PathLike

MANIFEST = "policy.json"


def runs_in(folder: PathLike) -> list[Path]:
    """The policy folders directly inside a folder that is not one itself."""
    if not os.path.isdir(folder) or (Path(folder) / MANIFEST).exists():  # noqa: PTH112
        return []
    return sorted(path.parent for path in Path(folder).glob(f"*/{MANIFEST}"))
