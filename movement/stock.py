"""The classes of this layer that every library gets."""

from gas.stock import Stock

STOCK = Stock()
