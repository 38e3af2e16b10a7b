"""The names of the inputs, and the memory in which they are worked out.

A `STRIP` holds one row's entries in `LANES` columns. Its layout is known to the compiler, which
therefore turns each loop over those columns into single vector instructions.

An entry's *mates* are the other rows of its type. In its column, an *ally* has the same bit and a
*rival* the other one. Stored policies depend on the order and the meaning of the inputs.
"""

from typing import Any

import numpy as np

# What each hidden entry tells the rows of other types in its column, along their edges.
_MESSAGES = (
    "hidden",
    "unforced",  # no mate is shown
    "tight",
    "near",
    "wasteful",  # a mistake with margin to spare
    "reachable",  # no mistake yet, but its hidden rivals could make it one
)
_BY_TYPES = (
    "hidden",
    "bit",
    "mistake",
    "for_",  # the weight that votes for the prediction
    "cross_against",  # and against it, from other types
    "waste",  # the margin that its mistake does not need
    "tight",  # a mistake without waste
    "near",  # one vote short of a mistake
    "inner",  # the weight of the shown mates
    "force",  # their number
    "heavy_mates",  # their weight above 1
    "noisy",
    "spare_noise",
    "hidden_mates",
    "fresh_mates",  # the same, with heavy ones counting less
    "cut_voters",  # the weight that shown rows of other types have lost
    "cross_weight",  # the row's, with all other types
    "reach",  # by how much its hidden rivals could turn the vote
    "undecided",
    "extra_cost",  # of its mistake, above the cheapest
    "column_cost",  # the same for the cheapest in its column
    "column_started",
    "allies",  # less rivals, in the whole column
    *(f"{name}_{side}" for side in ("rivals", "allies") for name in _MESSAGES),
)
_GENERAL = (
    "dearness",  # the extra cost, in proportion
    "idle",  # showing it helps no other entry
    "extra_price",  # of its mistake by similarity, above the cheapest
    "confidence",  # the margin, over the mean margin
    "extra_confidence",  # the same, above the closest call that is wrong
    "margin",
    "agreeing",  # the weight that votes for its bit
    "near_agreeing",  # the similarity of the shown allies
    "near_opposing",  # and of the shown rivals
    "wide_agreeing",
    "wide_opposing",
    "similar_weight",  # the shown allies' weight times their similarity
    "near_waiting",  # the similarity of the hidden allies
    "chance",  # it can still be a mistake, and a cheap one
    "waiting_allies",  # the weight of the hidden ones
    "waiting_rivals",
    "wealth",  # the row's weight with rows unlike it
    "tight_before",  # the tight mistakes among its column's hidden entries
    "tight_after",  # and once it is shown
    "cheapest_after",
    "cut_demand",  # how much other entries need the edges that its mistake cuts
    "cut_fragile",  # those that are lost without them
    "cut_in_use",  # those that are tight mistakes by them
    "cut_rarity",  # how few chances those edges have
    "rivals_rarity",  # the same for the edges to hidden rivals, by the rivals' chances
    "own_rarity",  # and by its own
    "evidence",  # for its bit, from rows that agree with its row so far
    "column_evidence",  # what showing it adds for the hidden bits of its column
    "row_evidence",  # and of its row
    *(f"row_{name}" for name in ("lean", "shown_lean", "imbalance", "hidden", "started")),
    *(f"column_{name}" for name in ("lean", "shown_lean", "imbalance", "hidden", "depth")),
    "rows",
    "columns",
    *(f"board_{name}" for name in ("hidden", "wealth", "likeness", "offers")),
)
_ON_THE_WAY = (
    "sign",  # the bit; 0 if it is missing or undecided
    "shown",
    "prediction",
    "weight_for",
    "weight_against",
    "spare",
    "cost",  # of the mistake on offer, by the types
    "price",  # and by similarity
    "short",  # the margin that is missing for a mistake; below 0 if there is too much
    "cheap",  # from 1 down, as the shown mates weigh more
    "slack",  # the rivals' weight that it could do without
    "demand",  # the share of their weight that it needs
    "in_use",
)
INPUTS = tuple(name.replace("_", " ").strip() for name in _BY_TYPES + _GENERAL)
BY_TYPES, KINDS, LANES = len(_BY_TYPES), len(_MESSAGES), 16
SIDE = KINDS * LANES  # the messages of the zeros come first, and then those of the ones


def _lanes(*names: str, **wider: int) -> np.dtype:
    fields = dict.fromkeys(names, 1) | wider
    return np.dtype((np.record, [(key, np.float32, size * LANES) for key, size in fields.items()]))


def _with_span(record: Any, name: str, first: str, size: int) -> np.dtype:
    """The record with one more field, which overlaps `size` numbers from the field `first` on."""
    span = (np.float32, size), record.fields[first][1]
    return np.dtype((np.record, {**record.fields, name: span}))


_STRIP = _lanes(*_BY_TYPES, *_GENERAL, *_ON_THE_WAY, sent=2 * KINDS)
# The messages' inputs as one field, because a loop through a second view of it would not vectorise.
STRIP = _with_span(_STRIP, "heard", "hidden_rivals", 2 * SIDE)
# Sums down the columns, for one row or for all. A lead is the same sum times the signs.
SUMS = _lanes(
    *("inner", "force", "mates", "fresh", "agreement", "cut", "waiting", "lead"),
    *("near", "near_lead", "wide", "wide_lead", "similar", "similar_lead"),
    *("near_hidden", "near_hidden_lead", "before", "after", "best"),
    *("demand", "fragile", "in_use", "rarity", "rivals_rarity", "own_rarity"),
    *("evidence", "column_evidence", "row_evidence"),
    *("cheapest", "shown", "shown_lead", "hidden", "hidden_lead"),
    *("least_cost", "least_price", "least_margin", "margins", "all_hidden", "offers"),
    received=2 * KINDS,
)
