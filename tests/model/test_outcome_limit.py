import pytest

import zerosum as zs


def test_one_pair_may_have_as_many_outcomes_as_the_limit_and_no_more(monkeypatch):
    def game(count):
        def outcomes(state, row, column):
            return [(1 / count, 0.0, state)] * count if row == "b" else [(1.0, 0.0, state)]

        return zs.Game.from_rules(0, lambda state: (["a", "b", "c"], ["x"]), outcomes, 0.9)

    monkeypatch.setattr(zs.limits, "states", 50)
    assert len(game(50).states) == 1
    with pytest.raises(zs.ZerosumError, match=r"'b', 'x'.*the outcomes pass the limit of 50"):
        game(51)
