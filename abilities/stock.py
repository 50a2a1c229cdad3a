"""The classes of this layer that every library gets."""

from gas.abilities.latch_tap import LatchTap
from gas.abilities.sprint import Sprint
from gas.abilities.tag_windows import TagWindows
from gas.abilities.targeting import TargetingSystem
from gas.stock import Stock

STOCK = Stock(scripts=[LatchTap, Sprint, TagWindows], systems=[TargetingSystem])
