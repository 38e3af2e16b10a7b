"""The manual's Python blocks, commands and links, the docstrings, and the API reference."""

import doctest
import importlib
import inspect
import pkgutil
import re
import shlex
from pathlib import Path

import pytest

import relenv
import relenv_agents
from relenv_agents.cli import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = {page: re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL) for page in PAGES}
MODULES = [
    ".".join([package, *path.relative_to(ROOT / folder).with_suffix("").parts]).removesuffix(
        ".__init__"
    )
    for package, folder in (("relenv", "relenv"), ("relenv_agents", "agents"))
    for path in sorted((ROOT / folder).rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
# Their examples search, train, start processes or load a heavy library.
SLOW = re.compile(r"\.(adapters|attack|learning|plots|sweeps|train)\b")
REFERENCE = {
    name: (ROOT / file, re.findall(r"\w+", members))
    for name, file, members in re.findall(
        r"^\| \[`(.+?)`\]\(\.\./(.+?)\) \|.*\|(.*)\|$",
        (ROOT / "docs" / "api.md").read_text(),
        re.MULTILINE,
    )
}


# The blocks of pipelines.md need heavy libraries; tests/pipelines runs them.
@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCKS[p] and p.stem != "pipelines"], ids=lambda page: page.name
)
def test_the_python_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "manual"}
    for block in BLOCKS[page]:
        exec(compile(block, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_and_commands_exist(page):
    text = page.read_text().replace("\\\n", "")
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for line in re.findall(r"^ *(?:\$ )?(?:relenv|\./run) (\w+ .*)$", text, re.MULTILINE):
        name, *words = shlex.split(line, comments=True)
        if name != "test":
            flags = {flag for option in COMMANDS.commands[name].params for flag in option.opts}
            assert {word for word in words if word.startswith("--")} <= flags, line


@pytest.mark.parametrize(
    "module",
    [pytest.param(name, marks=[pytest.mark.slow] * bool(SLOW.search(name))) for name in MODULES],
)
def test_the_docstrings_examples_hold(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # With none of the module's names, so that an example also runs when a reader pastes it.
    found = doctest.testmod(importlib.import_module(module), globs={})
    assert found.attempted > found.failed == 0


def test_the_reference_has_every_public_name():
    for package in relenv, relenv_agents:
        assert {f"{package.__name__}.{name}" for name in package.__all__} <= REFERENCE.keys()


@pytest.mark.parametrize("name", REFERENCE)
def test_a_name_in_the_reference_has_an_example_and_explains_its_parameters(name):
    (file, members), short = REFERENCE[name], name.rpartition(".")[2]
    source, thing = file.read_text("utf-8"), pkgutil.resolve_name(name)
    if not callable(thing):
        # Python keeps no docstring of a constant, so doctest has not found this one.
        text = re.search(rf'^{short} = .*\n"""((?s:.*?))"""', source, re.MULTILINE)[1]
        example = doctest.DocTestParser().get_doctest(text, {}, name, str(file), 0)
        assert doctest.DocTestRunner().run(example).failed == 0
    else:
        text = inspect.cleandoc(thing.__doc__)
        assert file.samefile(inspect.getfile(thing))
        assert not unexplained(thing)
    assert "\nExamples:\n    >>> " in text
    for member in members:
        assert getattr(thing, member).__doc__, member
        assert not unexplained(getattr(thing, member)), member


def unexplained(thing):
    """The parameters that have no line in the docstring."""
    if not callable(thing) or thing is relenv.InputError:  # these have no signature
        return set()
    explained = re.findall(r"^    \**(\w+): \S", inspect.getdoc(thing), re.MULTILINE)
    return inspect.signature(thing).parameters.keys() - {"self", *explained}
