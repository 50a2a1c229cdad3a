"""The classes of this layer that every library gets."""

from gas.npc.scenarios import Scenarios
from gas.stock import Stock

STOCK = Stock(systems=[Scenarios])
