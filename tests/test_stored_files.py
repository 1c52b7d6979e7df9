"""Files in `stored` were written by version 0.1. Never write them again: add new ones."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import zerosum as zs
from zerosum.learners import MinimaxQ

STORED = Path(__file__).parent / "stored"


def test_a_game_opens_whole():
    stored, fresh = zs.load(STORED / "game.npz"), zs.games.random(5, 2, 3, seed=3)
    for found, expected in zip(stored.arrays, fresh.arrays, strict=True):
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("full", {"feedback": "full", "steps": 80}),
        ("sampled", {"seed": 1, "steps": 5000}),
        ("minimax", {"row": MinimaxQ(), "column": MinimaxQ(), "seed": 1, "steps": 5000}),
    ],
)
def test_a_checkpoint_goes_on_as_an_unbroken_run(name, settings, tmp_path):
    game, path = zs.load(STORED / "game.npz"), shutil.copy(STORED / f"{name}.checkpoint", tmp_path)
    seen = []
    resumed = zs.learn(game, checkpoint=path, callback=seen.append, **settings)
    whole = zs.learn(game, **settings)
    assert len(seen) < len(whole.history["step"])
    np.testing.assert_allclose(resumed.history["gap"], whole.history["gap"], rtol=0, atol=1e-9)
    np.testing.assert_allclose(resumed.row, whole.row, rtol=0, atol=1e-9)


def test_an_agent_keeps_what_it_learned():
    assert np.argmax(zs.Agent.load(STORED / "player.agent").policy(0)) == 1
