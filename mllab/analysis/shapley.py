"""Shapley values of any function of a row, against background rows (Štrumbelj and Kononenko 2014)."""

from collections.abc import Callable
from math import comb

import numpy as np

Function = Callable[[np.ndarray], np.ndarray]
BATCH_CELLS = 4_000_000  # made at a time, which bounds memory on wide tables


def exact(function: Function, row: np.ndarray, background: np.ndarray, players: np.ndarray) -> np.ndarray:
    """From every coalition. `players` numbers the columns; those with one number move together."""
    count = players.max() + 1
    coalitions = np.arange(2**count)
    members = (coalitions[:, None] >> np.arange(count) & 1).astype(bool)
    each = np.tile(np.arange(len(background)), len(coalitions))
    found = _mixed(function, row, background, each, np.repeat(members, len(background), axis=0), players)
    worth = found.reshape(len(coalitions), -1).mean(axis=1)
    weights = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
    values = []
    for player in range(count):
        without = coalitions[~members[:, player]]
        values.append(weights[members[without].sum(axis=1)] @ (worth[without | 1 << player] - worth[without]))
    return np.array(values)


def sampled(
    function: Function, row: np.ndarray, background: np.ndarray, players: np.ndarray, rounds: int = 1
) -> np.ndarray:
    """Each background row turns into `row` one player at a time, in a seeded order and in its reverse.

    Every walk adds up, so the values do. The reverse makes them exact where columns interact in pairs only.
    """
    count = players.max() + 1
    starts = np.tile(np.arange(len(background)), rounds)
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(count), (len(starts), 1)), axis=1)
    starts, turns = np.tile(starts, 2), np.vstack([turns, count - 1 - turns])
    members = (turns[:, None, :] < np.arange(count + 1)[:, None]).reshape(-1, count)
    found = _mixed(function, row, background, np.repeat(starts, count + 1), members, players)
    return np.take_along_axis(np.diff(found.reshape(len(starts), -1)), turns, axis=1).mean(axis=0)


def _mixed(
    function: Function,
    row: np.ndarray,
    background: np.ndarray,
    each: np.ndarray,
    members: np.ndarray,
    players: np.ndarray,
) -> np.ndarray:
    """The function of the background rows `each`, with the members' cells taken from `row`."""
    # Taking a cell that is the same changes nothing, so many mixtures are repeats and are predicted once.
    differs = np.zeros((len(background), members.shape[1]), bool)
    rows, columns = np.nonzero((background != row) & ((background == background) | (row == row)))
    differs[rows, players[columns]] = True
    taken = np.packbits(members & differs[each], axis=1)
    keys = np.ascontiguousarray(np.hstack([each.astype(np.uint32)[:, None].view(np.uint8), taken]))
    _, firsts, inverse = np.unique(keys.view(f"V{keys.shape[1]}"), return_index=True, return_inverse=True)
    batches = np.array_split(firsts, 1 + len(firsts) * len(row) // BATCH_CELLS)
    found = [function(np.where(members[some][:, players], row, background[each[some]])) for some in batches]
    return np.concatenate(found)[inverse.ravel()]
