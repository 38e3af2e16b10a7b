"""Turning a call from Python into a kernel: from memory, from the cache, or by compiling."""

import inspect
import itertools
import secrets
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import numba
from numba import typeof
from numba._dispatcher import compute_fingerprint
from numba.core import config, event
from numba.core.bytecode import FunctionIdentity
from numba.core.compiler_lock import global_compiler_lock

from . import cache, calls
from .interpreter import interpret
from .interrupts import deferred_interrupts, deliver_interrupt
from .packing import PackedType, pack, unpack
from .pipeline import KernelPipeline
from .sources import Source
from .waits import explain_wait, waiting

__all__ = ["compute_fingerprint", "kernel_for", "link", "pack", "typeof"]

_DISABLED = vars(config)["DISABLE_JIT"]
_built: dict[tuple[Any, tuple[Any, ...], str], Any] = {}


def kernel_for(function: Any, args: tuple[Any, ...], bound: bool) -> Callable[..., Any]:
    """What runs a `@jit` function on arguments of exactly these types.

    If it is `bound`, it takes two: all but the last, after `pack`, and the last.
    """
    if not _DISABLED:
        return _build(function, args, bound).entry_point
    run = partial(interpret, inspect.unwrap(function))
    return (lambda packed, last: run(*packed.args, last)) if bound else run


def link(function: Any, args: tuple[Any, ...]) -> None:
    if not _DISABLED and function not in calls.linked:
        calls.publish(function, _build(function, args, bound=False))


def _build(function: Any, args: tuple[Any, ...], bound: bool) -> Any:
    with deferred_interrupts(), waiting(), global_compiler_lock:
        kinds = tuple(map(typeof, args))
        source = Source(function, kinds)
        digest = source.digest + "bound" * bound
        if (key := (function, kinds, digest)) not in _built:
            path = cache.path_for(inspect.unwrap(function), digest) if source.complete else None
            kernel = cache.load(path) if path else None
            if kernel is None:
                kernel = _compile(function, kinds, source, bound)
                if path:
                    cache.save(path, kernel)
            _built[key] = kernel
        return _built[key]


def _compile(function: Any, kinds: tuple[Any, ...], source: Source, bound: bool) -> Any:
    # numba numbers its symbols from 1 in each process. Two cached kernels could then share a
    # symbol, and a process that loaded both would run one for the other.
    FunctionIdentity._unique_ids = itertools.count(secrets.randbits(62))
    calls.prepare(source)
    plain = inspect.unwrap(function)
    if bound:
        kinds = PackedType(kinds[:-1]), kinds[-1]
        plain = lambda packed, last: function(*unpack(packed), last)  # noqa: E731
    dispatcher = numba.njit(plain, **calls.OPTIONS, nogil=True, pipeline_class=KernelPipeline)
    dispatcher.compile(kinds)
    kernel = dispatcher.overloads[kinds]
    for environment in kernel._find_referenced_environments():  # a callee's `print` needs its own
        kernel.library.codegen.set_env(environment.env_name, environment)
    return kernel


class _BetweenPasses(event.Listener):
    """Lets Ctrl-C through between the compiler's passes, where raising it is safe."""

    def on_start(self, details: event.Event) -> None:
        deliver_interrupt()
        explain_wait()

    def on_end(self, details: event.Event) -> None:
        pass


class _AroundCallbacks(event.Listener):
    """numba compiles the call of an `@in_python` function when a running kernel first makes it."""

    def __init__(self) -> None:
        self._stack = ExitStack()

    def on_start(self, details: event.Event) -> None:
        if calls.is_callback(details.data["dispatcher"]):
            self._stack.enter_context(deferred_interrupts())

    def on_end(self, details: event.Event) -> None:
        if calls.is_callback(details.data["dispatcher"]):
            self._stack.close()


event.register("numba:run_pass", _BetweenPasses())
event.register("numba:compile", _AroundCallbacks())
