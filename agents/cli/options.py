"""The options that mean the same on every command, and what they resolve to."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

from click import Context, IntRange, Parameter, argument, get_current_context, option

from .output import keep_output_for_json, print_note

Decorator = Callable[[Any], Any]


def _all(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, wrap: wrap(inner), reversed(decorators), command)


def _reading(flag: str, **details: Any) -> Decorator:
    """An option for reading files. Commands do not receive it; `reading` collects them all."""

    def collect(context: Context, parameter: Parameter, value: Any) -> None:
        if value not in (None, ()):
            context.meta.setdefault("reading", {})[parameter.name] = value

    return option(flag, default=None, expose_value=False, callback=collect, **details)


def reading() -> dict[str, Any]:
    """The reading options that were typed, as keywords of `read_relation`."""
    return get_current_context().meta.get("reading", {})


size = option("--size", metavar="NxM", help="Rows and columns.  [default: 8x8]")
reading_options = _all(
    _reading(
        "--ignore", metavar="NAME", multiple=True, help="Drop this column of FILE. Repeatable."
    ),
    _reading("--true", metavar="VALUE", help="The value of FILE that means 1."),
    _reading("--header/--no-header", help="Whether FILE's first line names the columns."),
    _reading("--row-names/--no-row-names", help="Whether FILE's first column names the rows."),
    _reading(
        "--missing", metavar="VALUE", multiple=True, help="Marks a missing entry. Repeatable."
    ),
    _reading("--at-least", metavar="X", help="Numbers from X up are 1, and the others 0."),
    _reading(
        "--long",
        metavar="ROW,COLUMN[,VALUE]",
        help="FILE has a line for each entry, or without VALUE for each 1.",
    ),
    _reading("--time", metavar="NAME", help="The column that sorts the lines of a long table."),
)


def rules(several: bool = False) -> Decorator:
    """The options for the matrices and the learner. With `several`, learners may be compared."""
    more = " Repeatable." * several
    learner = f"A name, or module:name for your own.{more}  [default: learn-relation]"
    beta = f"Such as 0.25 or 1/4.{more}  [default: 0, or 1/4 with noise]"
    return _all(
        option("--k", type=int, help="Row types.  [default: 2, or FILE's distinct rows]"),
        option("--noise", type=int, help="Entries that differ from their type.  [default: 0]"),
        option("--learner", metavar="NAME", multiple=several, help=learner),
        option("--beta", metavar="NUMBER", multiple=several, help=beta),
        reading_options,
    )


game = _all(argument("file", type=Path, required=False), size, rules())
adaptive = option("--adaptive", is_flag=True, help="The adversary chooses the bits too.")
own_learner = option(
    "--learner", metavar="MODULE:NAME", help="Your own learner, if the witness played it."
)
search_budget = option(
    "--iterations", type=int, help="A budget that repeats: a search's moves, or else games."
)
beam = option("--beam", type=int, metavar="WIDTH", help="Play a learned policy by a beam search.")
observation = option(
    "--observation", help="What a module:name adversary sees.  [default: features]"
)
witness_out = option(
    "--out",
    type=Path,
    metavar="OUT",
    help="Write the witness; or the order by name, if OUT ends in .csv.",
)
overwrite = option(
    "--overwrite", is_flag=True, help="Replace outputs that exist, but never inputs."
)
json = option(
    "--json",
    is_flag=True,
    callback=keep_output_for_json,
    help="Print one JSON value on standard output.",
)


def seed(default: int | None = 0) -> Decorator:
    help = "Decides the boards and every random choice.  [default: 0]"
    return option("--seed", type=IntRange(0, 2**64 - 1), default=default, metavar="N", help=help)


def resolve_learner(learner: str | None) -> Any:
    """A name stays a name, and `module:name` is imported."""
    from ..adversaries.imports import import_named

    return import_named(learner) if learner and ":" in learner else learner


def rule_keywords(learner: str | None = None, **rules: Any) -> dict[str, Any]:
    """The options of `rules` that were typed, as keywords of the Python functions."""
    rules["learner"] = resolve_learner(learner)
    return {key: value for key, value in rules.items() if value is not None}


def game_keywords(
    file: Path | None,
    size: str | None,
    default_size: str | None = "8x8",
    **rules: Any,
) -> dict[str, Any]:
    """The same for `game`. Says what it read from FILE."""
    import relenv
    from relenv.support.checks import parse_size

    keywords = rule_keywords(**rules)
    if file is not None:
        if size is not None:
            raise relenv.InputError(f"{file} sets the size itself; leave out --size")
        from relenv.relations.readers import read_and_describe

        keywords["matrix"], description = read_and_describe(file, **reading())
        print_note(f"Read {file}: {description}.")
    elif reading():
        flag = next(iter(reading())).replace("_", "-")
        raise relenv.InputError(f"--{flag} says how to read a FILE; name one")
    elif size is not None or default_size is not None:
        keywords["n"], keywords["m"] = parse_size(default_size if size is None else size)
    return keywords
