"""The classes of this layer that every library gets."""

from gas.effects.vitals import Vitals
from gas.stock import Stock

STOCK = Stock(attribute_sets=[Vitals])
