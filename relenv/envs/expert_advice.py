"""`relenv/ExpertAdvice-v0`."""

from typing import Any

import numpy as np

from ..games.expert_advice import ExpertAdvice
from ..rendering.lecture import expert_advice_scene
from ..rendering.scene import Scene
from .lecture import LectureEnv, Observation


class ExpertAdviceEnv(LectureEnv[ExpertAdvice]):
    """Choose the experts' advice and the outcome so that Weighted Majority errs.

    The observation holds, in order: each expert's share of the weight; each expert's share left of
    the `best_mistakes + 1` mistakes that would rule it out as the best; the share of rounds left;
    and the next prediction for each of the 2^experts ways to advise.

    Args:
        experts: The number of experts.
        rounds: The length of an episode.
        best_mistakes: The most mistakes that the best expert may make.
        epsilon: A wrong expert's weight is multiplied by `1 - epsilon`.
        on_illegal: What a masked action leads to: "replace", "raise" or "terminate".
        render_mode: How `render` draws the game; docs/rendering.md lists the modes.

    Examples:
        >>> import gymnasium, relenv
        >>> env = gymnasium.make("relenv/ExpertAdvice-v0", experts=2)
        >>> observation, info = env.reset(seed=0)
        >>> env.step(env.unwrapped.game.action([1, 0], outcome=0))[1]
        1.0
    """

    def __init__(
        self,
        experts: int = 4,
        rounds: int = 16,
        best_mistakes: int = 2,
        epsilon: Any = "1/4",
        on_illegal: str = "replace",
        render_mode: str | None = None,
    ) -> None:
        game = ExpertAdvice(experts, rounds, best_mistakes, epsilon)
        super().__init__(game, on_illegal, render_mode)

    def _scene(self) -> Scene:
        return expert_advice_scene(self.game)

    def _observe(self) -> Observation:
        game = self.game
        allowed = game.best_mistakes + 1
        spare = [1 - e / allowed if e < allowed else 0 for e in game.expert_mistakes.tolist()]
        head = [*game.shares(), *spare, 1 - len(game.history) / game.rounds]
        observation = np.empty(len(head) + (1 << game.experts), np.float32)
        observation[: len(head)], observation[len(head) :] = head, game.predictions()
        return observation
