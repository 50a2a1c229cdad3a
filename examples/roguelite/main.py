"""A pygame-ce roguelite with its own tile collision, equipment and save slots.

Arrows move and Space swings. 1 to 3 put on or take off what you have found. F1 to F3 save to a
slot in ./saves, and Shift with one of them loads it. It needs the extra `play`.
"""

from pathlib import Path

import numpy as np
import pygame
from numpy.typing import NDArray

from gas import AbilitySystemComponent, Crowd, GasError, World
from gas.data import load
from gas.movement import CharacterMovementComponent, CrowdMovement, Movement

MAP = """\
####################
#@.s..#......#.....#
#.....#..r...#..r..#
#..................#
#.m...#......#...r.#
#######..r..a#.....#
####################""".splitlines()
TILE, RADIUS = 32, 10  # pixels
WALLS = np.array([[cell == "#" for cell in line] for line in MAP])
ITEMS = {"s": "Sword", "m": "Mail", "a": "Axe"}
ITEM_KEYS = {pygame.K_1: "Sword", pygame.K_2: "Mail", pygame.K_3: "Axe"}
SLOT_KEYS = {pygame.K_F1: 1, pygame.K_F2: 2, pygame.K_F3: 3}
ARROWS = {
    pygame.K_LEFT: (-1, 0),
    pygame.K_RIGHT: (1, 0),
    pygame.K_UP: (0, -1),
    pygame.K_DOWN: (0, 1),
}
CORNERS = RADIUS * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])

Places = NDArray[np.float64]


def collide(crowd: Crowd, start: Places, end: Places) -> Places:
    """Take the step one axis at a time, so that a body slides along a wall."""
    reached = start.copy()
    for axis in (0, 1):
        reached[:, axis] = end[:, axis]
        cells = ((reached[:, None, :2] + CORNERS) // TILE).astype(int)
        blocked = WALLS[cells[..., 1], cells[..., 0]].any(axis=1)
        reached[blocked, axis] = start[blocked, axis]
    return reached


class Game:
    """All that a save must keep is in the world: the hero, the bag and the loot in `world.data`."""

    def __init__(self) -> None:
        world = World(load(Path(__file__).parent / "dungeon.yaml"))
        world.data.update(bag=[], loot={})
        for y, line in enumerate(MAP):
            for x, cell in enumerate(line):
                centre = pygame.Vector2(x + 0.5, y + 0.5) * TILE
                if cell == "@":
                    world.data["hero"] = world.spawn("Hero", position=centre)
                elif cell == "r":
                    world.spawn("Rat", position=centre)
                elif cell in ITEMS:
                    world.data["loot"][x, y] = ITEMS[cell]
        self.held: set[int] = set()
        self.message = "Arrows move, Space swings, 1-3 equip, F1-F3 save, Shift+F1-F3 load"
        self.enter(world)

    def enter(self, world: World) -> None:
        """Hooks, loop settings and handles are in no save, so each world gets them here."""
        world.system(Movement).collide = collide
        world.max_catch_up = 5
        self.world = world
        self.hero: AbilitySystemComponent = world.data["hero"]
        self.legs = CharacterMovementComponent.of(self.hero)

    def on_key(self, event: pygame.Event) -> None:
        if event.type == pygame.KEYUP:
            self.held.discard(event.key)
        elif event.key in ARROWS:
            self.held.add(event.key)
        elif event.key == pygame.K_SPACE:
            self.hero.activate("Swing")
        elif event.key in ITEM_KEYS:
            self.toggle(ITEM_KEYS[event.key])
        elif event.key in SLOT_KEYS:
            self.use_slot(SLOT_KEYS[event.key], loading=bool(event.mod & pygame.KMOD_SHIFT))

    def toggle(self, item: str) -> None:
        if self.hero.has_tag(f"Item.{item}"):
            self.hero.unequip(item)
        elif item in self.world.data["bag"]:
            self.hero.equip(item)  # and off comes whatever was in its slot

    def use_slot(self, slot: int, loading: bool) -> None:
        path = f"saves/slot-{slot}.gas"
        try:
            if loading:
                self.enter(World.load(path, self.world.library))
            else:
                self.world.save(path)
            self.message = f"{'Loaded' if loading else 'Saved'} slot {slot}"
        except GasError as error:  # an empty slot, a damaged file or a full disk
            self.message = str(error)

    def update(self, seconds: float) -> None:
        self.legs.move(sum((pygame.Vector2(ARROWS[key]) for key in self.held), pygame.Vector2()))
        self.world.advance(seconds)
        x, y, _ = self.legs.position
        if item := self.world.data["loot"].pop((int(x // TILE), int(y // TILE)), None):
            self.world.data["bag"].append(item)
            self.message = f"Found: {item}"

    def draw(self, screen: pygame.Surface, font: pygame.Font) -> None:
        screen.fill("gray10")
        for y, x in np.argwhere(WALLS).tolist():
            screen.fill("gray35", (x * TILE, y * TILE, TILE - 1, TILE - 1))
        for (x, y), item in self.world.data["loot"].items():
            screen.blit(font.render(item, True, "gold"), (x * TILE, y * TILE + RADIUS))
        everyone = self.world.entities()
        for entity, (x, y, _) in zip(everyone, CrowdMovement.of(everyone).position, strict=True):
            colour = "skyblue" if entity == self.hero else "tomato"
            pygame.draw.circle(screen, colour if entity["Health"] else "gray50", (x, y), RADIUS)
            width = 2 * RADIUS * entity["Health"] / entity["MaxHealth"]
            screen.fill("green3", (x - RADIUS, y - RADIUS - 6, width, 3))
            if entity.is_running("Swing"):
                pygame.draw.circle(screen, "white", (x, y), 56, width=1)
        stats = [f"{name} {self.hero[name]:.0f}" for name in ("Health", "Strength", "Armor")]
        bag = [i + " (on)" * self.hero.has_tag(f"Item.{i}") for i in self.world.data["bag"]]
        text = "    ".join(stats + bag) + "\n" + self.message
        screen.blit(font.render(text, True, "white"), (8, len(MAP) * TILE + 8))


def main() -> None:
    pygame.font.init()
    screen = pygame.display.set_mode((len(MAP[0]) * TILE, len(MAP) * TILE + 48))
    game, clock, font = Game(), pygame.Clock(), pygame.Font(None, 22)
    while True:
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return
            if event.type in (pygame.KEYDOWN, pygame.KEYUP):
                game.on_key(event)
        game.update(clock.tick(60) / 1000)
        game.draw(screen, font)
        pygame.display.flip()


if __name__ == "__main__":
    main()
