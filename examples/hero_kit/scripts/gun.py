"""The one ability of the kit that needs code."""

import math

from gas import Ability, AbilitySystemComponent, EffectSpec
from gas.movement import CharacterMovementComponent, Space


class Gun(Ability):
    """Fires a bullet, and follows it until it hits or has flown its range."""

    effect: str = ""
    range: float = 1000
    hit_radius: float = 40
    """More than half of what a bullet flies in a tick, so that it cannot pass through anyone."""
    bullet: AbilitySystemComponent
    payload: EffectSpec

    def activate(self) -> None:
        shooter = CharacterMovementComponent.of(self.owner)
        yaw = math.radians(shooter.facing)
        x, y, _ = self.direction or (math.cos(yaw), math.sin(yaw), 0)
        self.payload = self.owner.make_spec(self.effect)  # the shooter's Power, as it is now
        self.bullet = self.world.spawn("Bullet", position=shooter.position)
        flight, speed = CharacterMovementComponent.of(self.bullet), self.bullet["WalkSpeed"]
        flight.move(x, y)
        flight.set_velocity((x * speed, y * speed))
        self.fly()

    def fly(self) -> None:
        place = CharacterMovementComponent.of(self.bullet).position
        space = self.world.system(Space)
        if victim := space.nearest(self.owner, self.hit_radius, at=place, who="enemies"):
            victim.apply(self.payload)
        elif self.elapsed * self.bullet["WalkSpeed"] < self.range:
            self.wait(1 / self.world.tick_rate, then=self.fly)

    def on_end(self, cancelled: bool) -> None:
        self.world.despawn(self.bullet)
