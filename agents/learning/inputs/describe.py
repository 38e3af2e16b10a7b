"""Working out every input of a position's entries, in the order in which they need each other."""

from typing import Any

import numpy as np

from relenv.support.jit import jit

from .by_board import compare, describe_lines, sum_columns
from .by_rows import describe_by_likeness, describe_pairs, look_ahead, relate_rows
from .by_types import describe_by_types, describe_messages, receive
from .scales import ONE, ZERO, unsquash
from .strips import LANES
from .survey import AT, Likeness, Survey


@jit
def describe(
    entries: np.ndarray,
    same_type: np.ndarray,
    survey: Survey,
    likeness: Likeness,
    strips: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Write the inputs of the survey's columns.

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
            describe_by_types(rows[i], sums, survey.cross_weight[i], np.float32(n))
            describe_by_likeness(rows[i], sums, likeness.means, unit, np.float32(n))
    relate_rows(strips, survey)
    for block in range(len(strips)):
        rows, sums = strips[block], scratch[block]
        sum_columns(sums, rows)
        for i in range(n):
            describe_pairs(sums, rows, i, survey)
            receive(sums, rows, i, survey, same_type[i])
            look_ahead(sums, rows, i, survey)
            describe_messages(rows[i], sums, np.float32(n))
            describe_lines(rows[i], sums, survey.tallies[i], survey.wealth[i], np.float32(n))
    compare(strips, scratch, survey, likeness)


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
        cut = max(ONE - weight, ZERO) * (ONE - mate) * np.float32(r != i)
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
