"""The installed wheel with no extras. `.ci/run` runs these outside the checkout."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from interop import EXAMPLES

import relenv
from relenv_agents import cli

pytestmark = pytest.mark.pipeline

GRID = 'sizes = ["4x4"]\nk = [2]\nadversaries = ["random", "greedy"]\nseeds = [0]\n'
PRINTING = {
    "bounds --size 8x8 --json": "theorem-4",
    "evaluate random greedy --episodes 3": "ceiling",
    "play --size 2x2": "mistake",
    "verify witness.json": "witness.json",
}
WRITING = {
    "attack relation.csv --seconds 0.2 --out found.json": "found.json",
    "replay witness.json --gif game.gif": "game.gif",
    "sweep grid.toml --out sweep": "sweep/results.csv",
}


@pytest.fixture
def run(tmp_path):
    (tmp_path / "grid.toml").write_text(GRID)
    (tmp_path / "relation.csv").write_text((EXAMPLES / "own_file.csv").read_text())
    relenv.replay([[0, 1], [0, 1]], [(0, 0), (1, 0)]).save(tmp_path / "witness.json")
    script = Path(sys.executable).with_name("relenv")
    return lambda line: subprocess.run(
        [script, *line.split()], cwd=tmp_path, input="", capture_output=True, text=True, timeout=600
    )


def test_the_extras_are_absent():
    assert not any(map(find_spec, ["torch", "stable_baselines3", "ray"]))


@pytest.mark.parametrize(("line", "word"), PRINTING.items())
def test_a_command_prints_its_answer(line, word, run):
    done = run(line)
    assert done.returncode == 0, done.stderr
    assert word in done.stdout


@pytest.mark.parametrize(("line", "file"), WRITING.items())
def test_a_command_writes_its_file(line, file, run, tmp_path):
    done = run(line)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / file).stat().st_size


@pytest.mark.parametrize("name", list(cli.COMMANDS.commands))
def test_every_command_has_its_help(name, run):
    assert run(f"{name} --help").stdout.startswith("Usage: relenv")


@pytest.mark.parametrize("line", ["train", "evaluate pretrained"])
def test_what_needs_the_extra_says_how_to_install_it(line, run, tmp_path):
    before = set(tmp_path.iterdir())
    done = run(line)
    assert done.returncode == 2
    assert "relenv-gym[train]" in done.stderr and len(done.stderr.splitlines()) == 1
    assert set(tmp_path.iterdir()) == before
