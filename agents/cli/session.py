"""A game that a person plays: moves as typed, hints and undo."""

from dataclasses import replace

import numpy as np

from relenv.analysis.witness import Witness
from relenv.games.episode import LiveGame, for_learner
from relenv.games.setting import Setting
from relenv.learners.vote import take_vote
from relenv.relations.relation import MISSING
from relenv.rendering.matrix import SceneMaker
from relenv.rendering.scene import MOST_LINES, Scene
from relenv.support.checks import InputError, check_int, quote

from ..adversaries.baselines import LightestMistake

Move = tuple[int, int, int]  # a row, a column and the bit there


class Session:
    """One board in play. `move`, `hint` and `undo` each answer with text to print."""

    def __init__(self, setting: Setting) -> None:
        if max(setting.n, setting.m) > MOST_LINES:
            raise InputError(
                f"{setting.n}x{setting.m} is too large to show whole; "
                f"play on at most {MOST_LINES} rows and columns"
            )
        self.setting, self.ceiling = setting, setting.bounds().upper
        self.move_form = "ROW COLUMN BIT" if setting.adaptive else "ROW COLUMN"
        self._greedy = LightestMistake.allocate(setting)  # it follows the game, for the hints
        self._game = LiveGame.allocate(setting, for_learner(self._greedy, setting.learner))
        self._game.play([], restart=True)
        self._scenes, self._episode = SceneMaker(lambda _: self._game), self._game.episode

    @property
    def over(self) -> bool:
        return not self._episode.left[0]

    def witness(self) -> Witness:
        return replace(Witness.of_game(self._game), notes={"adversary": "a person"})

    def scene(self, hinting: bool) -> Scene:
        offers = np.argwhere(np.isfinite(self._greedy.weight.T)).tolist() if hinting else ()
        return replace(self._scenes.scene(), hints={(i, j) for i, j in offers})

    def move(self, words: list[str]) -> str:
        i, j, bit = self._read(words)
        vote = take_vote(self.setting.learner, self._game.learner, self._episode.shown, i, j)
        self._game.play([self._episode.game.encode(i, j, bit)])
        verdict = "a mistake!" if self._episode.reward[0] else "right."
        guess = self._episode.prediction[0]
        return f"{vote}\nRow {i}, column {j} is {bit}. The learner said {guess}: {verdict}"

    def hint(self) -> str:
        weights = self._greedy.weight.T
        if np.isinf(weights).all():
            return "The learner would guess every entry right for now. Show one to mislead it."
        i, j = divmod(int(weights.argmin()), self.setting.m)
        typed = f"{i} {j} {self._greedy.surprise(i, j)}" if self.setting.adaptive else f"{i} {j}"
        return f"! marks where the learner would err. The least weight votes at: {typed}"

    def undo(self) -> str:
        if not len(self._game.actions):
            return "There is no move to take back."
        self._game.play(self._game.actions[:-1], restart=True)
        return "Took back the last move."

    def _read(self, words: list[str]) -> Move:
        """A legal move, from the words typed."""
        numbers = [int(word) for word in words if word.isdecimal() and len(word) < 10]
        if not len(numbers) == len(words) == len(self.move_form.split()):
            raise InputError(f"{quote(' '.join(words))} is no move; type {self.move_form}")
        setting, game = self.setting, self._episode.game
        i = check_int("the row", numbers[0], 0, setting.n - 1)
        j = check_int("the column", numbers[1], 0, setting.m - 1)
        bit = check_int("the bit", numbers[2], 0, 1) if setting.adaptive else int(game.matrix[i, j])
        if self._episode.shown.sign[i, j] or bit == MISSING:
            state = "missing" if bit == MISSING else "already shown"
            raise InputError(f"row {i}, column {j} is {state}; choose a hidden entry")
        if not game.allows(i, j, bit):
            raise InputError(
                f"a {bit} at row {i}, column {j} contradicts its type, and no noise is left; "
                f"play {1 - bit}"
            )
        return i, j, bit
