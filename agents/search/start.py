"""Where a search starts: greedy's game, or a construction that beats it."""

from relenv.analysis.witness import Witness
from relenv.games.setting import Setting

from ..adversaries.baselines import Greedy
from ..adversaries.budget import Clock
from .constructions import Contradict, Geometric
from .plan import Plan, count_mistakes, plan_of

_QUIET = 1000  # with fewer mistakes than one in so many trials, greedy is playing at random
_STRETCH = 4096  # the trials over which that is judged


def greedy_opening(setting: Setting, seed: int, clock: Clock) -> tuple[Witness, bool]:
    """Greedy's game, and whether Ctrl-C cut it short.

    On a large board most of that game comes after its mistakes, and takes seconds. That end alone
    is left out, once half the time has gone; where constructions can take over, so is all the rest.
    Any game stops when all of the time has gone.
    """
    stages, interrupted = Greedy().stages(setting, seed), False
    game, trials, made = next(stages), 0, 0
    try:
        for _ in stages:
            is_late = setting.learner.edges and clock.elapsed() > clock.seconds / 2
            if clock.budget.is_overdue(game.mistakes) or (is_late and setting.adaptive):
                break
            if len(game.actions) - trials >= _STRETCH:
                if is_late and (game.mistakes - made) * _QUIET < len(game.actions) - trials:
                    break
                trials, made = len(game.actions), game.mistakes
    except KeyboardInterrupt:
        interrupted = True
    return Witness.of_game(game), interrupted


def first_plan(setting: Setting, witness: Witness) -> Plan:
    """The plan of a game, or of a construction that forces more."""
    if not setting.adaptive:
        return plan_of(witness)
    plans = plan_of(witness), Geometric().plan(setting), Contradict().plan(setting)
    return max(plans, key=lambda plan: count_mistakes(setting, plan))
