"""Where a search starts: greedy's game, or a construction that beats it."""

from __future__ import annotations

from relenv.envs.episode import witness_of
from relenv.rng import make_rng
from relenv.setting import Setting

from ..adversaries.baselines import Greedy, _play
from .constructions import Contradict, Geometric
from .costs import has_edges
from .effort import Clock
from .line import Line, count_mistakes, line_of

_QUIET_TRIALS = 4096
_STRAY_MISTAKES = 4  # no more than this in so many trials, and greedy is playing at random


def first_line(setting: Setting, seed: int, clock: Clock) -> tuple[Line, bool]:
    """The best of them, and whether Ctrl-C cut greedy's game short.

    On a large board most of that game comes after its mistakes, and takes seconds. That end alone
    is left out, and only once half the time has gone.
    """
    learner, episode = Greedy()._allocate(setting)
    episode.replace_rng[:] = make_rng(seed, stream=1)
    trials, made, interrupted = _QUIET_TRIALS if has_edges(setting) else 1, 0, False
    try:
        while _play(learner, episode, trials):
            quiet = trials > 1 and episode.mistakes[0] - made <= _STRAY_MISTAKES
            if quiet and clock.elapsed() > clock.seconds / 2:
                break
            made = episode.mistakes[0]
    except KeyboardInterrupt:
        interrupted = True
    lines = [line_of(setting, witness_of(setting, episode))]
    if setting.adaptive and not interrupted:
        lines += [Geometric().line(setting), Contradict().line(setting)]
    return max(lines, key=lambda line: count_mistakes(setting, line)), interrupted
