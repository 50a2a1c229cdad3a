"""The sprint button."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from gas.abilities.latch_tap import LatchTap
from gas.movement import Movement, SprintSettings


class Sprint(LatchTap):
    """It only asks for a sprint; the owner's `sprint` settings decide whether one happens."""

    tap_seconds: Annotated[float, Field(ge=0)] | None = None  # type: ignore[assignment]
    """Absent, the owner's `latch_seconds`."""

    def activate(self) -> None:
        self.hold_tag(self.settings().request_tag)
        super().activate()

    def longest_tap(self) -> float:
        return self.settings().latch_seconds if self.tap_seconds is None else self.tap_seconds

    def settings(self) -> SprintSettings:
        owner = self.owner
        sprints = owner.world.system(Movement).pace.sprints
        tuning = sprints.v[owner.row] if sprints.in_use else None
        return SprintSettings() if tuning is None else tuning.settings
