"""A MkDocs hook that puts, under each table of docs/api.md, the docstrings of the names in it."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[2]
TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)
ROW = re.compile(r"\[`(?P<name>[\w.]+)`\](?P<source>\(.*?\))(?P<cells> \|.*\|(?P<members>.*)\|)")

_installed = TemporaryDirectory()


@event_priority(50)  # before mkdocstrings reads its settings
def on_config(config: MkDocsConfig) -> None:
    """mkdocstrings finds a package by its folder's name, and agents/ installs under another."""
    copy = Path(_installed.name, "relenv_agents")
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "agents", copy, ignore=ignore, dirs_exist_ok=True)
    config.plugins["mkdocstrings"].config.handlers["python"]["paths"] = [str(ROOT), _installed.name]


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    return TABLE.sub(_with_docstrings, markdown) if page.file.src_uri == "docs/api.md" else markdown


def _with_docstrings(table: re.Match[str]) -> str:
    """The table, with each name linked to its docstring, and then the docstrings."""
    parts = [ROW.sub(r"[`\g<name>`][\g<name>] ([source]\g<source>)\g<cells>", table[0])]
    for row in ROW.finditer(table[0]):
        members = row["members"].replace("`", "")
        parts.append(f"::: {row['name']}\n    options:\n      members: [{members}]\n")
    return "\n".join(parts)
