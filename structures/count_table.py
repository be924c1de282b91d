"""Counts of outcomes from an unbounded set, kept in a hash table that kernels can change.

An outcome is known by a 64-bit key built with ``extend``. Among a million outcomes, two share a key with a
probability of 3 in 100 million.
"""

import numpy as np
from numpy.typing import NDArray

from gramzoo.structures.compiled import bare_kernel, kernel

CountTable = NDArray[np.void]
"""A power of two of slots, empty where the count is zero, and then one record that counts the slots in use."""

_SLOT = np.dtype([("key", np.int64), ("count", np.float64)])


@bare_kernel
def extend(key: int, symbol: int) -> int:
    """The key of a sequence with one more symbol, which may itself be a key. This is SplitMix64's mixing."""
    bits = (np.uint64(key) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(symbol)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@kernel
def empty_table() -> CountTable:
    """A table with no room yet; see ``with_room``."""
    return np.zeros(2, dtype=_SLOT)


@bare_kernel
def find(table: CountTable, key: int) -> int:
    """The slot that holds a key, or else the empty one that would."""
    mask = len(table) - 2
    slot = key & mask
    while table[slot]["count"] != 0 and table[slot]["key"] != key:
        slot = (slot + 1) & mask
    return slot


@bare_kernel
def count_of(table: CountTable, key: int) -> float:
    """A key's count; zero if it is absent."""
    return table[find(table, key)]["count"]


@bare_kernel
def add(table: CountTable, key: int, change: float) -> float:
    """Change a key's count and return the new one. A count that reaches zero frees its slot."""
    slot = find(table, key)
    before = table[slot]["count"]
    after = before + change
    table[slot]["key"] = key
    table[slot]["count"] = after
    table[-1]["count"] += int(after != 0) - int(before != 0)
    if after == 0:
        # Keys that were pushed past this slot move back, so that no search stops early at the hole.
        mask = len(table) - 2
        later = (slot + 1) & mask
        while table[later]["count"] != 0:
            if (later - table[later]["key"]) & mask >= (later - slot) & mask:
                table[slot] = table[later]
                table[later]["count"] = 0.0
                slot = later
            later = (later + 1) & mask
    return after


@kernel
def with_room(table: CountTable, keys: int) -> CountTable:
    """The table itself, or a larger copy, such that ``keys`` more keys leave it two thirds empty."""
    slots = len(table) - 1
    while slots < 3 * (table[-1]["count"] + keys):
        slots *= 2
    if slots == len(table) - 1:
        return table
    larger = np.zeros(slots + 1, dtype=_SLOT)
    for slot in range(len(table) - 1):
        if table[slot]["count"] != 0:
            add(larger, table[slot]["key"], table[slot]["count"])
    return larger
