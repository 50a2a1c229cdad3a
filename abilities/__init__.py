"""Stock abilities, and targeting."""

from gas.abilities.latch_tap import LatchTap
from gas.abilities.sprint import Sprint
from gas.abilities.tag_windows import TagWindows, tag_window

__all__ = ["LatchTap", "Sprint", "TagWindows", "tag_window"]
