"""Algorithm 1 of Wei, Lee, Zhang and Luo (COLT 2021), to the letter."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from zerosum.checks import fraction, positive_number, whole_number
from zerosum.errors import InvalidSettingError
from zerosum.kernels.arrays import Floats
from zerosum.kernels.views import window
from zerosum.learners import sampled_published_ogda
from zerosum.learners.actor_critic import critic_step, optimistic_step
from zerosum.learners.base import Learner
from zerosum.learners.full_feedback import Feedback, FullRules, FullSeat, lanewise
from zerosum.learners.sampled_feedback import SampledRules, SampledSeat


@dataclass(frozen=True)
class PublishedOGDA(Learner):
    """Optimistic gradient steps of one constant size, with the paper's slow critic.

    Attributes:
        step_size: η, per unit of reward.
        block: L, the moves between two updates. Sampled feedback needs it.
        exploration: The weight on uniform play. Sampled feedback needs it.
    """

    name = "published-ogda"
    step_size: float
    block: int | None = None
    exploration: float | None = None

    def __post_init__(self) -> None:
        positive_number("step_size", self.step_size)
        if self.block is not None:
            whole_number("block", self.block)
        if self.exploration is not None:
            fraction("exploration", self.exploration)

    def full_rules(self, seat: FullSeat) -> FullRules:
        memory = Memory(seat.played.copy(), float(self.step_size), 2 * seat.game.effective_horizon)
        return FullRules(memory.anchor, memory, update)

    def sampled_rules(self, seat: SampledSeat) -> SampledRules:
        if self.block is None or self.exploration is None:
            raise InvalidSettingError(
                "With sampled feedback, PublishedOGDA needs both block (the moves between two "
                "updates) and exploration (the weight on uniform play), such as block=10000 and "
                "exploration=0.05. Give them, use feedback='full', or use OGDA, which needs "
                "neither."
            )
        settings = float(self.step_size), int(self.block), float(self.exploration)
        return sampled_published_ogda.fresh_rules(seat, *settings)


class Memory(NamedTuple):
    anchor: Floats
    step_size: float
    horizon: float


@lanewise
def update(memory: Memory, record: Any, seen: Feedback) -> float:
    anchor = window(memory.anchor, seen.start, len(seen.played))
    optimistic_step(anchor, seen.played, memory.step_size, seen.gradient)
    return critic_step(seen.value, seen.payoff, seen.round, memory.horizon)
