"""The compiler's cache, its effect on other numba code, Ctrl-C, and running without it."""

import inspect
import os
import shutil
import signal
import subprocess
import sys
import weakref
from pathlib import Path
from typing import NamedTuple

import cloudpickle
import numba
import numpy as np
import pytest
from interop import run_python
from numba.core import event

import relenv
from relenv.learners import LEARNERS
from relenv.support.jit import bind, cache, compiled, jit, slot, stack
from relenv.support.rng import make_rng, word

IMPORTS = """
from typing import NamedTuple
import numpy as np
from relenv.support.jit import compiled, jit
"""
# Prints what it computed, and whether that took any compiling.
REPORT = """
from numba.core import event
with event.install_recorder("numba:compile") as compiles:
    print({})
print("compiled" if compiles.buffer else "loaded")
"""
WORD = "from relenv.support.rng import make_rng, word" + REPORT.format("word(make_rng(0))")

GUESS = """
@compiled
class Guess(NamedTuple):
    seen: np.ndarray

    def predict(self):
        return {}
"""


@jit
def ask(state):
    return state.predict()


@jit
def ask_slot(states):
    return slot(states, 0).predict()


class Holder(NamedTuple):
    state: tuple


@jit
def ask_held(holder):
    return holder.state.predict()


def run(folder, *args, **environment):
    """The words that a new interpreter prints. It keeps its kernels in the folder."""
    own = {"NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    return run_python(folder, *args, **own | environment).split()


def kernels(folder):
    return sorted(folder.rglob("*.kernel"))


@pytest.fixture
def cell():
    """Runs source as a notebook does: in one namespace, with no file behind it."""
    namespace = {"__name__": "__main__"}

    def run_cell(source):
        exec(IMPORTS + source, namespace)
        return namespace

    return run_cell


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """Keeps the kernels that this process compiles in a new folder."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    numba.config.reload_config()
    yield tmp_path
    monkeypatch.undo()
    numba.config.reload_config()


@pytest.fixture
def package(tmp_path):
    """A copy of relenv with no cache. A new interpreter in `tmp_path` finds it first."""
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(relenv.__file__).parent, tmp_path / "relenv", ignore=ignored)


def adder(amount):
    """A new function each time, so its kernel comes from the disk or from the compiler."""
    return jit(lambda x: x + amount)


def compiles(function, *args):
    """Whether a call has to compile."""
    with event.install_recorder("numba:compile") as recorder:
        function(*args)
    return bool(recorder.buffer)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:1000] + bytes(64) + content[1064:],
    ],
    ids=["empty", "cut off", "overwritten"],
)
def test_a_damaged_file_is_compiled_again_and_repaired(own_cache, damage):
    assert compiles(adder(1), 0)
    (file,) = kernels(own_cache)
    file.write_bytes(damage(file.read_bytes()))
    assert compiles(adder(1), 0)
    repaired = adder(1)
    assert not compiles(repaired, 0)
    assert repaired(2) == 3


def test_a_file_under_another_kernels_name_is_not_run(own_cache):
    adder(1)(0), adder(2)(0)
    shutil.copy(*kernels(own_cache))
    assert (adder(1)(0), adder(2)(0)) == (1, 2)


def test_a_file_that_cannot_be_replaced_is_not_fatal(own_cache):
    adder(1)(0)
    (file,) = kernels(own_cache)
    file.unlink()
    file.mkdir()
    assert adder(1)(2) == 3


@pytest.mark.slow
def test_a_full_disk_is_not_fatal(tmp_path):
    pytest.importorskip("resource")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    assert run(tmp_path, "-c", limit + WORD) == [str(word(make_rng(0))), "compiled"]
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.slow
def test_kernels_run_where_no_cache_folder_is_writable(package, tmp_path):
    # Permissions do not stop root, but nobody can make a folder where a file stands.
    blocker = package / "support" / "__pycache__"
    blocker.touch()
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocker / "folder"))
    script = "from relenv.support import rng; print(rng.__file__)\n"
    script += "print(rng.word(rng.make_rng(0)))"
    module, drawn = run_python(tmp_path, "-c", script, **folders).splitlines()
    assert Path(module).samefile(package / "support/rng.py")
    assert int(drawn) == word(make_rng(0))
    assert not kernels(tmp_path)


def test_a_kernel_with_a_constant_slice_is_stored(own_cache):
    assert jit(lambda values: len(values[1:]))(np.zeros(3)) == 2
    assert len(kernels(own_cache)) == 1


@pytest.mark.slow
def test_a_second_process_loads_all_the_kernels_of_a_game_a_search_and_a_policy(tmp_path):
    calls = """(
        gymnasium.make("relenv/Reveal-v0").reset(),
        relenv_agents.attack(n=9, m=7, noise=3, iterations=2000, workers=1),
        relenv_agents.evaluate("pretrained", episodes=1),
    )"""
    script = "import gymnasium, relenv, relenv_agents" + REPORT.format(calls)
    assert [run(tmp_path, "-c", script)[-1] for _ in range(2)] == ["compiled", "loaded"]


def test_the_least_recently_used_files_make_room(own_cache, monkeypatch):
    adder(1)(0), adder(2)(0)
    for file in kernels(own_cache):
        os.utime(file, (0, 0))
    monkeypatch.setattr(cache, "MAX_FOLDER_BYTES", 2.5 * file.stat().st_size)
    adder(1)(0), adder(3)(0)
    assert len(kernels(own_cache)) == 2
    assert [compiles(adder(amount), 0) for amount in (1, 3, 2)] == [False, False, True]


@pytest.mark.slow
def test_processes_that_compile_at_once_keep_their_signatures_apart(tmp_path):
    (tmp_path / "double.py").write_text(IMPORTS + "@jit\ndef double(x): return 2 * x")
    script = "from double import double\n"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", f"{script}double({x})"], cwd=tmp_path, env=environment
        )
        for x in (1, 1.5, 1.5)
    ]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert len(kernels(tmp_path)) == 2
    report = REPORT.format("double(2), double(0.25)")
    assert run(tmp_path, "-c", script + report) == ["4", "0.5", "loaded"]


@pytest.mark.slow
def test_checked_bounds_get_their_own_files(tmp_path):
    found = [run(tmp_path, "-c", WORD, NUMBA_BOUNDSCHECK=checked)[1] for checked in "010"]
    assert found == ["compiled", "compiled", "loaded"]


@pytest.mark.slow
def test_a_cached_kernel_notices_an_edit_to_one_that_it_calls(package, tmp_path):
    kernel = "from .support.jit import jit\n{}\n@jit\ndef {}(x): return {}\n"
    (package / "outer.py").write_text(
        kernel.format("from .inner import inner", "outer", "inner(x)")
    )
    for answer in "1", "22":
        (package / "inner.py").write_text(kernel.format("", "inner", answer))
        script = "from relenv.outer import outer; print(outer(0))"
        assert run(tmp_path, "-c", script) == [answer]
        assert kernels(tmp_path / "cache")


@pytest.mark.slow
@pytest.mark.parametrize("start", [["mine.py"], ["-c", "import mine"]], ids=["script", "module"])
def test_an_edited_learner_replays_as_edited(tmp_path, start):
    learner = """
import relenv
from relenv.learners.cons_majority import ConsMajority

@compiled
class Constant(NamedTuple):
    seen: np.ndarray
    def reset(self): pass
    def predict(self, board, i, j): return {}
    def update(self, board, i, j, bit, mistake): pass

class Mine(ConsMajority):
    def state(self, n, m): return Constant(np.zeros(1))
"""
    report = REPORT.format("relenv.replay([[1, 1]], [(0, 0), (0, 1)], Mine()).mistakes")
    for guess, expected in (0, "2 compiled"), (1, "0 compiled"), (0, "2 loaded"):
        (tmp_path / "mine.py").write_text(IMPORTS + learner.format(guess) + report)
        assert run(tmp_path, *start) == expected.split()


@pytest.mark.parametrize(
    ("use", "helper"),
    [
        ("helpers.VALUE", "VALUE = {}"),
        ("helpers.TABLE[0]", "TABLE = np.array([{}])"),
        ("helpers.value(0)", "@jit\ndef value(x): return {}"),
        ("helpers.value(0)", "VALUE = {}\n@jit\ndef value(x): return VALUE"),
        ("helpers.value(0)", "import numba\n@numba.njit\ndef value(x): return {}"),
        (
            "helpers.value(0)",
            "from numba.extending import overload\ndef value(x): pass\n"
            "overload(value)(lambda x: lambda x: {})",
        ),
    ],
    ids=["constant", "array", "jit", "jit's constant", "njit", "overload"],
)
def test_an_edit_to_a_second_module_is_noticed(own_cache, cell, use, helper):
    for value in 1, 2:
        helpers = cell("")["helpers"] = type(sys)("helpers")
        exec(IMPORTS + helper.format(value), vars(helpers))
        assert ask(cell(GUESS.format(use))["Guess"](np.zeros(1))) == value


def test_a_helper_redefined_in_another_cell_is_noticed(own_cache, cell):
    state = cell(GUESS.format("value(0)"))["Guess"](np.zeros(1))
    for value in 1, 2, 1:
        cell(f"@jit\ndef value(x): return {value}")
        assert ask(state) == value


def test_classes_of_one_name_each_run_their_own_methods(own_cache, cell):
    states = [cell(GUESS.format(value))["Guess"](np.zeros(1)) for value in (1, 2, 1)]
    for state, value in 2 * list(zip(states, (1, 2, 1), strict=True)):
        assert ask(state) == bind(ask, state)(state) == value
        assert ask_held(Holder(state)) == ask_slot(stack(state, 2)) == value


def test_subclasses_of_one_name_each_run_their_own_methods(own_cache, cell):
    cell(GUESS.format(0))
    for value in 1, 2:
        child = cell(f"class Child(Guess):\n    def predict(self): return {value}")["Child"]
        assert ask_held(Holder(child(np.zeros(1)))) == value


@pytest.mark.slow
def test_kernels_cached_by_different_processes_keep_their_own_code(tmp_path):
    # The routine is too large for LLVM to inline, so each kernel holds a symbol for it.
    script = """
import math, sys
from relenv.support.jit import jit, routine

def make(value):
    @routine
    def large(x):
        return value + int({})
    return jit(lambda x: large(x) + large(-x))
""".format(" + ".join(f"math.sin({step} * x)" for step in range(40)))
    report = REPORT.format("*(make(int(value))(0) for value in sys.argv[1:])")
    (tmp_path / "main.py").write_text(script + report)
    assert run(tmp_path, "main.py", 1) == ["2", "compiled"]
    assert run(tmp_path, "main.py", 2) == ["4", "compiled"]
    assert run(tmp_path, "main.py", 1, 2) == ["2", "4", "loaded"]


@pytest.mark.slow
def test_a_notebooks_learner_runs_in_a_worker(tmp_path, cell):
    namespace = cell("@jit\ndef value(x): return 7\n" + GUESS.format("value(0)"))
    cell("@jit\ndef ask(state): return state.predict()")
    job = namespace["ask"], namespace["Guess"](np.zeros(1))
    (tmp_path / "job").write_bytes(cloudpickle.dumps(job))
    script = "import pickle; ask, state = pickle.load(open('job', 'rb')); print(ask(state))"
    assert run(tmp_path, "-c", script) == ["7"]


def test_other_numba_code_may_name_fields_like_our_methods():
    class Span(NamedTuple):
        start: int
        link: int
        edge: float
        reset: int

    assert relenv.replay([[0]], [(0, 0)]).mistakes == 1
    total = numba.njit(lambda span: span.start + span.link + span.edge + span.reset)
    assert total(Span(1, 2, 3.5, 4)) == 10.5


def test_a_name_means_what_its_own_class_says(own_cache):
    @compiled
    class Counted(NamedTuple):
        reset: int
        label: str

        def predict(self, times=2):
            return times * self.reset

    assert ask(Counted(3, "three")) == 6


class InterruptInFinaliser(event.Listener):
    """Presses Ctrl-C once, in one of the places where Python drops exceptions."""

    pressed = False

    def on_start(self, details):
        if not self.pressed:
            self.pressed = True
            weakref.finalize(set(), signal.raise_signal, signal.SIGINT)

    def on_end(self, details):
        pass


@pytest.mark.parametrize("stage", ["numba:run_pass", "numba:llvm_lock"])
def test_ctrl_c_stops_compiling_and_leaves_it_usable(own_cache, stage):
    add = adder(1)
    with event.install_listener(stage, InterruptInFinaliser()), pytest.raises(KeyboardInterrupt):
        add(1)
    assert not kernels(own_cache)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert add(1) == 2


@pytest.mark.slow
def test_ctrl_c_is_seen_while_a_cached_kernel_compiles_its_callback(package, tmp_path):
    (package / "calling.py").write_text(
        "from .support.jit import in_python, jit\n"
        "@in_python\ndef triple(x): return 3 * x\n"
        "@jit\ndef call(x): return triple(x)"
    )
    script = f"""
import signal, weakref
from numba.core import event
from relenv.calling import call
{inspect.getsource(InterruptInFinaliser)}
with event.install_listener("numba:run_pass", InterruptInFinaliser()):
    try:
        call(2)
    except KeyboardInterrupt:
        print("stopped")
print(call(2))
"""
    for _ in "compiled", "loaded":
        assert run(tmp_path, "-c", script) == ["stopped", "6"]
        assert kernels(tmp_path / "cache")


GAME = """
import gymnasium, relenv
from relenv_agents import attack
from relenv_agents.search.exact import Exact

def play(**game):
    env = gymnasium.make("relenv/Reveal-v0", n=7, m=5, k=2, **game)
    env.reset(seed=0)
    rewards = [env.step(action)[1] for action in range(35)]
    found = attack(n=4, m=4, k=2, iterations=100, **game)
    proved = attack(n=3, m=2, k=2, adversary=Exact(ceilings=False), **game)
    return str([rewards, found.mistakes, proved.mistakes])
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [{"learner": name} for name in LEARNERS]
    + [{"learner": name, "noise": 1} for name in ("learn-relation", "partition-vote")],
    ids=str,
)
def test_games_without_the_compiler_equal_compiled_ones(tmp_path, cell, game):
    script = f"{GAME}\nprint(play(**{game}))"
    printed = run_python(tmp_path, "-W", "error", "-c", script, NUMBA_DISABLE_JIT="1")
    assert printed.strip() == cell(GAME)["play"](**game)


@pytest.mark.slow
def test_narrow_integers_do_not_overflow_without_the_compiler(tmp_path):
    script = IMPORTS + "print(jit(lambda x: x[0] * x[0] - 20000)(np.array([100], np.int8)))"
    assert run(tmp_path, "-c", script, NUMBA_DISABLE_JIT="1") == ["-10000"]
