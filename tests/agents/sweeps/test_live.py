"""A live object reaches the workers as it is in the program, with the state of its modules."""

import os
import subprocess
import sys
from importlib import import_module

import pytest

from relenv import InputError
from relenv_agents.sweeps.inputs import pack_live, unpacked

MINE = """
import functools, threading
import helper
from helper import SHARED

W, TABLE, LOCK = 0, {"w": 0}, threading.Lock()
GUARDED = {"lock": LOCK, "w": 0}

class Settings:
    W = 0

@functools.cache
def cached(): return W

def default(w=0): return w

def total():
    import late
    with LOCK:
        own = cached() + TABLE["w"] + Settings.W + default() + GUARDED["w"]
    return own + helper.W + helper.get() + late.get() + 10 * (SHARED is not helper.SHARED)
"""
FILES = {
    "mine": MINE,
    "helper": "W, SHARED = 0, []\ndef get(): return 0",
    "late": "import other\nW = 0\ndef get(): return W + other.V",
    "other": "V = W = 0\ndef get(): return W",
}


@pytest.fixture
def modules(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield {name: import_module(name) for name in FILES}
    for name in FILES:
        del sys.modules[name]


@pytest.mark.parametrize(
    "change",
    [
        "mine.W = 1",
        "mine.TABLE['w'] = 1",
        "mine.Settings.W = 1",
        "mine.default.__defaults__ = (1,)",
        "helper.W = 1; helper.SHARED.append(0)",
        "helper.get = lambda: 1",
        "helper.get = other.get; other.W = 1",
        "late.W = 1",
        "other.V = 1",
    ],
)
def test_a_change_in_a_module_travels_and_changes_the_digest(modules, tmp_path, change):
    before = pack_live(modules["mine"].total, tmp_path)
    exec(change, dict(modules))
    after = pack_live(modules["mine"].total, tmp_path)
    assert before.digest != after.digest
    for packed, expected in (after, 1), (before, 0):
        with unpacked(packed) as (total,):
            assert total() == expected
    assert modules["mine"].total() == 1


def test_the_loaded_code_is_sent_although_its_file_was_edited(modules, tmp_path):
    (tmp_path / "other.py").write_text("W = 5\ndef get(): return W + 1")
    with unpacked(pack_live(modules["other"].get, tmp_path)) as (get,):
        assert get() == 0


def test_a_change_that_cannot_travel_is_refused(modules, tmp_path):
    modules["mine"].GUARDED["w"] = 1
    with pytest.raises(InputError, match="cannot be sent to a worker"):
        pack_live(modules["mine"].total, tmp_path)


def test_an_annotation_that_cannot_be_pickled_is_named(tmp_path):
    script = {"__name__": "__main__"}
    exec("def play(observation: Unknown): return 0", script)
    with pytest.raises(InputError, match=r"cannot be sent to a worker.*'Unknown'"):
        pack_live(script["play"], tmp_path)


def test_a_scripts_own_class_is_left_as_it_is_and_its_imports_are_followed(modules, tmp_path):
    script = {"__name__": "__main__"}
    exec("class Own:\n    def get(self):\n        import late\n        return W + late.W", script)
    for script["W"] in 1, 2:
        modules["late"].W = 10 * script["W"]
        with unpacked(pack_live(script["Own"], tmp_path)) as (own,):
            assert own().get() == script["Own"]().get() == 11 * script["W"]


@pytest.mark.slow
def test_the_same_state_has_the_same_digest_in_every_process(tmp_path):
    (tmp_path / "heavy.py").write_text(
        "import numba, torch\nWEIGHTS, WORDS = torch.ones(3), set()\n"
        "@numba.njit\ndef kernel(): return 1\n"
        "def get(): return kernel() + WEIGHTS.sum() + len(WORDS)"
    )
    script = (
        "import heavy, pathlib; from relenv_agents.sweeps.inputs import pack_live\n"
        "class Own: get = lambda self: heavy.get()\n"
        "heavy.WORDS = set('abcdefgh')\n"
        "for heavy.WEIGHTS[0] in 2, 3: print(pack_live(Own, pathlib.Path.cwd()).digest)"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}
        ).split()
        for seed in "12"
    )
    assert first == second
    assert first[0] != first[1]
