"""The error for bad input, the size limits, and the checks that many entry points share."""

import difflib
import inspect
import numbers
import re
import reprlib
from collections.abc import Callable, Collection
from fractions import Fraction
from typing import Any

MAX_ROWS = 4096
MAX_ENTRIES = 2**24
MAX_DIGITS = 24  # of an exact parameter; the shortest form of a float has 17


class InputError(ValueError):
    """The error for bad input. Its message is one line that names the value and the cure.

    Examples:
        >>> import relenv
        >>> try:
        ...     relenv.allergist(seed=-1)
        ... except relenv.InputError as error:
        ...     print(error)
        seed is -1; give a whole number of at least 0
    """


def quote(value: object) -> str:
    """Quote a value for a message: on one line, shortened, control characters escaped."""
    if isinstance(value, int) and value.bit_length() > 128:
        return f"a number of {value.bit_length()} bits"
    return " ".join(reprlib.repr(value).split())


def check_int(name: str, value: Any, least: int = 0, most: int | None = None) -> int:
    """Return `value` as an int, if it is a whole number within the range."""
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not is_whole or value < least or (most is not None and value > most):
        allowed = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise InputError(f"{name} is {quote(value)}; give a whole number {allowed}")
    return int(value)


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    """Return `value`, if it is among the named choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {quote(value)}; choose from {', '.join(choices)}")
    return value


class KeywordError(InputError, TypeError):
    """Worded like Python's own error, by which TorchRL learns which keywords to leave out."""


def check_keywords(
    given: Collection[str], *takers: Callable[..., Any], also: Collection[str] = ()
) -> None:
    """Refuse a keyword that none of these functions names, and suggest the nearest."""
    parameters = (each for taker in takers for each in inspect.signature(taker).parameters.values())
    known = {each.name for each in parameters if each.kind is each.KEYWORD_ONLY}.union(also)
    for key in (key for key in given if key not in known):
        near = difflib.get_close_matches(key, sorted(known), 1)
        cure = f"did you mean {near[0]}?" if near else f"choose from {', '.join(sorted(known))}"
        raise KeywordError(f"unexpected keyword argument {quote(key)}; {cure}")


def check_fraction(name: str, value: Any) -> Fraction:
    """Read a number as it was written, so that 0.1, "1/10" and Fraction(1, 10) are equal."""
    cure = f"give a decimal such as 0.25 or a fraction such as 1/4, of at most {MAX_DIGITS} digits"
    try:
        text = str(value)
        # Fraction would expand a long exponent digit by digit.
        if len(text) <= 3 * MAX_DIGITS and len(text.lower().partition("e")[2]) <= 3:
            number = Fraction(text)
            if max(abs(number.numerator), number.denominator) <= 10**MAX_DIGITS:
                return number
    except ValueError, ZeroDivisionError:
        pass
    raise InputError(f"{name} is {quote(value)}; {cure}")


def check_beta(value: Any) -> Fraction:
    """Return beta exactly, if it lies in [0, 1)."""
    beta = check_fraction("beta", value)
    if not 0 <= beta < 1:
        raise InputError(f"beta is {value}; give a value with 0 <= beta < 1, such as 0 or 1/4")
    return beta


def check_size(n: Any, m: Any) -> tuple[int, int]:
    """Return the numbers of rows and columns, if a matrix of that size is within the limits."""
    n, m = check_int("n (rows)", n, 1, MAX_ROWS), check_int("m (columns)", m, 1, MAX_ENTRIES)
    if n * m > MAX_ENTRIES:
        raise InputError(
            f"{n}x{m} has {n * m:,} entries, past the limit of {MAX_ENTRIES:,}; use a smaller size"
        )
    return n, m


def parse_size(size: Any) -> tuple[int, int]:
    """Read NxM."""
    match = re.fullmatch(r"\s*(\d{1,18})\s*[xX\u00d7]\s*(\d{1,18})\s*", str(size))
    if match is None:
        raise InputError(f"the size is {quote(size)}; give rows x columns, such as 8x8")
    return check_size(int(match[1]), int(match[2]))


def check_types(n: int, m: int, k: Any) -> int:
    """Return k, if an n x m matrix can have that many distinct rows."""
    k = check_int("k", k, 1)
    if k > n:
        raise InputError(f"k is {quote(k)}, more types than the {n} rows; give k <= {n}")
    if (k - 1).bit_length() > m:
        raise InputError(f"k is {k}, but {m} columns allow {2**m} distinct rows; give k <= {2**m}")
    return k
