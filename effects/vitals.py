"""The stock health attributes."""

from gas.attribute_set import Attribute, AttributeSet


class Vitals(AttributeSet):
    """Health, as a pool."""

    MaxHealth = Attribute(100, min=0)
    Health = Attribute(100, min=0, max=MaxHealth)
