"""Every proven bound for a learner, on one matrix or on all matrices of a size."""

from typing import Any

from ..bounds import Bounds, Scope
from ..learners import make_learner
from ..relations.relation import as_relation
from ..support.checks import InputError, check_int, check_size, check_types


def mistake_bounds(
    matrix: Any = None,
    *,
    n: int | None = None,
    m: int | None = None,
    k: int | None = None,
    noise: int = 0,
    learner: Any = "learn-relation",
    beta: Any = None,
    types: Any = None,
    optimize: bool = True,
) -> Bounds:
    """Bound a learner's mistakes under any order, on a matrix or on a size.

    For a size, the bounds cover every n x m matrix with at most k types and at most that noise. For
    a matrix, k and noise only configure the learner, and the bounds rest on the matrix itself: its
    distinct rows, the partition `types`, or else the best clustering found.

    Args:
        matrix: Anything that `as_relation` takes. Leave it out to give a size.
        n: The number of rows of a size.
        m: The number of columns of a size.
        k: The number of row types. The default is 2, or the matrix's number of distinct rows.
        noise: How many entries may differ from their row's type.
        learner: A learner's name, or a learner of your own.
        beta: The learner's beta, such as 0.25 or "1/4". The default is 0, or 1/4 with noise.
        types: A partition of the matrix, as one label for each row.
        optimize: False leaves out `target-ceiling`, the one bound that can take seconds.

    Returns:
        Every proven bound that applies.

    Examples:
        >>> import relenv
        >>> relenv.mistake_bounds(n=8, m=8).bounds
        {'theorem-4': 48, 'closed-form': 38, 'size-ceiling': 24, 'entries': 64}
    """
    if matrix is None:
        if n is None or m is None or types is not None:
            raise InputError("there is no matrix; give one, or a size as n and m without types")
        n, m = check_size(n, m)
        k = check_types(n, m, min(2, n) if k is None else k)
        noise = check_int("noise", noise, 0, n * m)
        scope = Scope.of_size(n, m, k, noise)
    else:
        if n is not None or m is not None:
            raise InputError("a matrix sets its own size; leave out n and m")
        relation = as_relation(matrix)
        n, m = relation.shape
        k = relation.distinct_rows if k is None else check_types(n, m, k)
        noise = check_int("noise", noise, 0, n * m)
        scope = Scope.of_relation(relation, types, optimize)
    return make_learner(learner, n=n, m=m, k=k, noise=noise, beta=beta).all_bounds(scope)
