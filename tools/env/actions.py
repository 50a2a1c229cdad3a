"""One number for an agent's whole move: a direction, whether to sprint, and an ability."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from gas.errors import GasError
from gas.names import Names

if TYPE_CHECKING:
    from gas.definitions import AbilityDefinition
    from gas.engine.vectors import BoolArray, IntArray
    from gas.library import Library
    from gas.npc.scenario_definitions import GroupDefinition

DIAGONAL = 0.5**0.5
STICK_X = np.array([0, 1, DIAGONAL, 0, -DIAGONAL, -1, -DIAGONAL, 0, DIAGONAL])
STICK_Y = np.array([0, 0, DIAGONAL, 1, DIAGONAL, 0, -DIAGONAL, -1, -DIAGONAL])
DIRECTIONS = len(STICK_X)
MOVES = 2 * DIRECTIONS
"""Each direction at a walk, then at a sprint."""


class Actions:
    """Action `18 * ability + 9 * sprint + direction`. Ability 0 is none, and direction 0 is rest.

    Directions 1 to 8 turn from +x towards +y, 45 degrees apart.
    """

    def __init__(self, abilities: Sequence[str]) -> None:
        self.abilities = list(abilities)
        self.count = MOVES * (len(self.abilities) + 1)
        every = np.arange(self.count)
        self.stick_x, self.stick_y = STICK_X[every % DIRECTIONS], STICK_Y[every % DIRECTIONS]
        self.sprint, self.ability = every % MOVES >= DIRECTIONS, every // MOVES - 1

    def number(self, direction: Any = 0, sprint: Any = False, ability: str | None = None) -> Any:
        """The action for some choices. `direction` and `sprint` may be arrays."""
        places = Names("ability", {name: i for i, name in enumerate(self.abilities, 1)})
        return MOVES * (0 if ability is None else places[ability]) + DIRECTIONS * sprint + direction

    def checked(self, actions: Any, agents: int) -> IntArray:
        given = np.asarray(actions)
        if given.shape != (agents,) or given.dtype.kind not in "iu":
            raise GasError(f"expected {agents} whole-numbered actions, not {given!r:.60}")
        if given.min() < 0 or given.max() >= self.count:
            wrong = given[(given < 0) | (given >= self.count)][0]
            raise GasError(f"an action is from 0 to {self.count - 1}, not {wrong}")
        return given

    def masks(self, usable: BoolArray) -> npt.NDArray[np.int8]:
        """For each agent, 1 for each action whose ability would start. Moving is always allowed."""
        allowed = np.ones((len(usable), len(self.abilities) + 1), np.int8)
        allowed[:, 1:] = usable
        return allowed.repeat(MOVES, axis=1)


def choices_of(library: Library, group: GroupDefinition) -> list[str]:
    """Its `choices`; or what it starts with, but for what is held down or starts by itself."""
    if group.choices is not None:
        return list(group.choices)
    kind = library.archetypes[group.archetype]
    sets = (library.ability_sets[name].abilities for name in kind.ability_sets)
    own = (grant.ability for grants in (kind.abilities, *sets) for grant in grants)
    return [name for name in own if _is_chosen(library.abilities[name])]


def _is_chosen(ability: AbilityDefinition) -> bool:
    is_held = ability.duration == "held" or ability.input == "Input.Sprint"
    return not (is_held or ability.passive or ability.triggers)
