"""The classes of this layer that every library gets."""

from gas.movement.attributes import MotionAttributeSet
from gas.movement.distance_system import DistanceMatching
from gas.movement.space import Space
from gas.movement.sprint import Sprinting
from gas.movement.system import Movement
from gas.stock import Stock

STOCK = Stock(
    attribute_sets=[MotionAttributeSet], systems=[Movement, Sprinting, Space, DistanceMatching]
)
