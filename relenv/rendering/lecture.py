"""The scenes of the two lecture games."""

import numpy as np

from ..games.expert_advice import ExpertAdvice
from ..games.predictive_sorting import PredictiveSorting
from .scene import MOST_LINES, Look, Scene, Weights


def expert_advice_scene(game: ExpertAdvice) -> Scene:
    """A column for each round: the advice, the prediction and the outcome. Long games scroll."""
    played, width = len(game.history), min(game.rounds, MOST_LINES)
    first, outcome = max(0, played - width), game.experts + 1
    looks = np.full((outcome + 1, width), Look.UNDECIDED)
    for place, turn in enumerate(game.history[first:]):
        looks[:, place] = np.add([*turn.advice, turn.prediction, turn.outcome], Look.SHOWN_0)
        if turn.mistake:
            looks[outcome, place] = Look.MISTAKE_0 + turn.outcome
    shares = np.array(game.shares())[:, None]
    return Scene(
        title=f"{game.experts} experts, the best with at most {game.best_mistakes} wrong",
        subtitle=f"Weighted Majority, epsilon {game.epsilon}",
        looks=looks,
        rows=range(outcome + 1),
        columns=range(first, first + width),
        groups=np.repeat([0, 1, 2], [game.experts, 1, 1]),
        legend={Look.UNDECIDED: "to come", Look.SHOWN_1: "played", Look.MISTAKE_1: "mistake"},
        weights=Weights("weight", shares, shares),
        mistakes=game.mistakes,
        ceiling=game.bounds().upper,
        status=f"round {played} of {game.rounds}",
        last=(outcome, played - 1) if played else None,
        row_names=[f"expert {x}" for x in range(game.experts)] + ["prediction", "outcome"],
    )


def predictive_sorting_scene(game: PredictiveSorting) -> Scene:
    """An entry is 1 where the row's team beats the column's."""
    shares = game.ahead / game.rankings
    settled = game.ahead * (game.ahead.T == 0) > 0
    looks = np.select([settled, settled.T], [Look.HIDDEN_1, Look.HIDDEN_0], Look.UNDECIDED)
    for match in game.history:
        looks[match.loser, match.winner] = Look.SHOWN_0
        looks[match.winner, match.loser] = Look.MISTAKE_1 if match.mistake else Look.SHOWN_1
    np.fill_diagonal(looks, Look.MISSING)
    np.fill_diagonal(shares, np.nan)
    teams = range(game.teams)
    return Scene(
        title=f"{game.teams} teams, 1 where the row wins",
        subtitle="halving over rankings",
        looks=looks,
        rows=teams,
        columns=teams,
        groups=np.zeros(game.teams, int),
        legend={Look.HIDDEN_1: "implied", Look.SHOWN_1: "played", Look.MISTAKE_1: "mistake"},
        weights=Weights("share of rankings", shares, shares, teams),
        mistakes=game.mistakes,
        ceiling=game.bounds().upper,
        status=f"rankings that fit: {game.rankings:,}",
        last=game.history[-1][:2] if game.history else None,
    )
