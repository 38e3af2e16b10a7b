"""Compiled kernels on disk: one file each, named by a hash of all that went into it.

The cache only saves time. A file that cannot be read is compiled again, and one that cannot be
written is left out.
"""

import hashlib
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import config, serialize
from numba.core.caching import FunctionCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target

from ..storage import write_atomic

MAX_FOLDER_BYTES = 2**27

_SETTINGS = "BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE"
_VERSIONS = sys.version, numba.__version__, llvmlite.__version__, np.__version__
_OWN_CODE = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def path_for(function: Any, digest: str) -> Path | None:
    """The file for the kernel with this source digest, or None if no folder is writable."""
    try:
        folder = FunctionCache(function).cache_path
    except RuntimeError, OSError:
        return None
    settings = [getattr(config, name) for name in _SETTINGS]
    processor = cpu_target.target_context.codegen().magic_tuple()
    key = hashlib.sha256(repr((digest, settings, processor, _VERSIONS, _OWN_CODE)).encode())
    return Path(folder, f"{function.__name__.strip('<>')}-{key.hexdigest()[:32]}.kernel")


def load(path: Path) -> CompileResult | None:
    """The kernel in a file, or None if the file is missing or damaged."""
    try:
        content = path.read_bytes()
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum != _checksum(path, payload):
            return None
        parts = pickle.loads(payload)
    except OSError, ImportError, AttributeError:  # it may name a class that has since moved
        return None
    with suppress(OSError):
        path.touch()
    cpu_target.target_context.refresh()
    return CompileResult._rebuild(cpu_target.target_context, *parts)


def save(path: Path, kernel: Any) -> None:
    """Write a kernel, and delete the least recently used ones that no longer fit its folder."""
    if kernel.library.has_dynamic_globals:  # it holds addresses of this process
        return
    with suppress(OSError, pickle.PicklingError):
        payload = serialize.dumps(kernel._reduce())
        write_atomic(path, _checksum(path, payload) + payload)
        files = {file: file.stat() for file in path.parent.glob("*.kernel")}
        total = 0
        for file in sorted(files, key=lambda file: -files[file].st_mtime):
            total += files[file].st_size
            if total > MAX_FOLDER_BYTES:
                file.unlink()


def _checksum(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + payload).digest()
