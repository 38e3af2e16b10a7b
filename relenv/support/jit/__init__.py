"""Compiling with numba, so that one source serves compiled learners and users' Python ones.

State is a `@compiled` named tuple of arrays, with methods. A `@jit` function runs as machine code,
unless its first argument is `Uncompiled`; then the same lines run as Python. Compiled code
allocates nothing and counts no references, which makes array views and nested tuples free.
numba is imported at the first call, because importing it takes longer than most commands.
"""

from .decorators import bind, compiled, in_python, jit, link, linked, routine
from .states import Uncompiled, arrays_of, assign, nbytes, prefetch, slot, stack
from .waits import working_time

__all__ = [
    "Uncompiled",
    "arrays_of",
    "assign",
    "bind",
    "compiled",
    "in_python",
    "jit",
    "link",
    "linked",
    "nbytes",
    "prefetch",
    "routine",
    "slot",
    "stack",
    "working_time",
]
