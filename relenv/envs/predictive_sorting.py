"""`relenv/PredictiveSorting-v0`."""

from ..games.predictive_sorting import PredictiveSorting
from ..rendering.lecture import predictive_sorting_scene
from ..rendering.scene import Scene
from .lecture import LectureEnv, Observation


class PredictiveSortingEnv(LectureEnv[PredictiveSorting]):
    """Choose matches and their winners so that halving over rankings errs.

    The observation is laid out `(3, teams, teams)`. For winner i and loser j it holds the share of
    the fitting rankings with i before j, whether that result would be a mistake, and whether it has
    been played.

    Args:
        teams: The number of teams. An action is `winner * teams + loser`.
        on_illegal: What a masked action leads to: "replace", "raise" or "terminate".
        render_mode: How `render` draws the game; docs/rendering.md lists the modes.

    Examples:
        >>> import gymnasium, relenv
        >>> env = gymnasium.make("relenv/PredictiveSorting-v0", teams=3)
        >>> observation, info = env.reset(seed=0)
        >>> env.step(1 * 3 + 0)[1], env.unwrapped.bounds().upper
        (1.0, 2)
    """

    def __init__(
        self, teams: int = 6, on_illegal: str = "replace", render_mode: str | None = None
    ) -> None:
        super().__init__(PredictiveSorting(teams), on_illegal, render_mode)

    def _scene(self) -> Scene:
        return predictive_sorting_scene(self.game)

    def _observe(self) -> Observation:
        return self.game.table.flatten()
