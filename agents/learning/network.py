"""A network that scores entries with shared weights, so that it plays any size."""

import copy
from collections.abc import Callable
from functools import cache, partial
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from relenv.support.checks import check_choice

from .inputs import BY_TYPES, INPUTS
from .priors import PRIORS
from .shortlist import Screen

_GAIN = 10  # lets Adam's small steps reach useful scores within seconds


class Network(nn.Module):
    """The torch network of `train`. Its weights do not depend on the size of the board.

    A linear rule scores the entries, and the layers add to the scores of the best of them.

    Args:
        width: The number of channels in a layer.
        depth: The number of pooling layers.
        generator: The source of the first weights. The default is torch's global generator.
        candidates: How many of the rule's best entries the layers see. With 0 they see every entry,
            by only the inputs that go by row types.
        prior: The name of the hand-set scores that the learned ones are added to.

    Examples:
        >>> import gymnasium, relenv_agents, torch
        >>> observations, infos = gymnasium.make_vec("relenv:relenv/Reveal-v0", 2, n=3, m=4).reset()
        >>> logits, values = relenv_agents.Network()(torch.as_tensor(observations), n=3, m=4)
        >>> logits.shape, values.shape
        (torch.Size([2, 12]), torch.Size([2, 1]))
    """

    candidates, prior = 0, "cost"  # for one that SB3 pickled without them

    def __init__(
        self,
        width: int = 24,
        depth: int = 1,
        generator: torch.Generator | None = None,
        *,
        candidates: int = 0,
        prior: str = "cost",
    ) -> None:
        super().__init__()
        self.candidates, self.prior = candidates, check_choice("prior", prior, PRIORS)
        linear, inputs = partial(_Linear, generator), len(INPUTS) if candidates else BY_TYPES
        self.embed = linear(inputs, width)
        self.blocks = nn.ModuleList(_Block(width, linear) for _ in range(depth))
        self.score = nn.Parameter(torch.zeros(width, 2))
        self.direct = nn.Parameter(torch.zeros(inputs, 2))
        self.value = nn.Sequential(
            linear(width + (inputs if candidates else 2), 64), nn.ReLU(), linear(64, 1)
        )

    def forward(
        self, values: Tensor, n: int, m: int, observation: str = "features", adaptive: bool = False
    ) -> tuple[Tensor, Tensor]:
        """Score the actions and the positions of a batch of games.

        Args:
            values: The observations, with a line for each game.
            n: The number of rows.
            m: The number of columns.
            observation: The name of the observation.
            adaptive: Whether the actions are those of `AdaptiveReveal`.

        Returns:
            Each action's logit, not yet masked, and each position's value, as (batch, 1).
        """
        screen = Screen(len(values), n, m, observation, adaptive, self.candidates)
        found = screen(values.cpu().numpy(), self.screening_rule())
        inputs, actions = (torch.from_numpy(part).to(values.device) for part in found[:2])
        scores, value = self.judge(inputs, n, m)
        # A place before the first action takes the scores that belong to none.
        logits = scores.new_full((len(values), 1 + n * m * (1 + adaptive)), -1e4)
        return logits.scatter(1, actions + 1, scores)[:, 1:], value

    def judge(self, inputs: Tensor, n: int, m: int) -> tuple[Tensor, Tensor]:
        """From a `Shortlist`'s inputs: the scores of its actions, and the values."""
        added, state = self.refine(inputs, n, m)
        mean = state.view(len(inputs), -1, state.shape[1]).mean(1)
        if self.candidates:  # fitting the values would disturb the layers that make the scores
            summary = [mean.detach(), inputs[:, -1]]
        else:
            summary = [mean, mean.new_tensor([n / 16, m / 16]).log().expand(len(mean), 2)]
        scores = (inputs @ self.rule())[:, :-1].flatten(1) + added
        return scores, self.value(torch.cat(summary, dim=1))

    def refine(self, inputs: Tensor, n: int, m: int) -> tuple[Tensor, Tensor]:
        """What the layers add to the rule's scores, and their last state of each candidate."""
        grid = (self.candidates, 1) if self.candidates else (n, m)
        # Entries stay one flat axis: autograd copies whatever is changed in place through a view.
        state = self.embed(inputs[:, :-1, : len(self.direct)].flatten(0, 1)).relu_()
        for block in self.blocks:
            state = block(state, *grid)
        return (state @ (2 * self.score)).view(len(inputs), -1), state

    def rule(self) -> Tensor:
        """The linear part of the scores, as (inputs, 2): the prior, and what was learned."""
        learned = nn.functional.pad(self.direct, (0, 0, 0, len(INPUTS) - len(self.direct)))
        return _prior(self.prior).to(learned.device).add(learned, alpha=_GAIN)

    def screening_rule(self) -> np.ndarray:
        return self.rule().detach().cpu().numpy()

    def shift_rule(self, change: np.ndarray) -> None:
        """Add to the linear rule, as far as this network has its inputs."""
        with torch.no_grad():
            self.direct.add_(self.direct.new_tensor(change[: len(self.direct)] / _GAIN))

    def untrained(self) -> Self:
        """A copy that plays by the prior alone."""
        network = copy.deepcopy(self)
        for weights in network.score, network.direct:
            nn.init.zeros_(weights)
        return network


@cache
def _prior(name: str) -> Tensor:
    with torch.inference_mode(False):
        return torch.tensor([PRIORS[name].get(each, (0, 0)) for each in INPUTS], dtype=torch.float)


class _Linear(nn.Linear):
    """torch's layer, with its first weights drawn from a given generator."""

    def __init__(
        self, generator: torch.Generator | None, inputs: int, outputs: int, bias: bool = True
    ) -> None:
        super().__init__(inputs, outputs, bias)
        for weights in self.parameters():
            nn.init.uniform_(weights, -(inputs**-0.5), inputs**-0.5, generator)

    def reset_parameters(self) -> None:
        """torch would draw from the global generator here."""


class _Block(nn.Module):
    """Mixes each entry with the means of its row, its column and the board.

    Candidates stand in one column, so each is its own row.
    """

    def __init__(self, width: int, linear: Callable[..., nn.Linear]) -> None:
        super().__init__()
        self.entry = nn.Parameter(torch.eye(width))
        self.row = linear(width, width, bias=False)
        self.column = nn.Sequential(
            linear(2 * width, 2 * width), nn.ReLU(), linear(2 * width, width)
        )

    def forward(self, state: Tensor, n: int, m: int) -> Tensor:
        grid = state.view(-1, n, m, state.shape[1])
        columns = grid.sum(1, keepdim=True) / n
        mean = columns.mean(2, keepdim=True).expand_as(columns)
        pooled = self.column(torch.cat([columns, mean], dim=-1))
        if m == 1:  # one product serves for the entry and for its row
            return (grid @ (self.entry + self.row.weight.T) + pooled).view_as(state).relu()
        pooled = pooled + self.row(grid.sum(2, keepdim=True) / m)
        return torch.addmm(pooled.view_as(state), state, self.entry).relu_()
