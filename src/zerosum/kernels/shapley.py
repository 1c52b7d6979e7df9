"""Shapley's operator T, which replaces each state's value by that of its stage game.

Either player may be held to its policy. That makes T the operator of a best response, or with both
held, of the pair's own value.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from zerosum.kernels.arrays import (
    ROUNDING,
    Flags,
    Floats,
    GameArrays,
    Indices,
    Integers,
    read_ahead,
    signed,
)
from zerosum.kernels.backup import fill_stage, pair_value
from zerosum.kernels.jit import rule
from zerosum.kernels.lanes import LANES, lane_numbers
from zerosum.kernels.matrix_game import scratch_sizes, solve_stage
from zerosum.kernels.padding import MOST_ENTRIES, bundle_scratch_sizes, side_of, solve_bundle
from zerosum.kernels.threads import in_pieces, scratch_by_thread
from zerosum.kernels.vectors import copy, dot, extreme, fill, put_all_on
from zerosum.kernels.views import extent, split, window


class Point(NamedTuple):
    """Values, and policies that are greedy for them."""

    values: Floats
    row: Floats
    column: Floats
    row_chooses: bool
    column_chooses: bool
    basis: Flags
    """Each stage game's last basis: its rows, then its columns."""
    residual: Floats
    """T v - v, by position."""
    excess: Floats
    """By how much each state's stage game was left unsolved."""
    floats: Floats
    labels: Integers
    """With `floats`, each thread's scratch space."""


def starting_point(game: GameArrays, row: Floats | None, column: Floats | None) -> Point:
    """Return zero values. A player without a policy chooses, and starts on its first action."""
    states = len(game.pair_start) - 1
    rows, columns, pairs = (
        int((start[1:] - start[:-1]).max())
        for start in (game.row_start, game.column_start, game.pair_start)
    )
    alone, together = scratch_sizes(pairs, rows + columns), bundle_scratch_sizes(rows, columns)
    return Point(
        values=np.zeros(states + 1),
        row=_first_actions(game.row_start) if row is None else row.copy(),
        column=_first_actions(game.column_start) if column is None else column.copy(),
        row_chooses=row is None,
        column_chooses=column is None,
        basis=np.zeros(int(game.row_start[-1]) + int(game.column_start[-1]), np.bool_),
        residual=np.empty(states),
        excess=np.zeros(states),
        floats=scratch_by_thread(LANES * (pairs + 1) + max(alone[0], together[0])),
        labels=scratch_by_thread(max(alone[1], together[1], LANES)).view(np.int64),
    )


def _first_actions(start: Indices) -> Floats:
    policy = np.zeros(start[-1])
    policy[start[:-1]] = 1.0
    return policy


@in_pieces(sum, max, max, sum)
def sweep(
    first: int,
    last: int,
    worker: int,
    game: GameArrays,
    order: Indices,
    point: Point,
    slack: float,
    at_zero: bool,
) -> tuple[float, float, float, float]:
    """Overwrite the residuals and the choosing players' policies, to within `slack`.

    Return the sum and the largest of the residuals' sizes, the size of the numbers behind them, and
    their own sum. `at_zero` promises that every value is 0, so there is nothing to look ahead to.
    """
    sizes, floats = split(point.floats[worker], LANES)
    labels = point.labels[worker]
    contested = point.row_chooses and point.column_chooses
    total = largest = scale = net = 0.0
    for start in range(first, last, LANES):
        states = window(order, start, min(LANES, last - start))
        residuals = window(point.residual, start, len(states))
        if contested:
            _solve_states(game, states, point, slack, at_zero, residuals, sizes, floats, labels)
        for lane in range(len(states)):
            if not contested:
                residuals[lane], sizes[lane] = _reply(game, states[lane], point, floats)
            total, net = total + abs(residuals[lane]), net + residuals[lane]
            largest = max(largest, abs(residuals[lane]))
            scale = max(scale, sizes[lane] + abs(point.values[states[lane]]))
    return total, largest, scale, net


@rule
def _solve_states(
    game: GameArrays,
    states: Indices,
    point: Point,
    slack: float,
    at_zero: bool,
    residuals: Floats,
    sizes: Floats,
    floats: Floats,
    labels: Integers,
) -> None:
    """Solve a few states' stage games: all at once, and then one by one where that falls short."""
    most_rows = most_columns = used = 0
    for lane in range(len(states)):
        state = states[lane]
        rows, columns = extent(game.row_start, state)[1], extent(game.column_start, state)[1]
        most_rows, most_columns = max(most_rows, rows), max(most_columns, columns)
        matrix = window(floats, used, rows * columns)
        if at_zero:
            copy(split(game.reward, game.pair_start[state])[1], matrix)
        else:
            fill_stage(game, state, point.values, point.values[state], matrix)
        labels[lane], used = used, used + len(matrix)
    spare = split(floats, -(-used // LANES) * LANES)[1]

    together = len(states) > 1 and most_rows * most_columns <= MOST_ENTRIES
    if together:
        lanes = min(lane_numbers(), len(states) - 1)
        bundle = states[lanes]
        row_side = side_of(point.row, game.row_start, bundle, most_rows)
        column_side = side_of(point.column, game.column_start, bundle, most_columns)
        slacks = _with_rounding(slack, point.values[bundle])
        residuals[lanes], point.excess[bundle], sizes[lanes] = solve_bundle(
            floats, labels[lanes], row_side, column_side, slacks, spare, labels
        )

    used = 0
    for lane in range(len(states)):
        state = states[lane]
        row = window(point.row, *extent(game.row_start, state))
        column = window(point.column, *extent(game.column_start, state))
        matrix, used = window(floats, used, len(row) * len(column)), used + len(row) * len(column)
        if not together or point.excess[state] != 0.0:
            basis = split(point.basis, game.row_start[state] + game.column_start[state])[1]
            residuals[lane], point.excess[state], sizes[lane] = solve_stage(
                matrix,
                row,
                column,
                basis,
                _with_rounding(slack, point.values[state]),
                spare,
                labels,
            )


@rule
def _with_rounding(slack: float, value: float) -> float:
    return slack + 2 * ROUNDING * abs(value)


@rule
def _reply(game: GameArrays, state: int, point: Point, spare: Floats) -> tuple[float, float]:
    """Let the choosing player, if any, best-respond. Return the residual and its terms' size."""
    row = window(point.row, *extent(game.row_start, state))
    column = window(point.column, *extent(game.column_start, state))
    held, other = (column, row) if point.row_chooses else (row, column)
    held_stride, other_stride = (1, len(column)) if point.row_chooses else (len(column), 1)
    chooses = point.row_chooses or point.column_chooses
    first, origin = signed(game.pair_start[state]), point.values[state]
    payoffs, sizes = window(spare, 0, len(other)), window(spare, len(other), len(other))
    fill(window(spare, 0, 2 * len(other)), 0.0)
    for i in range(len(held)):
        for j in range(len(other) if held[i] > 0.0 else 0):
            if chooses or other[j] > 0.0:
                pair = first + i * held_stride + j * other_stride
                read_ahead(game, pair)
                term = held[i] * pair_value(game, pair, point.values, origin)
                payoffs[j] += term
                sizes[j] += abs(term)
    if chooses:
        put_all_on(extreme(payoffs, 1.0 if point.row_chooses else -1.0)[0], other)
    return dot(other, payoffs), dot(other, sizes)
