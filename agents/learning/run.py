"""Starting a training run: its settings, the network that it starts from, and its folder."""

from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from relenv.games.setting import Setting
from relenv.support.checks import InputError
from relenv.support.storage import PathLike

from .adversary import check_footprint
from .boards import Boards
from .folder import CHECKPOINT, holding, new_run, pretrained_folder
from .priors import prior_for
from .recipe import OF_PPO, merge_settings, split_settings
from .trainer import Trainer
from .weights import load_network, load_relation, load_settings, make_network, save_manifest

_SHAPE = "observation", "width", "depth", "candidates", "prior"  # what resuming cannot change


class Run:
    """Checks all that `train` was given, and writes nothing until it is asked for its folder."""

    def __init__(
        self, given: dict[str, Any], resume: PathLike | None, out: PathLike | None
    ) -> None:
        self.given, self.resume, self.out = given, resume, out
        source = None if resume is None or resume == "pretrained" else Path(resume)
        stored = {} if source is None else load_settings(source)
        if source is not None and stored.get("matrix") is not None:
            stored["matrix"] = load_relation(source, stored["matrix"])
        if stored.get("evolution") == 1 and given.keys() & set(OF_PPO):
            del stored["evolution"]
        self.game, self.recipe = split_settings(merge_settings(stored, given))
        self.setting = setting = Setting.of(**self.game)
        is_elsewhere = source is None or Path(out or source).resolve() != source.resolve()
        self.continues = None if is_elsewhere else source
        if self.continues and not _same_game(setting, stored):
            raise InputError(
                f"{source} was trained on another game; add --out to start a new run from it"
            )
        shared = {key: self.game.get(key) for key in ("learner", "beta", "adaptive")}
        mix = (Boards.parse(name, **merge_settings(shared)) for name in self.recipe.mix)
        self.mix = [Boards(setting), *mix]
        for each in (boards.setting for boards in self.mix):
            check_footprint(each)
            each.learner.state(each.n, each.m)  # refuses a learner that does not fit
        self._load_network(pretrained_folder(setting) if resume == "pretrained" else source)

    def folder(self, overwrite: bool) -> AbstractContextManager[Path]:
        """The run's folder, held against other trainings."""
        if self.continues:
            return holding(self.continues)
        return new_run(self.out, self.setting, overwrite)

    def trainer(self, folder: Path) -> Trainer:
        """A trainer that is ready to run, with its manifest and first checkpoint written."""
        trainer, recipe = Trainer(folder, self.network, self.mix, self.recipe), self.recipe
        if self.continues and (folder / CHECKPOINT).exists():
            trainer.restore()
            # A budget given on resuming comes on top of what was spent.
            for key in "steps", "seconds":
                if self.given.keys() & {"steps", "seconds"} and getattr(recipe, key) is not None:
                    total = getattr(recipe, key) + getattr(trainer, key)
                    trainer.recipe = replace(trainer.recipe, **{key: total})
        trainer.save()
        settings = _recorded(self.game, self.setting) | asdict(trainer.recipe)
        started_from = None if self.resume is None else str(self.resume)
        save_manifest(folder, settings, self.setting.relation, started_from)
        return trainer

    def _load_network(self, source: Path | None) -> None:
        if source is None:
            if isinstance(self.recipe.prior, bool):
                suited = prior_for(self.setting.learner, self.recipe.candidates)
                self.recipe = replace(self.recipe, prior=suited if self.recipe.prior else "none")
            network = make_network(self.recipe)
        else:
            network, theirs = load_network(source)
            shape = {key: getattr(theirs, key) for key in _SHAPE}
            for key, value in shape.items():
                same = (value, value != "none") if key == "prior" else (value,)
                if self.given.get(key, value) not in same:
                    raise InputError(f"the policy to resume has {key} {value}; leave {key} out")
            self.recipe = replace(self.recipe, **shape)
        device = self.recipe.device.replace("auto", "cpu")  # no GPU has been measured to be faster
        try:
            self.network = network.to(device)
        except AssertionError, RuntimeError:  # torch raises either, by build
            raise InputError(f"the device {device} is not available; use cpu") from None


def _same_game(setting: Setting, stored: dict[str, Any]) -> bool:
    def identity(each: Setting) -> tuple[Any, ...]:
        lines = each.relation and each.relation.lines()
        return str(each), each.learner.parameters(), each.type_sizes, lines

    return identity(setting) == identity(Setting.of(**split_settings(merge_settings(stored))[0]))


def _recorded(game: dict[str, Any], setting: Setting) -> dict[str, Any]:
    """The game's keywords as JSON. A user's own learner is recorded by name, never imported."""
    recorded = {"n": setting.n, "m": setting.m, "adaptive": setting.adaptive}
    recorded |= {key: int(game[key]) for key in ("k", "noise") if key in game}
    learner = game.get("learner", setting.learner.name)
    return recorded | {
        "learner": learner if isinstance(learner, str) else setting.learner.parameters(),
        "beta": None if game.get("beta") is None else str(game["beta"]),
        "matrix": None if setting.relation is None else setting.relation.lines(),
        "type_sizes": setting.type_sizes if "type_sizes" in game else None,
    }
