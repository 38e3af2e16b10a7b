"""What the network sees of each entry.

The first inputs follow the proof of the ceiling: a mistake spends the weight between types, on
doubling edges within a type and on the margin by which the learner was wrong. The later ones need
no types, and many of them no weights either. docs/training.md lists them by kind.

A `STRIP` holds one row's entries in `LANES` columns. Its layout is known to the compiler, which
therefore turns each loop over those columns into single vector instructions.
"""

from typing import Any

import numpy as np

from relenv.support.jit import jit, routine

from .survey import AT, OF, HIDDEN, HIDDEN_SUM, ONE, SHOWN, SHOWN_SUM, Likeness, Survey, unsquash

_MESSAGES = "hidden", "unforced", "tight", "near", "wasteful", "reachable"
_KINDS = len(_MESSAGES)
_BY_TYPES = [
    *"hidden bit mistake for_ cross_against waste tight near inner force heavy_mates noisy".split(),
    *"spare_noise hidden_mates fresh_mates cut_voters cross_weight reach undecided".split(),
    *"extra_cost column_cost column_started allies".split(),
    *(f"{name}_{side}" for side in ("rivals", "allies") for name in _MESSAGES),
]
_GENERAL = [
    *"dearness idle extra_price confidence extra_confidence margin agreeing".split(),
    *"near_agreeing near_opposing wide_agreeing wide_opposing similar_weight".split(),
    *"near_waiting chance waiting_allies waiting_rivals wealth".split(),
    *"tight_before tight_after cheapest_after".split(),
    *"cut_demand cut_fragile cut_in_use cut_rarity rivals_rarity own_rarity".split(),
    *"evidence column_evidence row_evidence".split(),
    *"row_lean row_shown_lean row_imbalance row_hidden row_started".split(),
    *"column_lean column_shown_lean column_imbalance column_hidden column_depth".split(),
    *"rows columns board_hidden board_wealth board_likeness board_offers".split(),
]
# What an observation says, in natural units. `sign` is the bit, and `shown` is 0 if it is missing.
_READ = "sign", "shown", "prediction", "weight_for", "weight_against", "spare"
# The mistake's cost by types and its price by similarity; the margin that is missing for a mistake,
# which is below 0 if there is too much; and how cheap it would be, from 0 to 1.
_WORKED_OUT = "cost", "price", "short", "cheap", "slack", "demand", "in_use"
INPUTS = tuple(name.replace("_", " ").strip() for name in _BY_TYPES + _GENERAL)
BY_TYPES = len(_BY_TYPES)
LANES = 16


def _lanes(*names: str, **wider: int) -> np.dtype:
    fields = dict.fromkeys(names, 1) | wider
    return np.dtype((np.record, [(key, np.float32, size * LANES) for key, size in fields.items()]))


STRIP = _lanes(*_BY_TYPES, *_GENERAL, *_READ, *_WORKED_OUT, sent=2 * _KINDS)
# Sums down the columns. Mates are rows of the same type, and a lead is a sum times the signs.
SUMS = _lanes(
    *"inner force mates fresh agreement cut waiting lead near near_lead wide wide_lead".split(),
    *"similar similar_lead near_hidden near_hidden_lead".split(),
    *"cheapest shown shown_lead hidden hidden_lead before after best".split(),
    *"demand fragile in_use rarity rivals_rarity own_rarity".split(),
    *"evidence column_evidence row_evidence".split(),
    received=2 * _KINDS,
)
_SIDE = _KINDS * LANES  # the messages of the zeros come first, and then those of the ones
_FIRST_MESSAGE = (BY_TYPES - 2 * _KINDS) * LANES
_ZERO, _HALF, _TWO, _NO_OFFER = map(np.float32, (0, 0.5, 2, 1e9))


@jit
def describe(
    entries: np.ndarray,
    same_type: np.ndarray,
    survey: Survey,
    likeness: Likeness,
    strips: np.ndarray,
    values: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Write the inputs of the survey's columns. `values` is `strips` as plain numbers.

    `strips` has the shape (blocks of columns, n), and `scratch` holds `SUMS` for each of those.
    """
    n, m = likeness.bits.shape
    unit = np.float32(n / m**0.5 / 4)  # about what a mistake costs
    for block in range(len(strips)):
        rows, sums = strips[block], scratch[block]
        for i in range(n):
            _read(rows[i], entries[i], survey.columns[block * LANES :])
        for i in range(n):
            _sum_other_rows(sums, rows, i, survey, same_type[i], likeness)
            _describe_by_types(rows[i], sums, survey.cross_weight[i], np.float32(n))
            _describe_by_likeness(rows[i], sums, likeness.means, unit, np.float32(n))
    _relate_rows(strips, survey)
    for block in range(len(strips)):
        rows, sums = strips[block], scratch[block]
        _sum_columns(sums, rows)
        for i in range(n):
            _describe_pairs(sums, rows, i, survey)
            _receive(sums, rows, i, survey, same_type[i])
            _look_ahead(sums, rows, i, survey)
            _describe_messages(rows[i], values[block, i], sums, np.float32(n))
            _describe_lines(rows[i], sums, survey.tallies[i], survey.wealth[i], np.float32(n))
    _compare(strips, scratch, survey, likeness)


@jit
def _read(x: Any, row: np.ndarray, columns: np.ndarray) -> None:
    for j in range(LANES):
        entry, inside = row[columns[j]], np.float32(columns[j] >= 0)
        x.hidden[j], x.sign[j] = inside * entry[AT.hidden], inside * entry[AT.bit]
        x.prediction[j], x.mistake[j] = inside * entry[AT.prediction], inside * entry[AT.mistake]
        x.weight_for[j], x.weight_against[j] = entry[AT.for_], entry[AT.against]
        x.spare[j] = entry[AT.noise]
    for j in range(LANES):
        x.weight_for[j] = unsquash(x.weight_for[j])
        x.weight_against[j], x.spare[j] = unsquash(x.weight_against[j]), unsquash(x.spare[j])
        x.shown[j] = abs(x.sign[j]) * (ONE - x.hidden[j])
        # An undecided entry will contradict the learner.
        x.bit[j] = x.sign[j] - x.prediction[j] * (ONE - abs(x.sign[j]))


@jit
def _sum_other_rows(
    sums: Any, rows: np.ndarray, i: int, survey: Survey, same_type: np.ndarray, likeness: Likeness
) -> None:
    for j in range(LANES):
        sums.inner[j] = sums.force[j] = sums.mates[j] = sums.fresh[j] = sums.agreement[j] = 0
        sums.cut[j] = sums.waiting[j] = sums.lead[j] = 0
        sums.near[j] = sums.near_lead[j] = sums.wide[j] = sums.wide_lead[j] = 0
        sums.similar[j] = sums.similar_lead[j] = sums.near_hidden[j] = sums.near_hidden_lead[j] = 0
    for r in range(len(rows)):
        other, weight, mate = rows[r], survey.edges[i, r], same_type[r]
        near, wide, cross = likeness.near[i, r], likeness.wide[i, r], weight * (ONE - mate)
        cut = max(ONE - weight, _ZERO) * (ONE - mate) * np.float32(r != i)
        fresh = mate / max(weight, ONE)
        for j in range(LANES):
            shown, hidden, sign = other.shown[j], other.hidden[j], other.sign[j]
            sums.inner[j] += mate * weight * shown
            sums.force[j] += mate * shown
            sums.mates[j] += mate * hidden
            sums.fresh[j] += fresh * hidden
            sums.agreement[j] += mate * sign
            sums.cut[j] += cut * shown
            sums.waiting[j] += cross * hidden
            sums.lead[j] += cross * hidden * sign
            sums.near[j] += near * shown
            sums.near_lead[j] += near * shown * sign
            sums.wide[j] += wide * shown
            sums.wide_lead[j] += wide * shown * sign
            sums.similar[j] += weight * wide * shown
            sums.similar_lead[j] += weight * wide * shown * sign
            sums.near_hidden[j] += near * hidden
            sums.near_hidden_lead[j] += near * hidden * sign


@jit
def _describe_by_types(x: Any, sums: Any, cross_weight: np.float32, n: np.float32) -> None:
    """Write the inputs that need only a row's own edges, its mistakes' costs, and its messages."""
    for j in range(LANES):
        hidden, aim, mistake, inner = x.hidden[j], x.bit[j], x.mistake[j], sums.inner[j]
        # A mistake on a 1 needs a margin of 1. Any more is weight destroyed for nothing.
        margin, one = x.weight_for[j] - x.weight_against[j], max(aim, _ZERO)
        waste, short = max(margin - one, _ZERO) * mistake, (margin + one) * (ONE - mistake)
        tight = max(ONE - waste, _ZERO) * mistake
        near = _clip(_TWO - short, 1) * (hidden - mistake)
        cross_against = max(x.weight_against[j] - inner, _ZERO)
        reach = (sums.waiting[j] - aim * sums.lead[j]) * _HALF - short + ONE
        x.cost[j] = _TWO * waste + inner + cross_against * _HALF + _NO_OFFER * (ONE - mistake)
        x.for_[j] = hidden * _level(x.weight_for[j])
        x.cross_against[j] = hidden * _level(cross_against)
        x.waste[j] = _level(waste)
        x.tight[j] = tight
        x.near[j] = near
        x.inner[j] = hidden * _level(inner)
        x.force[j] = hidden * _level(sums.force[j])
        x.heavy_mates[j] = hidden * _level(max(inner - sums.force[j], _ZERO))
        x.noisy[j] = hidden * _clip(-x.sign[j] * sums.agreement[j], 1)
        x.spare_noise[j] = hidden * _level(x.spare[j])
        x.hidden_mates[j] = hidden * sums.mates[j] * np.float32(4 / n)
        x.fresh_mates[j] = hidden * sums.fresh[j] * np.float32(4 / n)
        x.cut_voters[j] = hidden * _level(sums.cut[j])
        x.cross_weight[j] = hidden * cross_weight * np.float32(2 / n)
        x.reach[j] = hidden * _clip(reach, 4) * _HALF
        x.undecided[j] = hidden * (ONE - abs(x.sign[j]))
        cheap = _TWO / (_TWO + inner)
        x.short[j], x.cheap[j] = short - waste, hidden * cheap
        x.slack[j] = slack = reach - ONE + waste
        need = (x.weight_against[j] if mistake else x.weight_for[j]) + one
        x.chance[j] = chance = hidden * cheap * cheap * np.float32(slack > np.float32(-1e-3))
        x.demand[j] = chance * need / max(need + slack, _HALF)
        x.in_use[j] = tight * cheap
        reachable = _clip(reach, 1) * (ONE - mistake) * cheap * _TWO / (_TWO + short)
        unforced, wasteful = np.float32(sums.force[j] == 0), (mistake - tight) * cheap
        sent = ONE, unforced, tight * cheap, near * cheap, wasteful, reachable
        _send(x.sent, j, sent, hidden * (ONE - one))
        _send(x.sent, _SIDE + j, sent, hidden * one)


@jit
def _send(sent: np.ndarray, at: int, messages: tuple[Any, ...], gate: np.float32) -> None:
    for kind in range(_KINDS):
        sent[at + kind * LANES] = gate * messages[kind]


@jit
def _describe_by_likeness(
    x: Any, sums: Any, means: np.ndarray, unit: np.float32, n: np.float32
) -> None:
    """Write the inputs that weigh the other rows by how like this one they are, and its prices.

    Similarity over its mean is about the weight that an edge should end with (docs/theory.md).
    """
    per_unit = ONE / unit
    near, wide = _HALF * per_unit / means[0], _HALF * per_unit / means[1]
    for j in range(LANES):
        aim, mistake = x.bit[j], x.mistake[j]
        margin = (x.weight_for[j] - x.weight_against[j]) * per_unit
        agreeing = (x.weight_against[j] if mistake else x.weight_for[j]) * per_unit
        near_agreeing = (sums.near[j] + aim * sums.near_lead[j]) * near
        near_opposing = (sums.near[j] - aim * sums.near_lead[j]) * near
        x.price[j] = _NO_OFFER * (ONE - mistake) + (
            margin + near_agreeing * np.float32(0.6) - near_opposing + agreeing * np.float32(0.3)
        )
        x.margin[j] = _amount(margin)
        x.agreeing[j] = _amount(agreeing)
        x.near_agreeing[j] = _amount(near_agreeing)
        x.near_opposing[j] = _amount(near_opposing)
        x.wide_agreeing[j] = _amount((sums.wide[j] + aim * sums.wide_lead[j]) * wide)
        x.wide_opposing[j] = _amount((sums.wide[j] - aim * sums.wide_lead[j]) * wide)
        similar = (sums.similar[j] + aim * sums.similar_lead[j]) * _HALF
        x.similar_weight[j] = _amount(similar * per_unit)
        waiting = sums.near_hidden[j] + aim * sums.near_hidden_lead[j]
        x.near_waiting[j] = _root(waiting * _HALF / (means[0] * n))
        x.waiting_allies[j] = _root((sums.waiting[j] + aim * sums.lead[j]) / n)
        x.waiting_rivals[j] = _root((sums.waiting[j] - aim * sums.lead[j]) / n)


@jit
def _sum_columns(sums: Any, rows: np.ndarray) -> None:
    for j in range(LANES):
        sums.shown[j] = sums.shown_lead[j] = sums.hidden[j] = sums.hidden_lead[j] = 0
        sums.cheapest[j] = _NO_OFFER
    for i in range(len(rows)):
        x = rows[i]
        for j in range(LANES):
            sums.cheapest[j] = min(sums.cheapest[j], x.cost[j])
            sums.shown[j] += x.shown[j]
            sums.shown_lead[j] += x.shown[j] * x.sign[j]
            sums.hidden[j] += x.hidden[j]
            sums.hidden_lead[j] += x.hidden[j] * x.sign[j]


@jit
def _receive(sums: Any, rows: np.ndarray, i: int, survey: Survey, same_type: np.ndarray) -> None:
    """Sum the messages of each column's other types along row i's weights."""
    received = sums.received
    received[:] = 0
    for r in survey.links[i, : survey.degree[i]]:
        weight, sent = survey.edges[i, r] * (ONE - same_type[r]), rows[r].sent
        for place in range(2 * _SIDE):
            received[place] += weight * sent[place]


@jit
def _look_ahead(sums: Any, rows: np.ndarray, i: int, survey: Survey) -> None:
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
        x.tight_before[j], x.tight_after[j] = _root(sums.before[j]), _root(sums.after[j])
        x.cheapest_after[j] = sums.best[j] * _TWO


@routine
def _relate_rows(strips: np.ndarray, survey: Survey) -> None:
    """Write `survey.pairs`: sums over the columns, for each two rows that have an edge."""
    for i in range(strips.shape[1]):
        for r in survey.links[i, : survey.degree[i]]:
            weight, pair = survey.edges[i, r], survey.pairs[i, r]
            chances = demand = fragile = in_use = seen = unseen = _ZERO
            for block in range(len(strips)):
                x, other = strips[block, i], strips[block, r]
                for j in range(LANES):
                    agreement = x.bit[j] * other.sign[j]
                    differs = (other.hidden[j] + other.shown[j] - agreement) * _HALF
                    chances += differs * x.chance[j]
                    demand += differs * x.demand[j]
                    fragile += differs * x.chance[j] * np.float32(x.slack[j] < weight)
                    in_use += differs * x.in_use[j] * other.shown[j]
                    seen += agreement * other.shown[j] * x.shown[j]
                    unseen += agreement * other.shown[j] * x.hidden[j]
            pair[OF.chances], pair[OF.demand], pair[OF.fragile] = chances, demand, fragile
            pair[OF.in_use], pair[OF.seen], pair[OF.unseen] = in_use, seen, unseen


@jit
def _describe_pairs(sums: Any, rows: np.ndarray, i: int, survey: Survey) -> None:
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
        demand = weight * _level(ours[OF.demand] + theirs[OF.demand])
        fragile, in_use = ours[OF.fragile] + theirs[OF.fragile], ours[OF.in_use] + theirs[OF.in_use]
        rarity = weight / (ours[OF.chances] + theirs[OF.chances] + _HALF)
        seen, unseen = ours[OF.seen], ours[OF.unseen]
        for j in range(LANES):
            agreement = x.bit[j] * other.bit[j]
            opposes = max(-agreement, _ZERO)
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
        x.cut_demand[j] = hidden * _level(sums.demand[j])
        x.cut_fragile[j] = hidden * _level(sums.fragile[j])
        x.cut_in_use[j] = hidden * _level(sums.in_use[j])
        x.cut_rarity[j] = hidden * _level(sums.rarity[j] * four)
        x.rivals_rarity[j] = hidden * _level(sums.rivals_rarity[j] * four)
        x.own_rarity[j] = _level(sums.own_rarity[j] * x.chance[j] * four)
        x.evidence[j] = hidden * _amount(sums.evidence[j] * scale)
        x.column_evidence[j] = hidden * _amount(sums.column_evidence[j] * scale)
        x.row_evidence[j] = hidden * _amount(sums.row_evidence[j] * scale)


@jit
def _tightness(short: np.float32) -> np.float32:
    """1 for a mistake that wastes nothing. It falls with waste, and is 0 for no mistake."""
    return max(ONE + short * _HALF, _ZERO) * np.float32(short < np.float32(1e-3))


@jit
def _describe_messages(x: Any, values: np.ndarray, sums: Any, n: np.float32) -> None:
    """A rival has the other bit, so showing this entry brings its mistake closer; an ally's recedes."""
    scale = np.float32(6 / n)
    for kind in range(_KINDS):
        for j in range(LANES):  # the root keeps a single row visible on a large board
            at, one = kind * LANES + j, x.bit[j] > 0
            zeros, ones = _root(sums.received[at] * scale), _root(sums.received[_SIDE + at] * scale)
            values[_FIRST_MESSAGE + at] = x.hidden[j] * (zeros if one else ones)
            values[_FIRST_MESSAGE + _SIDE + at] = x.hidden[j] * (ones if one else zeros)


@jit
def _describe_lines(x: Any, sums: Any, tally: np.ndarray, wealth: float, n: np.float32) -> None:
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
        x.wealth[j] = wealth * _TWO / n
        x.row_lean[j] = aim * row_lean * _TWO
        x.row_shown_lean[j] = aim * row_shown_lean * _TWO
        x.row_imbalance[j] = abs(row_lean) * _TWO
        x.row_hidden[j] = row_hidden * _TWO - ONE
        x.row_started[j] = row_started
        x.column_started[j] = x.hidden[j] * min(shown, ONE)
        x.allies[j] = x.hidden[j] * aim * (sums.shown_lead[j] + sums.hidden_lead[j]) / n
        x.column_lean[j] = aim * column_lean * _TWO
        x.column_shown_lean[j] = aim * sums.shown_lead[j] / (shown + ONE) * _TWO
        x.column_imbalance[j] = abs(column_lean) * _TWO
        x.column_hidden[j] = hidden / max(hidden + shown, ONE) * _TWO - ONE
        x.column_depth[j] = _level(shown)


@jit
def _compare(strips: np.ndarray, scratch: np.ndarray, survey: Survey, likeness: Likeness) -> None:
    """Write the inputs that set an entry beside all the others, and those of the whole board."""
    (n, m), all_strips, totals = likeness.bits.shape, strips.flat, scratch[0]
    # The sums of a single row are spent, so their room serves again.
    cost, price, closest = totals.inner, totals.force, totals.mates
    margins, hidden, offers = totals.fresh, totals.agreement, totals.cut
    for j in range(LANES):
        cost[j] = price[j] = closest[j] = _NO_OFFER
        margins[j] = hidden[j] = offers[j] = 0
    for place in range(strips.size):
        x = all_strips[place]
        for j in range(LANES):
            margin = x.weight_for[j] - x.weight_against[j]
            cost[j], price[j] = min(cost[j], x.cost[j]), min(price[j], x.price[j])
            closest[j] = min(closest[j], margin + _NO_OFFER * (ONE - x.mistake[j]))
            margins[j] += margin * x.hidden[j]
            hidden[j] += x.hidden[j]
            offers[j] += x.mistake[j]
    least_cost, least_price, least_margin = _least(cost), _least(price), _least(closest)
    per_margin = _sum(hidden) / max(_sum(margins), np.float32(1e-20))
    board_offers = _root(_sum(offers) / max(_sum(hidden), ONE)) * _TWO
    board_hidden, board_wealth = 2 * survey.hidden() / (n * m) - 1, _sum(survey.wealth) * 2 / n**2
    rows, columns, alike = np.log(n / 16), np.log(m / 16), np.log(likeness.means[0] * 4)
    for block in range(len(strips)):
        cheapest = scratch[block].cheapest
        for i in range(n):
            x = strips[block, i]
            for j in range(LANES):
                mistake, margin = x.mistake[j], x.weight_for[j] - x.weight_against[j]
                extra = (x.cost[j] - least_cost) * mistake
                x.extra_cost[j], x.dearness[j] = _level(extra), _clip(extra, 6)
                x.column_cost[j] = x.hidden[j] * _level(cheapest[j] - least_cost)
                x.extra_price[j] = _amount((x.price[j] - least_price) * mistake)
                x.confidence[j] = _amount(margin * per_margin * np.float32(4))
                extra = (margin - least_margin) * mistake * per_margin
                x.extra_confidence[j] = _level(max(extra, _ZERO) * np.float32(8))
                x.rows[j], x.columns[j], x.board_likeness[j] = rows, columns, alike
                x.board_hidden[j], x.board_wealth[j] = board_hidden, board_wealth
                x.board_offers[j] = board_offers


@jit
def _least(values: np.ndarray) -> np.float32:
    least = _NO_OFFER
    for place in range(len(values)):
        least = min(least, values[place])
    return least


@jit
def _sum(values: np.ndarray) -> np.float32:
    total = _ZERO
    for place in range(len(values)):
        total += values[place]
    return total


@jit
def _level(amount: np.float32) -> np.float32:
    """Fine steps among small amounts, and a limit that large boards cannot leave."""
    return np.float32(3) * amount / (np.float32(4) + amount)


@jit
def _amount(units: np.float32) -> np.float32:
    """Nearly in proportion up to several units, so that sums of these can act as prices."""
    return np.float32(6) * units / (np.float32(20) + abs(units))


@jit
def _root(amount: np.float32) -> np.float32:
    return np.sqrt(max(amount, _ZERO))


@jit
def _clip(amount: np.float32, most: int) -> np.float32:
    return min(max(amount, _ZERO), np.float32(most))
