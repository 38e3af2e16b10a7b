"""The inputs that compare rows with each other, and so need no types."""

from typing import Any

import numpy as np

from relenv.support.jit import jit, routine

from .scales import HALF, NO_OFFER, ONE, TWO, ZERO, amount, level, root
from .strips import LANES
from .survey import OF, Survey


@jit
def describe_by_likeness(
    x: Any, sums: Any, means: np.ndarray, unit: np.float32, n: np.float32
) -> None:
    """Write the inputs that weigh the other rows by how like this one they are, and its prices.

    Similarity over its mean is about the weight that an edge should end with (docs/theory.md).
    """
    per_unit = ONE / unit
    near, wide = HALF * per_unit / means[0], HALF * per_unit / means[1]
    for j in range(LANES):
        aim, mistake = x.bit[j], x.mistake[j]
        margin = (x.weight_for[j] - x.weight_against[j]) * per_unit
        agreeing = (x.weight_against[j] if mistake else x.weight_for[j]) * per_unit
        near_agreeing = (sums.near[j] + aim * sums.near_lead[j]) * near
        near_opposing = (sums.near[j] - aim * sums.near_lead[j]) * near
        x.price[j] = NO_OFFER * (ONE - mistake) + (
            margin + near_agreeing * np.float32(0.6) - near_opposing + agreeing * np.float32(0.3)
        )
        x.margin[j] = amount(margin)
        x.agreeing[j] = amount(agreeing)
        x.near_agreeing[j] = amount(near_agreeing)
        x.near_opposing[j] = amount(near_opposing)
        x.wide_agreeing[j] = amount((sums.wide[j] + aim * sums.wide_lead[j]) * wide)
        x.wide_opposing[j] = amount((sums.wide[j] - aim * sums.wide_lead[j]) * wide)
        similar = (sums.similar[j] + aim * sums.similar_lead[j]) * HALF
        x.similar_weight[j] = amount(similar * per_unit)
        waiting = sums.near_hidden[j] + aim * sums.near_hidden_lead[j]
        x.near_waiting[j] = root(waiting * HALF / (means[0] * n))
        x.waiting_allies[j] = root((sums.waiting[j] + aim * sums.lead[j]) / n)
        x.waiting_rivals[j] = root((sums.waiting[j] - aim * sums.lead[j]) / n)


@jit
def look_ahead(sums: Any, rows: np.ndarray, i: int, survey: Survey) -> None:
    """Write how near the column's other entries are to mistakes without waste, and would be."""
    x = rows[i]
    for j in range(LANES):
        sums.before[j] = sums.after[j] = sums.best[j] = 0
    for r in survey.links[i, : survey.degree[i]]:
        weight, other = survey.edges[i, r], rows[r]
        for j in range(LANES):
            short = other.short[j] + weight * x.bit[j] * other.bit[j]
            after = other.cheap[j] * _tightness(short)
            sums.before[j] += other.cheap[j] * _tightness(other.short[j])
            sums.after[j] += after
            sums.best[j] = max(sums.best[j], after)
    for j in range(LANES):
        x.tight_before[j], x.tight_after[j] = root(sums.before[j]), root(sums.after[j])
        x.cheapest_after[j] = sums.best[j] * TWO


@jit
def _tightness(short: np.float32) -> np.float32:
    """1 for a mistake that wastes nothing. It falls with waste, and is 0 for no mistake."""
    return max(ONE + short * HALF, ZERO) * np.float32(short < np.float32(1e-3))


@routine
def relate_rows(strips: np.ndarray, survey: Survey) -> None:
    """Write `survey.pairs`: sums over the columns, for each two rows that have an edge."""
    for i in range(strips.shape[1]):
        for r in survey.links[i, : survey.degree[i]]:
            weight, pair = survey.edges[i, r], survey.pairs[i, r]
            chances = demand = fragile = in_use = seen = unseen = ZERO
            for block in range(len(strips)):
                x, other = strips[block, i], strips[block, r]
                for j in range(LANES):
                    agreement = x.bit[j] * other.sign[j]
                    differs = (other.hidden[j] + other.shown[j] - agreement) * HALF
                    chances += differs * x.chance[j]
                    demand += differs * x.demand[j]
                    fragile += differs * x.chance[j] * np.float32(x.slack[j] < weight)
                    in_use += differs * x.in_use[j] * other.shown[j]
                    seen += agreement * other.shown[j] * x.shown[j]
                    unseen += agreement * other.shown[j] * x.hidden[j]
            pair[OF.chances], pair[OF.demand], pair[OF.fragile] = chances, demand, fragile
            pair[OF.in_use], pair[OF.seen], pair[OF.unseen] = in_use, seen, unseen


@jit
def describe_pairs(sums: Any, rows: np.ndarray, i: int, survey: Survey) -> None:
    """Write what else the edges that a mistake cuts could serve, and what agreement suggests.

    The evidence is what a learner that compares rows would make of the shown entries: for this
    entry's bit, and once it is shown, for the hidden bits of its column and of its row.
    """
    x = rows[i]
    for j in range(LANES):
        sums.demand[j] = sums.fragile[j] = sums.in_use[j] = 0
        sums.rarity[j] = sums.rivals_rarity[j] = sums.own_rarity[j] = 0
        sums.evidence[j] = sums.column_evidence[j] = sums.row_evidence[j] = 0
    for r in survey.links[i, : survey.degree[i]]:
        weight, other, ours, theirs = (
            survey.edges[i, r],
            rows[r],
            survey.pairs[i, r],
            survey.pairs[r, i],
        )
        demand = weight * level(ours[OF.demand] + theirs[OF.demand])
        fragile, in_use = ours[OF.fragile] + theirs[OF.fragile], ours[OF.in_use] + theirs[OF.in_use]
        rarity = weight / (ours[OF.chances] + theirs[OF.chances] + HALF)
        seen, unseen = ours[OF.seen], ours[OF.unseen]
        for j in range(LANES):
            agreement = x.bit[j] * other.bit[j]
            opposes = max(-agreement, ZERO)
            cut, rival = opposes * other.shown[j], opposes * other.hidden[j]
            sums.demand[j] += cut * demand
            sums.fragile[j] += cut * fragile
            sums.in_use[j] += cut * in_use
            sums.rarity[j] += cut * rarity
            sums.rivals_rarity[j] += rival * rarity * other.chance[j]
            sums.own_rarity[j] += rival * rarity
            sums.evidence[j] += agreement * other.shown[j] * seen
            sums.column_evidence[j] += agreement * other.hidden[j] * seen
            sums.row_evidence[j] += agreement * other.shown[j] * unseen
    scale, four = np.float32(16 / len(rows)), np.float32(4)
    for j in range(LANES):
        hidden = x.hidden[j]
        x.cut_demand[j] = hidden * level(sums.demand[j])
        x.cut_fragile[j] = hidden * level(sums.fragile[j])
        x.cut_in_use[j] = hidden * level(sums.in_use[j])
        x.cut_rarity[j] = hidden * level(sums.rarity[j] * four)
        x.rivals_rarity[j] = hidden * level(sums.rivals_rarity[j] * four)
        x.own_rarity[j] = level(sums.own_rarity[j] * x.chance[j] * four)
        x.evidence[j] = hidden * amount(sums.evidence[j] * scale)
        x.column_evidence[j] = hidden * amount(sums.column_evidence[j] * scale)
        x.row_evidence[j] = hidden * amount(sums.row_evidence[j] * scale)
