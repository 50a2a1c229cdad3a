"""`Damage` and `Heal`, the stock executions."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pydantic import Field

from gas.calculations import Execution
from gas.definitions import DeclaredTag, Magnitude
from gas.effects.combat import CombatSystem

if TYPE_CHECKING:
    from librt.vecs import vec

    from gas.engine.spec import Spec
    from gas.system import Rows
    from gas.world import World


class Damage(Execution):
    """Take Health from the target, through its armour and shields."""

    shorthand = "amount"

    amount: Magnitude = Field(description="Before armour. Nothing happens at 0 or below.")
    type: DeclaredTag = Field(
        default="Damage.Physical", description="A tag; `damage_types` says what stops it."
    )
    lifesteal: bool = Field(default=True, description="Whether the source's Lifesteal counts.")
    thorns: bool | None = Field(
        default=None, description="Whether Thorns answer it. By default, unless it is periodic."
    )

    def for_runs(self, world: World) -> Callable[[Spec, list[vec[float]]], None]:
        combat = world.system(CombatSystem)
        hurt, kind = combat.hits.hurt, combat.damage_type(self.type)
        steals, thorns = self.lifesteal, self.thorns

        def execute(spec: Spec, magnitudes: list[vec[float]]) -> None:
            hurt(
                kind, spec, magnitudes[0], steals, spec.effect.instant if thorns is None else thorns
            )

        return execute

    def rebounds(self, world: World) -> Callable[[Rows, Rows], Rows]:
        return world.system(CombatSystem).hits.rebounds


class Heal(Execution):
    """Give Health to the target, unless it is dead."""

    shorthand = "amount"

    amount: Magnitude = Field(description="Nothing happens at 0 or below.")

    def for_runs(self, world: World) -> Callable[[Spec, list[vec[float]]], None]:
        heal = world.system(CombatSystem).hits.heal
        return lambda spec, magnitudes: heal(spec, magnitudes[0])
