"""Loops over short vectors. NumPy's own versions allocate, or take seconds to compile."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from zerosum.kernels.arrays import Floats
from zerosum.kernels.jit import rule
from zerosum.kernels.lanes import choose


@rule
def fill(vector: NDArray[Any], value: float) -> None:
    for i in range(len(vector)):
        vector[i] = value


@rule
def copy(source: NDArray[Any], destination: NDArray[Any]) -> None:
    """Overwrite `destination` with the start of `source`."""
    for i in range(len(destination)):
        destination[i] = source[i]


@rule
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@rule
def copy_if(wanted: bool, source: Floats, destination: Floats) -> None:
    """Like `copy`, in the lanes in which it is `wanted`."""
    for i in range(len(destination)):
        destination[i] = choose(wanted, source[i], destination[i])


@rule
def extreme(vector: Floats, sign: float) -> tuple[int, float]:
    """Return the first position at which `sign * vector` is largest, and the entry there."""
    position, best = 0, sign * vector[0]
    for i in range(1, len(vector)):
        position, best = choose(sign * vector[i] > best, i, position), max(best, sign * vector[i])
    return position, sign * best


@rule
def best_index(vector: Floats, sign: float) -> int:
    """Return the first position at which `sign * vector` is largest."""
    return extreme(vector, sign)[0]


@rule
def put_all_on(action: int, policy: Floats) -> None:
    for i in range(len(policy)):
        policy[i] = choose(i == action, 1.0, 0.0)


@rule
def normalise(weights: Floats) -> bool:
    """Drop negative weights and scale the rest to sum to 1. Return whether that was possible."""
    total = 0.0
    for i in range(len(weights)):
        weights[i] = max(0.0, weights[i])
        total += weights[i]
    for i in range(len(weights)):
        weights[i] /= total
    return (total > 0.0) & (total < 1e300)
