"""Noisy matrices: the noise of a partition, a good partition, and the beta to choose."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ..bounds import Bound, Scope, learn_relation_bounds
from ..relations.partitions import Hierarchy, Partition, pure_partition
from ..relations.relation import Types, as_relation, as_types
from ..support.checks import check_int

# The bounds change slowly with beta, and small denominators keep exact arithmetic cheap.
BETAS = (
    Fraction(0),
    *(Fraction(1, q) for q in (1000, 100, 32, 16, 10, 6, 4, 3)),
    *(1 - Fraction(1, q) for q in (2, 3, 4, 10)),
)


@dataclass(frozen=True)
class Advice:
    """Learn-Relation's least proven bound on one matrix, at each beta that was tried.

    It compares bounds only. `relenv evaluate search FILE --beta A --beta B` compares what an attack
    finds.

    Attributes:
        bounds: For each beta, the least bound, with its `name`, `value` and `source`.

    Examples:
        >>> import relenv
        >>> advice = relenv.advise_beta(["0011", "0011", "0010"], optimize=False)
        >>> advice.bound == advice.bounds[advice.beta]
        True
    """

    bounds: dict[Fraction, Bound]

    @property
    def beta(self) -> Fraction:
        """The beta with the least bound."""
        return min(self.bounds, key=lambda beta: self.bounds[beta].value)

    @property
    def noisy_beta(self) -> Fraction:
        """The beta above 0 with the least bound."""
        return min(filter(None, self.bounds), key=lambda beta: self.bounds[beta].value)

    @property
    def bound(self) -> Bound:
        """The least bound, which is the one at `beta`."""
        return self.bounds[self.beta]

    def __repr__(self) -> str:
        lines = [f"  beta {beta!s:6} {b.value:8}  {b.name}" for beta, b in self.bounds.items()]
        rival = self.noisy_beta if self.beta == 0 else 0
        return "\n".join(
            [
                f"Beta {self.beta} has the least proven bound, {self.bound.value} mistakes.",
                *lines,
                "This compares bounds, not games. To compare what an attack finds, run",
                f"  relenv evaluate search FILE --beta {self.beta} --beta {rival}",
            ]
        )


def partition_noise(matrix: Any, types: Any) -> int:
    """Count the fewest entries to flip so that the rows of each type agree.

    Args:
        matrix: Anything that `as_relation` takes.
        types: One label for each row. Rows with the same label are of one type.

    Returns:
        The noise of that partition.

    Examples:
        >>> import relenv
        >>> relenv.partition_noise(["000", "001", "111"], [0, 0, 1])
        1
    """
    bits = as_relation(matrix).matrix
    return Partition.of(bits, as_types(types, len(bits))).noise


def find_partition(matrix: Any, k: int) -> Types:
    """Group the rows into clusters of low noise.

    Args:
        matrix: Anything that `as_relation` takes.
        k: The most clusters to use.

    Returns:
        One label for each row. This is the best partition found; its noise is not proven least.

    Examples:
        >>> import relenv
        >>> relenv.find_partition(["0000", "0001", "1111"], k=2).tolist()
        [1, 1, 0]
    """
    bits = as_relation(matrix).matrix
    k = check_int("k", k, 1, len(bits))
    partition = pure_partition(bits)
    if partition.size > k:
        partition = Hierarchy(bits).partition(k)
    assert partition.types is not None
    return partition.types


def advise_beta(matrix: Any, types: Any = None, *, optimize: bool = True) -> Advice:
    """Compare Learn-Relation's proven bounds across betas, as `mistake_bounds` computes them.

    No game is played. For what an attack finds, run
    `relenv evaluate search FILE --beta A --beta B`.

    Args:
        matrix: Anything that `as_relation` takes.
        types: A partition, as one label for each row. By default one is searched for.
        optimize: False leaves out `target-ceiling`, the one bound that can take seconds.

    Returns:
        The least bound at each beta, and the beta to choose.

    Examples:
        >>> import relenv
        >>> advice = relenv.advise_beta(["0011", "0011", "0010"], optimize=False)
        >>> print(advice.beta, advice.bound.value)
        1/1000 5
    """
    scope = Scope.of_relation(as_relation(matrix), types, optimize)
    return Advice(
        {beta: min(learn_relation_bounds(scope, beta), key=lambda b: b.value) for beta in BETAS}
    )
