"""Stock rules: stamina, regeneration, damage and death, zones and auras."""

from gas.effects.combat import CombatSystem
from gas.effects.combat_reports import Damaged, Died
from gas.effects.damage import Damage, Heal
from gas.effects.encumbrance import Encumbrance, tune_encumbrance
from gas.effects.stamina import StaminaRules, has_enough_stamina, stamina_percent, tune_stamina
from gas.effects.vitals import Vitals

__all__ = [
    "CombatSystem",
    "Damage",
    "Damaged",
    "Died",
    "Encumbrance",
    "Heal",
    "StaminaRules",
    "Vitals",
    "has_enough_stamina",
    "stamina_percent",
    "tune_encumbrance",
    "tune_stamina",
]
