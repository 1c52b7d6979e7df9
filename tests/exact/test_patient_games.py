"""Discounts near 1, where a rough linear solve can send the values far astray."""

import numpy as np
import pytest

import zerosum as zs
from tests.oracles import (
    Model,
    assert_certificate_is_sound,
    exact_values,
    random_model,
    random_policies,
)


def patient_model(seed):
    rng = np.random.default_rng(seed)
    model = random_model(seed, 40, 6, (0.9, 0.99, 0.999, 0.99999, 0.9999999))
    if seed % 7:
        return model
    return model._replace(reward=[m * 10.0 ** rng.integers(-6, 7, m.shape) for m in model.reward])


@pytest.mark.parametrize("seed", [9, 1442])  # Inexact policy iteration cycles on these.
def test_a_best_response_is_the_best(seed):
    model = patient_model(seed)
    row = random_policies(model, seed)[0]
    expected = exact_values(model, row=row).astype(float)
    np.testing.assert_allclose(zs.evaluate(model.game(), row=row).value, expected, rtol=1e-8)


def test_only_groups_that_play_cannot_leave_are_closed():
    stays, moves_on = np.eye(3), np.eye(3)[[1, 1, 2]]
    rewards = np.arange(3.0).reshape(3, 1, 1)

    def closed(law):
        return zs.Game.from_arrays(rewards, law[:, None, None], 0.9, may_end=True).groups.closed

    assert (closed(stays), closed(moves_on), closed(0.5 * stays)) == (3, 2, 0)


@pytest.mark.parametrize("offset", [0.0, 10.0])
def test_a_closed_game_is_solved_whatever_its_mean_reward(offset):
    rng = np.random.default_rng(0)
    reward, law = rng.normal(size=(9, 3, 3)), rng.dirichlet(np.ones(9), (9, 3, 3))
    model = Model(list(reward + offset), list(law), 0.99)
    solution = zs.solve(model.game())
    assert solution.gap <= 1e-10 * np.abs(solution.value).max()
    assert_certificate_is_sound(model, solution)
