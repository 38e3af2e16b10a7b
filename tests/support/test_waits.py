"""The clock that leaves compiling out, the notice of a wait, and the stages of a long game."""

import gc
import math
import time

import pytest

from relenv.support.jit import cache, jit, waits, working_time
from relenv.support.stages import stages


def test_the_working_time_stands_still_in_nested_waits_and_then_goes_on():
    with waits.waiting():
        began = working_time()
        with waits.waiting():
            time.sleep(0.01)
        assert working_time() == began and not gc.isenabled()
    assert working_time() > began and gc.isenabled()


def test_a_wait_that_fails_restarts_the_clock():
    with pytest.raises(KeyError), waits.waiting():
        raise KeyError
    began = working_time()
    time.sleep(0.001)
    assert working_time() > began and gc.isenabled()


@pytest.mark.parametrize(("quiet", "notices"), [(0, [waits.NOTICE]), (math.inf, [])])
def test_a_long_compilation_says_once_what_it_is(monkeypatch, caplog, quiet, notices):
    monkeypatch.setattr(waits, "_QUIET_SECONDS", quiet)
    monkeypatch.setattr(waits, "_last_notice", -math.inf)
    monkeypatch.setattr(cache, "load", lambda path: None)
    assert jit(lambda x: x + 1)(1) == 2
    assert caplog.messages == notices


@pytest.mark.parametrize("trials", [0, 1, 2, 1000])
def test_stages_cover_each_trial_once(trials):
    parts = list(stages(trials, most=64))
    assert [at for part in parts for at in range(trials)[part]] == list(range(trials))
    assert parts[0].start == 0 and max(part.stop - part.start for part in parts) <= 64


def test_stages_end_when_told_to():
    answers = iter([False, True])
    assert len(list(stages(10**9, lambda: next(answers)))) == 2
