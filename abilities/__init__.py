"""Stock abilities, and targeting."""

from gas.abilities.latch_tap import LatchTap
from gas.abilities.sprint import Sprint

__all__ = ["LatchTap", "Sprint"]
