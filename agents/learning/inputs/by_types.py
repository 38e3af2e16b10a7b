"""The inputs that follow the proof of the ceiling.

A mistake spends the weight between types: on doubling edges within a type, and on the margin by
which the learner was wrong.
"""

from typing import Any

import numpy as np

from relenv.support.jit import jit

from .scales import HALF, NO_OFFER, ONE, TWO, ZERO, clip, level, root
from .strips import KINDS, LANES, SIDE
from .survey import Survey


@jit
def describe_by_types(x: Any, sums: Any, cross_weight: np.float32, n: np.float32) -> None:
    """Write the inputs that need only a row's own edges, its mistakes' costs, and its messages."""
    for j in range(LANES):
        hidden, aim, mistake, inner = x.hidden[j], x.bit[j], x.mistake[j], sums.inner[j]
        # A mistake on a 1 needs a margin of 1. Any more is weight destroyed for nothing.
        margin, one = x.weight_for[j] - x.weight_against[j], max(aim, ZERO)
        waste, short = max(margin - one, ZERO) * mistake, (margin + one) * (ONE - mistake)
        tight = max(ONE - waste, ZERO) * mistake
        near = clip(TWO - short, 1) * (hidden - mistake)
        cross_against = max(x.weight_against[j] - inner, ZERO)
        reach = (sums.waiting[j] - aim * sums.lead[j]) * HALF - short + ONE
        x.cost[j] = TWO * waste + inner + cross_against * HALF + NO_OFFER * (ONE - mistake)
        x.for_[j] = hidden * level(x.weight_for[j])
        x.cross_against[j] = hidden * level(cross_against)
        x.waste[j] = level(waste)
        x.tight[j] = tight
        x.near[j] = near
        x.inner[j] = hidden * level(inner)
        x.force[j] = hidden * level(sums.force[j])
        x.heavy_mates[j] = hidden * level(max(inner - sums.force[j], ZERO))
        x.noisy[j] = hidden * clip(-x.sign[j] * sums.agreement[j], 1)
        x.spare_noise[j] = hidden * level(x.spare[j])
        x.hidden_mates[j] = hidden * sums.mates[j] * np.float32(4 / n)
        x.fresh_mates[j] = hidden * sums.fresh[j] * np.float32(4 / n)
        x.cut_voters[j] = hidden * level(sums.cut[j])
        x.cross_weight[j] = hidden * cross_weight * np.float32(2 / n)
        x.reach[j] = hidden * clip(reach, 4) * HALF
        x.undecided[j] = hidden * (ONE - abs(x.sign[j]))
        cheap = TWO / (TWO + inner)
        x.short[j], x.cheap[j] = short - waste, hidden * cheap
        x.slack[j] = slack = reach - ONE + waste
        need = (x.weight_against[j] if mistake else x.weight_for[j]) + one
        x.chance[j] = chance = hidden * cheap * cheap * np.float32(slack > np.float32(-1e-3))
        x.demand[j] = chance * need / max(need + slack, HALF)
        x.in_use[j] = tight * cheap
        reachable = clip(reach, 1) * (ONE - mistake) * cheap * TWO / (TWO + short)
        unforced, wasteful = np.float32(sums.force[j] == 0), (mistake - tight) * cheap
        sent = ONE, unforced, tight * cheap, near * cheap, wasteful, reachable
        _send(x.sent, j, sent, hidden * (ONE - one))
        _send(x.sent, SIDE + j, sent, hidden * one)


@jit
def _send(sent: np.ndarray, at: int, messages: tuple[Any, ...], gate: np.float32) -> None:
    for kind in range(KINDS):
        sent[at + kind * LANES] = gate * messages[kind]


@jit
def receive(sums: Any, rows: np.ndarray, i: int, survey: Survey, same_type: np.ndarray) -> None:
    """Sum the messages of each column's other types along row i's weights."""
    received = sums.received
    received[:] = 0
    for r in survey.links[i, : survey.degree[i]]:
        weight, sent = survey.edges[i, r] * (ONE - same_type[r]), rows[r].sent
        for place in range(2 * SIDE):
            received[place] += weight * sent[place]


@jit
def describe_messages(x: Any, sums: Any, n: np.float32) -> None:
    """Showing an entry brings a rival's mistake closer, and puts off an ally's."""
    scale = np.float32(6 / n)
    for kind in range(KINDS):
        for j in range(LANES):  # the root keeps a single row visible on a large board
            at, one = kind * LANES + j, x.bit[j] > 0
            zeros, ones = root(sums.received[at] * scale), root(sums.received[SIDE + at] * scale)
            x.heard[at] = x.hidden[j] * (zeros if one else ones)
            x.heard[SIDE + at] = x.hidden[j] * (ones if one else zeros)
