"""Training one network on one or more kinds of boards in turn, with checkpoints."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from .adversary import torch_threads
from .boards import Boards
from .evolution import Evolution
from .folder import CHECKPOINT, WEIGHTS
from .network import Network
from .ppo import Ppo
from .recipe import Recipe
from .weights import fill, load_tensors, save_tensors

_CHECKPOINT_SECONDS, _PROGRESS_SECONDS = 5, 0.25


class Stage(NamedTuple):
    """A part of the budget, between two shares of it, with a method for each kind of boards."""

    first: float
    last: float
    methods: list[Evolution | Ppo]


class Trainer:
    """`steps`, `seconds` and `curve` count all of a run, across resumptions."""

    def __init__(
        self, folder: Path, network: Network, mix: Sequence[Boards], recipe: Recipe
    ) -> None:
        self.folder, self.network, self.mix, self.recipe = folder, network, mix, recipe
        self.optimizer = torch.optim.Adam(network.parameters(), eps=1e-5, foreach=True)
        self.steps, self.seconds, self.rounds = 0, 0.0, 0
        self.clock = recipe.budget.clock()
        self.curve: list[tuple[Any, ...]] = []  # whoever watches the run adds to it

    def restore(self) -> None:
        path = self.folder / CHECKPOINT
        tensors, notes = load_tensors(path)
        state = self.optimizer.state_dict()
        for key in [key for key in tensors if key.startswith("adam.")]:
            _, index, name = key.split(".")
            state["state"].setdefault(int(index), {})[name] = tensors.pop(key)
        fill(self.network, tensors, path)
        self.optimizer.load_state_dict(state)
        self.steps, self.seconds, self.rounds = notes["steps"], notes["seconds"], notes["rounds"]
        self.curve = [tuple(point) for point in notes["curve"]]

    def save(self) -> None:
        weights = self.network.state_dict()
        moments = {
            f"adam.{index}.{name}": tensor
            for index, state in self.optimizer.state_dict()["state"].items()
            for name, tensor in state.items()
        }
        notes = {key: getattr(self, key) for key in ("steps", "seconds", "rounds", "curve")}
        save_tensors(self.folder / CHECKPOINT, weights | moments, **notes)
        save_tensors(self.folder / WEIGHTS, weights, steps=self.steps)

    def run(self, watch: Callable[[Self], None], progress: Callable[[Self], None]) -> None:
        """Train until the budget is spent. What was learned is saved, however this ends.

        `watch` is called before each round of learning, and `progress` a few times a second.
        """
        try:
            writer = SummaryWriter(str(self.folder / "tensorboard"))
            with writer, torch_threads(self.recipe.threads):
                self._alternate(writer, watch, progress)
        finally:
            self.save()

    def _stages(self) -> list[Stage]:
        recipe, share = self.recipe, self.recipe.evolution
        evolving, ppo = Stage(0, share, []), Stage(share, 1, [])
        # A resumed run must not see its first boards again.
        seeds = np.random.SeedSequence([recipe.seed, self.rounds]).generate_state(len(self.mix))
        for boards, seed in zip(self.mix, seeds.tolist(), strict=True):
            if share > 0:
                evolving.methods.append(Evolution(self.network, boards, recipe, seed))
            if share < 1:
                ppo.methods.append(Ppo(self.network, boards, recipe, seed, self.optimizer))
        return [evolving, ppo]

    def _alternate(self, writer: Any, watch: Callable[[Self], None], progress: Any) -> None:
        self.clock = clock = self.recipe.budget.clock()
        clock.began, clock.used = clock.began - self.seconds, self.steps
        saved = shown = self.seconds
        stages = self._stages()  # on the clock, since large batches take seconds to allocate

        def in_time() -> bool:
            nonlocal shown
            self.seconds = clock.elapsed()
            if self.seconds > shown + _PROGRESS_SECONDS:
                shown = self.seconds
                progress(self)
            return clock.within()

        watch(self)
        for first, last, methods in stages:
            while in_time() and methods and clock.within(last):
                index = self.rounds % len(methods)
                left = (last - clock.share_used()) / (last - first)
                steps, log = methods[index].learn(max(left, 0), in_time)
                self.rounds, self.steps = self.rounds + 1, self.steps + steps
                clock.used = self.steps
                for name, value in log.items():
                    writer.add_scalar(f"{name}/{self.mix[index]}", value, self.steps)
                watch(self)
                progress(self)
                if self.seconds > saved + _CHECKPOINT_SECONDS:
                    saved = self.seconds
                    self.save()
