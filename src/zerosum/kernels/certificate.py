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
from zerosum.kernels.views import extent, window

LONGEST_HORIZON = 1e12
"""Past this many expected moves, float64 can prove next to nothing."""

SMALLEST = 2.0**-1000
"""Covers underflow, whose error is not relative."""


def guarantee(
    game: GameArrays, groups: Groups, horizon: float, sign: float, policy: Floats, values: Floats
) -> Floats:
    """Return what a row policy (`sign` 1) secures or a column policy (-1) concedes, by state."""
    shortfall = shortfalls(game, sign, policy, values)
    spread_to_ancestors(game, groups, shortfall)
    moves = horizon / (1 - 64 * ROUNDING * horizon)  # Probabilities sum to 1 only up to rounding.
    return (values - sign * moves * shortfall)[:-1]


def shortfalls(game: GameArrays, sign: float, policy: Floats, values: Floats) -> Floats:
    """Return an upper bound, at least 0, on how far one move falls short of each value."""
    shortfall = np.zeros_like(values)
    span = cut(0, len(values) - 1, len(game.probability))
    most_replies = int(np.diff(game.column_start if sign > 0 else game.row_start).max())
    scratch = scratch_by_thread(2 * most_replies)
    share(_fill_shortfalls, span, (game, sign, policy, values, shortfall, scratch))
    return shortfall


@kernel
def _fill_shortfalls(
    first: int,
    last: int,
    worker: int,
    game: GameArrays,
    sign: float,
    policy: Floats,
    values: Floats,
    shortfall: Floats,
    scratch: Floats,
) -> None:
    start = game.row_start if sign > 0 else game.column_start
    reply_start = game.column_start if sign > 0 else game.row_start
    spare = scratch[worker]
    for state in range(first, last):
        mix, origin = window(policy, *extent(start, state)), values[state]
        first_pair, replies = signed(game.pair_start[state]), extent(reply_start, state)[1]
        own_stride, reply_stride = (replies, 1) if sign > 0 else (1, len(mix))
        totals, errors = window(spare, 0, replies), window(spare, replies, replies)
        fill(window(spare, 0, 2 * replies), 0.0)
        for action in range(len(mix)):
            for reply in range(replies if mix[action] > 0.0 else 0):
                pair = first_pair + action * own_stride + reply * reply_stride
                read_ahead(game, pair)
                gain, size, terms = _gain(game, pair, values, origin)
                totals[reply] += mix[action] * gain
                errors[reply] += mix[action] * size * (terms + len(mix) + 8)
        worst = 0.0
        for reply in range(replies):
            total, error = totals[reply], errors[reply]
            loss = ROUNDING * error - sign * total + (SMALLEST if 0.0 < error < 1e-280 else 0.0)
            worst = max(worst, loss) if loss == loss else math.inf
        # This covers sums of probabilities that miss 1 by rounding, and the final subtraction.
        shortfall[state] = worst + 8 * ROUNDING * abs(origin)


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
    reward, decay = window(game.reward, pair, 1)[0], (1.0 - game.discount) * origin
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
