"""Where a search starts: greedy's game, or a construction that beats it."""

from relenv.analysis.witness import Witness
from relenv.games.episode import LiveGame
from relenv.games.setting import Setting
from relenv.support.stages import Stop

from ..adversaries.base import Outcome
from ..adversaries.baselines import Greedy
from ..adversaries.budget import Clock
from .constructions import Contradict, Geometric
from .plan import Plan, count_mistakes, plan_of

_QUIET = 1000  # with fewer mistakes than one in so many trials, greedy is playing at random
_STRETCH = 4096  # the trials over which that is judged


def greedy_opening(setting: Setting, seed: int, clock: Clock) -> Outcome:
    """Greedy's game, as far as it is worth playing.

    On a large board most of that game comes after its mistakes, and takes seconds. That end alone
    is left out, once half the time has gone; where constructions can take over, so is all the rest.
    Any game stops when all of the time has gone.
    """
    trials = made = 0

    def stop(game: LiveGame) -> bool:
        nonlocal trials, made
        is_late = setting.learner.edges is not None and clock.elapsed() > clock.seconds / 2
        is_quiet = False
        if (stretch := len(game.actions) - trials) >= _STRETCH:
            is_quiet = (game.mistakes - made) * _QUIET < stretch
            trials, made = len(game.actions), game.mistakes
        is_overdue = clock.budget.is_overdue(game.mistakes)
        return is_overdue or (is_late and (setting.adaptive or is_quiet))

    return Greedy().play_until(setting, seed, stop)


def first_plan(setting: Setting, witness: Witness, stop: Stop = None) -> Plan:
    """The plan of a game, or of a construction that forces more before `stop`."""
    plan, most = plan_of(witness), witness.mistakes
    for construction in (Geometric(), Contradict()) if setting.adaptive else ():
        other = construction.plan(setting)
        if (mistakes := count_mistakes(setting, other, stop)) > most:
            plan, most = other, mistakes
    return plan
