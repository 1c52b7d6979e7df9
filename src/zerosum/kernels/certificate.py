"""Bounds that hold whatever produced the policy and the values.

For any values v, suppose that in every state within reach, one move of the row policy against any
column action falls short of v by at most d. Then the policy guarantees v - d H, where H bounds the
expected discounted number of moves. The column player's bound is the mirror image.

The shortfalls are computed apart from the solver, in strict arithmetic, and each is raised by a
bound on its own rounding error.
"""

from __future__ import annotations

import math

import numpy as np

from zerosum.kernels.arrays import ROUNDING, Floats, GameArrays, outcomes, read_ahead, signed
from zerosum.kernels.bundles import as_lanes, in_lane
from zerosum.kernels.graph import Groups, spread_to_ancestors
from zerosum.kernels.jit import kernel, routine, rule
from zerosum.kernels.lanes import LANES
from zerosum.kernels.threads import cut, scratch_by_thread, share
from zerosum.kernels.vectors import fill
from zerosum.kernels.views import extent, split, window

LONGEST_HORIZON = 1e12
"""Past this many expected moves, float64 can prove next to nothing."""

SMALLEST = 2.0**-1000
"""Covers underflow, whose error is not relative."""


Policies = tuple[Floats | None, Floats | None]
"""The row policy and the column policy, flat. One that is None is not certified."""


def guarantees(
    game: GameArrays, groups: Groups, horizon: float, policies: Policies, values: Floats
) -> list[Floats]:
    """Return what the row policy secures and what the column policy concedes at most, by state."""
    moves = horizon / (1 - 64 * ROUNDING * horizon)  # Probabilities sum to 1 only up to rounding.
    bounds, found = [], shortfalls(game, policies, values)
    for sign, policy, shortfall in zip((1, -1), policies, found, strict=True):
        if policy is not None:
            spread_to_ancestors(game, groups, shortfall)
            bounds.append((values - sign * moves * shortfall)[:-1])
    return bounds


def shortfalls(game: GameArrays, policies: Policies, values: Floats) -> Floats:
    """Return, for each policy, a bound of at least 0 on how far one move falls short of a value."""
    flats = [  # Copies, so that read-only arrays need no kernel of their own.
        np.zeros(start[-1]) if own is None else own.copy()
        for own, start in zip(policies, (game.row_start, game.column_start), strict=True)
    ]
    found = np.zeros((2, len(values)))
    scratch = scratch_by_thread(2 * int(np.diff(game.column_start).max()))
    span = cut(0, len(values) - 1, len(game.probability))
    share(_fill_shortfalls, span, (game, *flats, values, found, scratch))
    return found


@kernel
def _fill_shortfalls(
    first: int,
    last: int,
    worker: int,
    game: GameArrays,
    row: Floats,
    column: Floats,
    values: Floats,
    found: Floats,
    scratch: Floats,
) -> None:
    for state in range(first, last):
        x = window(row, *extent(game.row_start, state))
        y = window(column, *extent(game.column_start, state))
        origin, pair = values[state], signed(game.pair_start[state])
        sums = window(scratch[worker], 0, 2 * len(y))
        fill(sums, 0.0)
        totals, errors = split(sums, len(y))  # Against each column. Rows are summed as they come.
        secured = conceded = 0.0
        for i in range(len(x)):
            total = error = 0.0
            for j in range(len(y)):
                if x[i] > 0.0 or y[j] > 0.0:
                    read_ahead(game, pair + j)
                    gain, size, terms = _gain(game, pair + j, values, origin)
                    totals[j] += x[i] * gain
                    errors[j] += x[i] * size * (terms + len(x) + 8)
                    total += y[j] * gain
                    error += y[j] * size * (terms + len(y) + 8)
            conceded, pair = _worse(conceded, total, error), pair + len(y)
        for j in range(len(y)):
            secured = _worse(secured, -totals[j], errors[j])
        # This covers sums of probabilities that miss 1 by rounding, and the final subtraction.
        margin = 8 * ROUNDING * abs(origin)
        found[0, state], found[1, state] = secured + margin, conceded + margin


@rule
def _worse(worst: float, loss: float, error: float) -> float:
    """Return the larger of `worst` and the most that a computed `loss` can truly be."""
    loss += ROUNDING * error + (SMALLEST if 0.0 < error < 1e-280 else 0.0)
    return max(worst, loss) if loss == loss else math.inf


@rule
def _gain(game: GameArrays, pair: int, values: Floats, origin: float) -> tuple[float, float, int]:
    """Return Q[v] - origin for one pair, the sum of its terms' sizes, and their number."""
    probabilities, targets = outcomes(game, pair)
    future, size, done = 0.0, 0.0, 0
    if game.dense:
        future, size, done = _whole_lanes(probabilities, values, origin)
    for k in range(max(done, 0), len(targets)):
        term = probabilities[k] * (values[targets[k]] - origin)
        future, size = future + term, size + abs(term)
    reward, decay = game.reward[np.uint32(pair)], (1.0 - game.discount) * origin
    size = abs(reward) + abs(decay) + game.discount * size
    return reward - decay + game.discount * future, size, len(targets)


@routine
def _whole_lanes(probabilities: Floats, values: Floats, origin: float) -> tuple[float, float, int]:
    """Sum all but the last few terms of a dense line. The error bound suits any order."""
    chances, ahead = as_lanes(probabilities), as_lanes(values)
    futures = sizes = future = size = 0.0
    for k in range(len(chances)):
        terms = chances[k] * (ahead[k] - origin)
        futures, sizes = futures + terms, sizes + abs(terms)
    for lane in range(LANES):
        future, size = future + in_lane(futures, lane), size + in_lane(sizes, lane)
    return future, size, LANES * len(chances)
