"""The kernel of exact interventional Shapley values: all rows and all background rows go down a tree together.

Each player on the path has a *slot*. A row *fails* a slot if one of that player's tests sends it off the path, and its
*pattern* is the slots that it fails. A mix of a row and a background row reaches a leaf only if no slot is failed by
both. Then each of the background row's p slots gains (p−1)!·q!/(p+q)! of the leaf, and each of the row's q slots loses
p!·(q−1)!/(p+q)!. That is worked out once for each pair of patterns.

Only the patterns that occur are numbered, afresh at each level, so no table grows as a power of the depth.
Number 0 is for rows that no background row can take any further. They are dropped.
"""

from typing import NamedTuple

import numpy as np
from numpy import uintp
from scipy.special import beta

from ...compiled import called_by_compiled, compiled, lowest_bit
from ...trees.ensemble import FIELDS, LEFT, RIGHT, TEST, THRESHOLD, Trees
from .vectors import LANES, plus_times, read, write, zeros

# What the walk remembers at each level of its path.
N_NOTES = 7
NODE, NEXT_SIDE, PLAYER, N_SLOTS, OPENS_SLOT, N_ROWS, N_PATTERNS = range(N_NOTES)


class Rows(NamedTuple):
    numbers: np.ndarray  # [level, place]: the rows that are still walking.
    keys: np.ndarray  # [level, place]: twice the row's pattern, plus the side that it takes.
    in_use: np.ndarray  # [level, key]
    pattern_of: np.ndarray  # [key]: the pattern at the child that is being entered.
    sides: np.ndarray  # [row]
    sums: np.ndarray  # [row, slot]: what it has gained since the slot was opened.


class Patterns(NamedTuple):
    fails: np.ndarray  # [level, pattern, slot]. Slots beyond the path's hold leftovers, which are never passed on.
    sizes: np.ndarray  # [level, pattern]
    partners: np.ndarray  # [level, pattern, word]: a bit for each background row that fails none of the same slots.
    gains: np.ndarray  # [pattern, slot], at a leaf.
    weights: np.ndarray  # [q, p, gain or loss]


class Others(NamedTuple):
    """The background rows. The first with each pattern leads the rest."""

    sides: np.ndarray  # [level, row]
    failed_before: np.ndarray  # [level, row]: this level's slot, at an earlier level.
    fails: np.ndarray  # [row, slot]
    sizes: np.ndarray  # [level, row]
    leaders: np.ndarray  # [level, row]
    first_with: np.ndarray  # [twice the leader, plus whether it fails this level's slot]
    n_led: np.ndarray  # [row]
    bits: np.ndarray  # [passes this level's slot, or leads; word]


class Room(NamedTuple):
    path: np.ndarray
    slot_of: np.ndarray  # [player], or −1.
    rows: Rows
    patterns: Patterns
    others: Others

    @classmethod
    def of(cls, n_rows: int, n_others: int, n_players: int, depth: int) -> "Room":
        # Pattern 0, and one for each row. Below the root both sides have a pattern, even with one row.
        levels, n, words = depth + 1, max(n_rows, 2) + 1, -(-n_others // 64)
        width = -(-min(levels, n_players) // LANES) * LANES
        q, p = np.ogrid[: width + 1, : width + 1]
        weights = np.dstack([(p > 0) * beta(p.clip(1), q + 1), (q > 0) * beta(p + 1, q.clip(1))])
        rows = Rows(
            numbers=np.zeros((levels, n), np.uint32),
            keys=np.zeros((levels, n), np.uint32),
            in_use=np.zeros((levels, 2 * n), np.uint8),
            pattern_of=np.zeros(2 * n, np.uint32),
            sides=np.zeros(n_rows, np.uint8),
            sums=np.zeros((n_rows, width)),
        )
        patterns = Patterns(
            fails=np.zeros((levels, n, width), np.float32),
            sizes=np.zeros((levels, n), np.uint32),
            partners=np.zeros((levels, n, words), np.int64),
            gains=np.zeros((n, width)),
            weights=weights,
        )
        patterns.partners[0, 1] = -1
        others = Others(
            sides=np.zeros((levels, n_others), np.uint8),
            failed_before=np.zeros((levels, n_others), np.uint8),
            fails=np.zeros((n_others, width)),
            sizes=np.zeros((levels, n_others), np.uint32),
            leaders=np.zeros((levels, n_others), np.uint32),
            first_with=np.zeros(2 * n_others, np.uint32),
            n_led=np.zeros(n_others),
            bits=np.zeros((2, words), np.int64),
        )
        return cls(np.zeros((levels, N_NOTES), np.int64), np.full(n_players, -1), rows, patterns, others)

    @staticmethod
    def bytes_per_row(n_others: int, n_players: int, depth: int) -> int:
        return (depth + 5) * (4 * (min(depth, n_players) + LANES) + n_others // 8 + 22)


@compiled
def walk_tree(
    trees: Trees,
    exits: np.ndarray,
    tree: int,
    output: int,
    X: np.ndarray,
    background: np.ndarray,
    player_of: np.ndarray,
    room: Room,
    values: np.ndarray,
) -> None:
    """Add to `values[player, row]` the sum over the background. `X` and `background` are columns × rows."""
    path, slot_of, rows, patterns, others = room
    start, level = trees.starts[tree], 0
    path[0, NODE] = path[0, NEXT_SIDE] = 0
    path[0, N_PATTERNS] = 2
    while level >= 0 and trees.starts[tree + 1] > start:
        at, side = FIELDS * (start + path[level, NODE]), path[level, NEXT_SIDE]
        ends = exits[start - trees.starts[0] + path[level, NODE]]
        if side == 0:
            player = player_of[trees.splits[at + TEST] % len(X)]
            n_slots, opens = path[level - 1, N_SLOTS] if level else 0, slot_of[player] < 0
            if opens:
                slot_of[player] = n_slots
            path[level, PLAYER], path[level, N_SLOTS], path[level, OPENS_SLOT] = player, n_slots + opens, opens
            _take_sides(trees, start, at, ends, X, rows.sides)
            _take_sides(trees, start, at, ends, background, others.sides[level])
            path[level, N_ROWS] = _arrive(rows, path, level, slot_of[player])
            for other in range(background.shape[1]):
                others.failed_before[level, other] = not opens and others.fails[other, slot_of[player]] > 0
        player, n_rows = path[level, PLAYER], path[level, N_ROWS]
        slot = slot_of[player]
        if side == 2:
            for other in range(background.shape[1]):
                others.fails[other, slot] = others.failed_before[level, other]
            if path[level, OPENS_SLOT]:
                slot_of[player] = -1
                for row in rows.numbers[level, :n_rows]:
                    values[uintp(player), row] += rows.sums[row, uintp(slot)]
            level -= 1
            continue
        path[level, NEXT_SIDE] += 1
        _narrow_background(others, level, slot, side)
        n_patterns = _narrow_patterns(patterns, rows, others.bits[0], path, level, slot, side)
        child = ends[side]
        if child < 0:
            _gains_at_leaf(patterns, others, level + 1, n_patterns, path[level, N_SLOTS])
            _hand_out(patterns.gains, rows, path, level, trees.leaves[start + tree + ~child, output])
        elif n_patterns > 1:
            level += 1
            path[level, NODE], path[level, NEXT_SIDE], path[level, N_PATTERNS] = child, 0, n_patterns


@called_by_compiled
def _take_sides(trees: Trees, start: int, at: int, ends: np.ndarray, columns: np.ndarray, sides: np.ndarray) -> None:
    splits, thresholds, n_columns = trees.splits, trees.thresholds, len(columns)
    column, threshold, test = columns[splits[at + TEST] % n_columns], thresholds[at + THRESHOLD], splits[at + TEST]
    for row in range(len(column)):
        sides[row] = _goes_right(column[row], threshold, test < n_columns)
    if splits[at + LEFT] != ends[0] or splits[at + RIGHT] != ends[1]:
        for row in range(len(column)):
            node = splits[uintp(at + sides[row])]
            while (node != ends[0]) & (node != ends[1]):
                on = FIELDS * (start + node)
                side = _goes_right(column[row], thresholds[uintp(on + THRESHOLD)], splits[uintp(on + TEST)] < n_columns)
                node = splits[uintp(on + side)]
            sides[row] = node == ends[1]


@called_by_compiled
def _goes_right(value: float, threshold: float, gaps_go_right: bool) -> bool:
    return (value > threshold) | (gaps_go_right & (value != value))


@called_by_compiled
def _arrive(rows: Rows, path: np.ndarray, level: int, slot: int) -> int:
    """List the rows that reach a split, with their keys."""
    numbers, keys, in_use, count = rows.numbers[level], rows.keys[level], rows.in_use[level], 0
    for old in range(2 * path[level, N_PATTERNS]):
        in_use[old] = 0
    if level == 0:
        for row in range(len(rows.sides)):
            numbers[row], keys[row] = row, 2 + rows.sides[row]
        in_use[2] = in_use[3] = 1
        count = len(rows.sides)
    else:
        earlier_numbers, earlier_keys = rows.numbers[level - 1], rows.keys[level - 1]
        for place in range(path[level - 1, N_ROWS]):
            row, pattern = earlier_numbers[place], rows.pattern_of[earlier_keys[place]]
            key = uintp(2 * pattern + rows.sides[row])
            numbers[uintp(count)], keys[uintp(count)], in_use[key] = row, key, 1
            count += pattern != 0
    for place in range(count * path[level, OPENS_SLOT]):
        rows.sums[numbers[place], uintp(slot)] = 0
    return count


@called_by_compiled
def _narrow_background(others: Others, level: int, slot: int, side: int) -> None:
    leaders, before, sides, bits = others.leaders[level], others.failed_before[level], others.sides[level], others.bits
    for word in range(bits.shape[1]):
        bits[0, word] = bits[1, word] = 0
    for other in range(len(leaders) - 1, -1, -1):
        others.first_with[uintp(2 * leaders[other] + (before[other] | (sides[other] != side)))] = other
    for other in range(len(leaders)):
        fails = before[other] | (sides[other] != side)
        others.fails[other, uintp(slot)] = fails
        others.sizes[level + 1, other] = others.sizes[level, other] + fails - before[other]
        others.leaders[level + 1, other] = leader = others.first_with[uintp(2 * leaders[other] + fails)]
        others.n_led[other] = 0
        others.n_led[leader] += 1
        bits[0, other >> 6] |= np.int64(fails == 0) << (other & 63)
        bits[1, other >> 6] |= np.int64(leader == other) << (other & 63)


@called_by_compiled
def _narrow_patterns(
    patterns: Patterns, rows: Rows, passing: np.ndarray, path: np.ndarray, level: int, slot: int, side: int
) -> int:
    """Number the patterns at a child, and say which each key becomes."""
    fails, sizes, partners = patterns.fails[level], patterns.sizes[level], patterns.partners[level]
    new_fails, new_sizes = patterns.fails[level + 1], patterns.sizes[level + 1]
    new_partners, in_use, width = patterns.partners[level + 1], rows.in_use[level], fails.shape[1]
    n_slots, is_old_slot, count = path[level, N_SLOTS], path[level, OPENS_SLOT] == 0, 1
    for old in range(1, path[level, N_PATTERNS]):
        had_failed = is_old_slot & (fails[uintp(old), uintp(slot)] > 0)
        follows, strays = uintp(2 * old + side), uintp(2 * old + 1 - side)
        for failing in range(2):
            is_used = in_use[strays] | (in_use[follows] & had_failed) if failing else in_use[follows] & (not had_failed)
            number = 0
            if is_used:
                new, any_partner = uintp(count), 0
                for word in range(len(passing)):
                    new_partners[new, word] = partners[uintp(old), word] & (passing[word] | (failing - 1))
                    any_partner |= new_partners[new, word]
                for lane in range(0, n_slots, LANES):
                    write(new_fails, count * width + lane, read(fails, old * width + lane))
                new_fails[new, uintp(slot)], new_sizes[new] = failing, sizes[uintp(old)] + failing - had_failed
                number = count * (any_partner != 0)
                count += any_partner != 0
            rows.pattern_of[strays if failing else follows] = number
        rows.pattern_of[follows] = rows.pattern_of[strays if had_failed else follows]
    return count


@called_by_compiled
def _gains_at_leaf(patterns: Patterns, others: Others, level: int, n_patterns: int, n_slots: int) -> None:
    """For a leaf that holds 1."""
    fails, partners, width = patterns.fails[level], patterns.partners[level], patterns.gains.shape[1]
    leading, sizes = others.bits[1], others.sizes[level]
    for lane in range(0, n_slots, LANES):
        for pattern in range(1, n_patterns):
            weights, gains, loss = patterns.weights[patterns.sizes[level, uintp(pattern)]], zeros(), 0.0
            for word in range(len(leading)):
                left = partners[uintp(pattern), word] & leading[word]
                while left:
                    other = 64 * word + lowest_bit(left)
                    left &= left - 1
                    size, count = sizes[uintp(other)], others.n_led[uintp(other)]
                    gains = plus_times(gains, read(others.fails, other * width + lane), count * weights[size, 0])
                    loss += count * weights[size, 1]
            at = pattern * width + lane
            write(patterns.gains, at, plus_times(gains, read(fails, at), -loss))


@called_by_compiled
def _hand_out(gains: np.ndarray, rows: Rows, path: np.ndarray, level: int, leaf: float) -> None:
    numbers, keys, width = rows.numbers[level], rows.keys[level], gains.shape[1]
    for lane in range(0, path[level, N_SLOTS], LANES):
        for place in range(path[level, N_ROWS]):
            at, own = numbers[place] * width + lane, rows.pattern_of[keys[place]] * width + lane
            write(rows.sums, at, plus_times(read(rows.sums, at), read(gains, own), leaf))
