"""The checked settings of a matrix game: its size or matrix, its noise and its learner."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..bounds import Bounds, Scope
from ..learners import DEFAULT, Learner, make_learner
from ..relations.partitions import Hierarchy, Partition, pure_partition
from ..relations.relation import Relation, as_relation, row_types
from ..support.checks import InputError, check_int, check_size, check_types, quote
from ..support.rng import make_rng
from .adaptive import AdaptiveReveal, make_adaptive
from .reveal import Reveal, make_reveal

Game = Reveal | AdaptiveReveal


@dataclass(frozen=True)
class Setting:
    """Build one with `Setting.of`. Its matrices have `k` types and at most `noise` deviations."""

    n: int
    m: int
    k: int
    noise: int
    learner: Learner
    relation: Relation | None = None  # the matrix of every episode, always with its types
    type_sizes: tuple[int, ...] | None = None  # set where the adversary chooses the bits

    @classmethod
    def of(
        cls,
        *,
        n: int | None = None,
        m: int | None = None,
        k: int | None = None,
        noise: int = 0,
        matrix: Any = None,
        learner: Any = DEFAULT,
        beta: Any = None,
        adaptive: bool = False,
        type_sizes: Any = None,
    ) -> Self:
        """Check the keywords of `Reveal`, or with `adaptive` those of `AdaptiveReveal`."""
        if adaptive and matrix is not None:
            raise InputError("in the adaptive game the adversary makes the matrix; give a size")
        if type_sizes is not None and not adaptive:
            raise InputError("type_sizes belongs to the adaptive game; leave it out")
        relation = None if matrix is None else as_relation(matrix)
        sizes = None if type_sizes is None else _check_type_sizes(type_sizes)
        if relation is not None:
            n, m = _agree("n", n, relation.shape[0]), _agree("m", m, relation.shape[1])
        elif sizes is not None:
            n, k = _agree("n", n, sum(sizes)), _agree("k", k, len(sizes))
        n, m = check_size(8 if n is None else n, 8 if m is None else m)
        noise = check_int(f"noise (in a {n}x{m} matrix)", noise, 0, n * m)
        if relation is None:
            k = check_types(n, m, min(2, n) if k is None else k)
        else:
            relation = with_types(relation, None if k is None else check_types(n, m, k))
            k = partition_of(relation)[0] if k is None else int(k)
        if adaptive and sizes is None:
            sizes = tuple(n // k + (t < n % k) for t in range(k))
        made = make_learner(learner, n=n, m=m, k=k, noise=noise, beta=beta)
        if relation is not None:
            noise = partition_of(relation)[1]
        return cls(n, m, k, noise, made, relation, sizes)

    @property
    def adaptive(self) -> bool:
        return self.type_sizes is not None

    def environment(self) -> tuple[str, dict[str, Any]]:
        """The id and the keywords of the environment that plays this setting."""
        shared = {key: getattr(self, key) for key in ("n", "m", "k", "noise", "learner")}
        if self.adaptive:
            return "relenv/AdaptiveReveal-v0", shared | {"type_sizes": self.type_sizes}
        return "relenv/Reveal-v0", shared | {"matrix": self.relation}

    def game(self) -> Game:
        """Allocate the state of the rules for one episode."""
        if self.type_sizes is not None:
            return make_adaptive(self.m, self.type_sizes, self.noise)
        return make_reveal(self.n, self.m, self.k, self.noise, self.relation)

    def on(self, matrix: Any) -> Setting:
        """The same learner on a given matrix of this size."""
        relation = as_relation(matrix)
        if relation.shape != (self.n, self.m):
            raise InputError(
                "the matrix is {}x{}, but this game is {}x{}; ".format(
                    *relation.shape, self.n, self.m
                )
                + "make a game of that size"
            )
        relation = with_types(relation, self.k if self.noise else None)
        k, noise = partition_of(relation)
        return replace(self, k=k, noise=noise, relation=relation, type_sizes=None)

    def drawn(self, seed: int) -> Setting:
        """Fix the matrix that `reset(seed=seed)` draws, in a game that draws one."""
        if self.adaptive or self.relation is not None:
            return self
        game = self.game()
        game.deal(make_rng(seed))
        return replace(self, relation=Relation(game.matrix, types=game.types))

    def bounds(self, optimize: bool = False) -> Bounds:
        """The proven bounds: of the matrix if there is one, else of every matrix of this size.

        `optimize` adds `target-ceiling`, which can take seconds.
        """
        if self.relation is not None:
            return self.learner.all_bounds(Scope.of_relation(self.relation, optimize=optimize))
        return self.learner.all_bounds(Scope.of_size(self.n, self.m, self.k, self.noise))

    def __str__(self) -> str:
        noise = f", noise {self.noise}" if self.noise else ""
        return f"{self.n}x{self.m}, k={self.k}{noise}{', adaptive' if self.adaptive else ''}"


def with_types(relation: Relation, k: int | None) -> Relation:
    """Give a relation at most k types: its own, else its distinct rows, else a clustering."""
    if relation.missing == relation.matrix.size:
        raise InputError("every entry of the matrix is missing; give at least one 0 or 1")
    types: Any = row_types(relation.matrix) if relation.types is None else relation.types
    if k is not None and types.max() >= k:
        pure = pure_partition(relation.matrix)
        types = (pure if pure.size <= k else Hierarchy(relation.matrix).partition(k)).types
    return replace(relation, types=np.asarray(types, np.int32))


def partition_of(relation: Relation) -> tuple[int, int]:
    """The size and the noise of a relation's partition."""
    assert relation.types is not None
    partition = Partition.of(relation.matrix, relation.types)
    return partition.size, partition.noise


def _agree(name: str, given: Any, implied: int) -> int:
    if given is not None and given != implied:
        raise InputError(
            f"{name} is {quote(given)}, but the matrix or type_sizes make it {implied}; "
            f"leave {name} out"
        )
    return implied


def _check_type_sizes(sizes: Any) -> tuple[int, ...]:
    if not isinstance(sizes, list | tuple | np.ndarray):
        raise InputError(f"type_sizes is {quote(sizes)}; give a list with each type's row count")
    return tuple(check_int("an element of type_sizes", size, 1) for size in sizes)
