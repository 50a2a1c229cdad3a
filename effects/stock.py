"""The classes of this layer that every library gets."""

from gas.effects.aura_system import AuraSystem
from gas.effects.combat import CombatSystem
from gas.effects.damage import Damage, Heal
from gas.effects.encumbrance import Encumbrance
from gas.effects.regeneration import RegenerationSystem
from gas.effects.stamina import StaminaRules
from gas.effects.vitals import Vitals
from gas.stock import Stock

STOCK = Stock(
    attribute_sets=[Vitals],
    calculations=[Damage, Heal],
    systems=[CombatSystem, RegenerationSystem, StaminaRules, Encumbrance, AuraSystem],
)
