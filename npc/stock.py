"""The classes of this layer that every library gets."""

from gas.npc.brains import Brains
from gas.npc.scenarios import Scenarios
from gas.stock import Stock

STOCK = Stock(systems=[Brains, Scenarios])
