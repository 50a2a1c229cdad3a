"""Hold to keep an ability on, or tap to latch it."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from gas.ability import Ability
from gas.movement import CharacterMovementComponent, Movement
from gas.movement.system import STOPPED


class LatchTap(Ability):
    """It runs while its input is held. A quick tap latches it until a stop or a second press.

    Give it something to hold with `owned_tags` or `while_active`. Activated without its input,
    it starts latched.
    """

    tap_seconds: Annotated[float, Field(ge=0)] = 0.25
    """A press shorter than this is a tap. 0 turns latching off."""
    ends_on_stop: bool = True

    def activate(self) -> None:
        if self.input_held:
            self.wait_release(then=self.released)
        else:
            self.latch()

    def released(self) -> None:
        if self.elapsed < self.longest_tap() - 1e-9:
            self.latch()

    def longest_tap(self) -> float:
        return self.tap_seconds

    def latch(self) -> None:
        if self.has_input:
            self.wait_press(then=self.unlatch)
        mover = self.mover()
        if self.ends_on_stop or not self.has_input:
            self.wait_event(STOPPED, then=self.stopped)
        if self.ends_on_stop and mover is not None and mover.has_stopped:
            # A tap just ahead of the stick gets the same grace as a pause in it.
            self.wait(mover.settings.stop_grace, then=self.grace_over)

    def grace_over(self) -> None:
        mover = self.mover()
        if mover is not None and mover.has_stopped:
            self.end()

    def stopped(self) -> None:
        if self.ends_on_stop:
            self.end()
        else:
            self.wait_event(STOPPED, then=self.stopped)  # only a cancel can end it

    def unlatch(self) -> None:
        self.end()

    def mover(self) -> CharacterMovementComponent | None:
        """The owner's movement, if it has any."""
        owner = self.owner
        has_body = self.world.system(Movement).members.has(owner.row)
        return CharacterMovementComponent.of(owner) if has_body else None
