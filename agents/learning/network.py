"""A network that scores every entry with shared weights, so that it plays any size.

Its inputs follow the proof of the ceiling: a mistake spends weight between types, on doubling
edges within a type and on the margin by which the learner was wrong.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .position import Position, read_position

INPUTS = (
    "hidden", "bit", "prediction", "mistake", "for", "cross against", "waste", "tight", "inner",
    "force", "extra cost", "started", "reach", "near", "hidden mates", "cut voters", "fresh mates",
    "open rivals", "cross weight", "noisy", "spare noise", "allies", "column cost", "heavy mates",
)  # fmt: skip
_CHANNELS = 8  # of each message between rows
_EDGE_KINDS = 4
import os

_GAIN = float(os.environ.get("GAIN", 2))
_DIRECT = float(os.environ.get("DIRECT", 10))
_P = float(os.environ.get("PRIOR", 7))


@dataclass(frozen=True)
class Shape:
    width: int = 32
    depth: int = 2
    messages: bool = True


class Network(nn.Module):
    """Gives each entry two scores, for showing it as a mistake and for showing it as none."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.half_precision = False  # training may switch it on
        self.embed = nn.Linear(len(INPUTS), width)
        self.blocks = nn.ModuleList(_Block(shape) for _ in range(shape.depth))
        self.score = nn.Linear(width, 2)
        self.value = nn.Sequential(nn.Linear(width + 2, 64), nn.ReLU(), nn.Linear(64, 1))
        self.direct = nn.Parameter(torch.zeros(len(INPUTS), 2))
        nn.init.zeros_(self.score.weight)

    def forward(self, position: Position) -> tuple[Tensor, Tensor]:
        """The scores as (batch, n, m, 2), and each position's value."""
        _, n, m = position.hidden.shape
        inputs, prior, aim = _describe(position)
        kinds = _edge_kinds(position) if self.shape.messages else None
        with torch.autocast(inputs.device.type, torch.bfloat16, enabled=self.half_precision):
            state = self.embed(inputs).relu_()
            for block in self.blocks:
                state = block(state, kinds, aim.to(state.dtype))
            learned = self.score(state)
        scores = _GAIN * learned.float() + inputs @ (_DIRECT * self.direct)
        scores[..., 0] += prior
        size = inputs.new_tensor([math.log(n / 16), math.log(m / 16)]).expand(len(state), 2)
        return scores, self.value(torch.cat([state.sum((1, 2)).float() / (n * m), size], dim=1))


def action_logits(
    network: Network, values: Tensor, observation: str, n: int, m: int, adaptive: bool
) -> tuple[Tensor, Tensor]:
    """The logit of each action, and the value, from a batch of observations."""
    position = read_position(values, observation, n, m)
    scores, value = network(position)
    mistake, no_mistake = scores.unbind(-1)
    if adaptive:
        predicts_one = position.prediction[..., None] > 0
        return torch.where(predicts_one, scores, scores.flip(-1)).flatten(1), value
    return torch.where(position.mistake > 0, mistake, no_mistake).flatten(1), value


class _Block(nn.Module):
    """Mixes each entry with its row, its column, the board, and its column's related rows."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width = shape.width
        self.entry = nn.Linear(width, width, bias=False)
        self.row = nn.Linear(width, width, bias=False)
        self.column = nn.Linear(2 * width, width)
        if shape.messages:
            self.send = nn.Linear(width, _CHANNELS)
            self.receive = nn.Linear(_EDGE_KINDS * _CHANNELS, width, bias=False)

    def forward(self, state: Tensor, kinds: Tensor | None, aim: Tensor) -> Tensor:
        batch, n, m, _ = state.shape
        rows, columns = state.sum(2, keepdim=True) / m, state.sum(1, keepdim=True) / n
        board = columns.mean(2, keepdim=True).expand_as(columns)
        mixed = self.entry(state)
        if kinds is not None:
            sent = self.send(state)
            plain = (kinds @ sent.flatten(2)).view(batch, -1, n, m, _CHANNELS)
            # Weighted by both bits, this one tells rivals in the column from allies.
            signed = aim * (kinds[:, :n] @ (aim * sent).flatten(2)).view_as(sent)
            mixed += self.receive(torch.cat([*plain.unbind(1), signed], dim=-1))
        mixed += self.row(rows)
        mixed += self.column(torch.cat([columns, board], dim=-1))
        return state + mixed.relu_()


def _edge_kinds(position: Position) -> Tensor:
    """Three (n, n) mixings, stacked: live edges across types, cut ones, and light ones within."""
    edges, same = position.edges, position.same_type
    n = edges.shape[1]
    cross = 1 - same - torch.eye(n, device=edges.device)
    kinds = [cross * 2 * edges / (1 + edges), cross * (1 - edges).relu(), same / edges.clamp(min=1)]
    return torch.cat(kinds, dim=1) * (4 / n)


@torch.no_grad()
def _describe(position: Position) -> tuple[Tensor, Tensor, Tensor]:
    """The `INPUTS` of each entry, the terms of the greedy prior, and the bit aimed for."""
    hidden, bit, prediction, mistake, weight_for, against, spare, edges, same = position
    n = edges.shape[1]
    aim = torch.where(bit == 0, -prediction, bit)
    signs, waiting = bit * (1 - hidden), aim * hidden
    shown, inner_edges = signs.abs(), edges * same
    cross_edges = edges - inner_edges
    margin, inner = weight_for - against, inner_edges @ shown
    # A mistake on a 1 needs a margin of 1. Any more is weight destroyed for nothing.
    waste = (margin - (prediction < 0).float()).relu() * mistake
    cross_against = (against - inner).relu()
    cost = 2 * waste + inner + cross_against / 2
    # How much more weight must oppose this entry before the learner errs on it, and how much can.
    short = (margin + (aim > 0)) * (1 - mistake)
    rivals = (cross_edges @ hidden - aim * (cross_edges @ waiting)) / 2
    column_cost = (cost + 1e6 * (1 - mistake)).amin(1, keepdim=True)
    least_cost = column_cost.amin(2, keepdim=True)
    extra_cost, force = (cost - least_cost) * mistake, same @ shown
    planes = [
        hidden,
        aim,
        prediction,
        mistake,
        _level(weight_for),
        _level(cross_against),
        _level(waste),
        (1 - waste).relu() * mistake,
        _level(inner),
        _level(force),
        _level(extra_cost),
        shown.amax(1, keepdim=True),
        (rivals - short + 1).clamp(0, 4) / 2,
        (2 - short).clamp(0, 1) * (1 - mistake),
        (same @ hidden) * (4 / n),
        _level((1 - edges).relu() @ shown),
        ((same / edges.clamp(min=1)) @ hidden) * (4 / n),
        rivals * (4 / n),
        cross_edges.sum(2, keepdim=True) * (2 / n),
        (-bit * (same @ bit)).clamp(0, 1),
        _level(spare),
        aim * bit.mean(1, keepdim=True),
        _level(column_cost - least_cost),
        _level((inner - force).relu()),
    ]
    inputs = torch.stack(torch.broadcast_tensors(*planes))
    inputs[2:] *= hidden
    prior = _P - 2 * extra_cost.clamp(max=6)
    return inputs.permute(1, 2, 3, 0).contiguous(), prior, aim[..., None]


def _level(amount: Tensor) -> Tensor:
    """Fine steps among small amounts, and a limit that large boards cannot leave."""
    return 3 * amount / (4 + amount)
