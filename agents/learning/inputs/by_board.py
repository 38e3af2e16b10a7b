"""The inputs that set an entry beside its row, its column and the whole board."""

from typing import Any

import numpy as np

from relenv.support.jit import jit

from .scales import NO_OFFER, ONE, TWO, ZERO, amount, clip, level, root
from .strips import LANES
from .survey import HIDDEN, HIDDEN_SUM, SHOWN, SHOWN_SUM, Likeness, Survey


@jit
def sum_columns(sums: Any, rows: np.ndarray) -> None:
    for j in range(LANES):
        sums.shown[j] = sums.shown_lead[j] = sums.hidden[j] = sums.hidden_lead[j] = 0
        sums.cheapest[j] = NO_OFFER
    for i in range(len(rows)):
        x = rows[i]
        for j in range(LANES):
            sums.cheapest[j] = min(sums.cheapest[j], x.cost[j])
            sums.shown[j] += x.shown[j]
            sums.shown_lead[j] += x.shown[j] * x.sign[j]
            sums.hidden[j] += x.hidden[j]
            sums.hidden_lead[j] += x.hidden[j] * x.sign[j]


@jit
def describe_lines(x: Any, sums: Any, tally: np.ndarray, wealth: float, n: np.float32) -> None:
    """Write the inputs of an entry's row and column. A lean is a mean sign, times the entry's."""
    row_lean = tally[HIDDEN_SUM] / (tally[HIDDEN] + ONE)
    row_shown_lean = tally[SHOWN_SUM] / (tally[SHOWN] + ONE)
    row_hidden = tally[HIDDEN] / max(tally[HIDDEN] + tally[SHOWN], ONE)
    row_started = min(tally[SHOWN], ONE)
    for j in range(LANES):
        aim, hidden, shown = x.bit[j], sums.hidden[j], sums.shown[j]
        column_lean = sums.hidden_lead[j] / (hidden + ONE)
        reasons = x.reachable_rivals[j] + x.wasteful_allies[j] + x.spare_noise[j]
        x.idle[j] = abs(x.sign[j]) * np.float32(reasons < np.float32(0.02))
        x.wealth[j] = wealth * TWO / n
        x.row_lean[j] = aim * row_lean * TWO
        x.row_shown_lean[j] = aim * row_shown_lean * TWO
        x.row_imbalance[j] = abs(row_lean) * TWO
        x.row_hidden[j] = row_hidden * TWO - ONE
        x.row_started[j] = row_started
        x.column_started[j] = x.hidden[j] * min(shown, ONE)
        x.allies[j] = x.hidden[j] * aim * (sums.shown_lead[j] + sums.hidden_lead[j]) / n
        x.column_lean[j] = aim * column_lean * TWO
        x.column_shown_lean[j] = aim * sums.shown_lead[j] / (shown + ONE) * TWO
        x.column_imbalance[j] = abs(column_lean) * TWO
        x.column_hidden[j] = hidden / max(hidden + shown, ONE) * TWO - ONE
        x.column_depth[j] = level(shown)


@jit
def compare(strips: np.ndarray, scratch: np.ndarray, survey: Survey, likeness: Likeness) -> None:
    """Write the inputs that set an entry beside all the others, and those of the whole board."""
    (n, m), all_strips, totals = likeness.bits.shape, strips.flat, scratch[0]
    cost, price, closest = totals.least_cost, totals.least_price, totals.least_margin
    margins, hidden, offers = totals.margins, totals.all_hidden, totals.offers
    for j in range(LANES):
        cost[j] = price[j] = closest[j] = NO_OFFER
        margins[j] = hidden[j] = offers[j] = 0
    for place in range(strips.size):
        x = all_strips[place]
        for j in range(LANES):
            margin = x.weight_for[j] - x.weight_against[j]
            cost[j], price[j] = min(cost[j], x.cost[j]), min(price[j], x.price[j])
            closest[j] = min(closest[j], margin + NO_OFFER * (ONE - x.mistake[j]))
            margins[j] += margin * x.hidden[j]
            hidden[j] += x.hidden[j]
            offers[j] += x.mistake[j]
    least_cost, least_price, least_margin = _least(cost), _least(price), _least(closest)
    per_margin = _sum(hidden) / max(_sum(margins), np.float32(1e-20))
    board_offers = root(_sum(offers) / max(_sum(hidden), ONE)) * TWO
    board_hidden, board_wealth = 2 * survey.hidden() / (n * m) - 1, _sum(survey.wealth) * 2 / n**2
    rows, columns, alike = np.log(n / 16), np.log(m / 16), np.log(likeness.means[0] * 4)
    for block in range(len(strips)):
        cheapest = scratch[block].cheapest
        for i in range(n):
            x = strips[block, i]
            for j in range(LANES):
                mistake, margin = x.mistake[j], x.weight_for[j] - x.weight_against[j]
                extra = (x.cost[j] - least_cost) * mistake
                x.extra_cost[j], x.dearness[j] = level(extra), clip(extra, 6)
                x.column_cost[j] = x.hidden[j] * level(cheapest[j] - least_cost)
                x.extra_price[j] = amount((x.price[j] - least_price) * mistake)
                x.confidence[j] = amount(margin * per_margin * np.float32(4))
                extra = (margin - least_margin) * mistake * per_margin
                x.extra_confidence[j] = level(max(extra, ZERO) * np.float32(8))
                x.rows[j], x.columns[j], x.board_likeness[j] = rows, columns, alike
                x.board_hidden[j], x.board_wealth[j] = board_hidden, board_wealth
                x.board_offers[j] = board_offers


@jit
def _least(values: np.ndarray) -> np.float32:
    least = NO_OFFER
    for place in range(len(values)):
        least = min(least, values[place])
    return least


@jit
def _sum(values: np.ndarray) -> np.float32:
    total = ZERO
    for place in range(len(values)):
        total += values[place]
    return total
