"""The world from above: ground, bodies, markers, and the traces of what has just happened."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pygame

from gas import AbilitySystemComponent, Point, World
from gas.events import AbilityActivated, AttributeChanged
from gas.movement import DistanceMatcher, Movement, Space, Trigger
from gas.net import Scene
from gas.tools.playground import canvas as paint
from gas.tools.playground.canvas import Canvas, Pixel

PIXELS_PER_UNIT = 0.3
BODY = 12
"""A body's radius, in pixels."""
RINGS = {"State.Stunned": paint.GOLD, "State.Warded": paint.TEXT, "State.Dashing": paint.BLUE}


@dataclass
class Trace:
    """A number, a line or a circle that fades. Its times are the world's."""

    start: float
    end: float
    at: AbilitySystemComponent | Point
    amount: float = 0
    source: AbilitySystemComponent | None = None
    radius: float = 0


def share_of(entity: AbilitySystemComponent, pool: str) -> float | None:
    """How full a pool is, if the entity has it and a maximum named after it."""
    known = entity.world.library.attributes
    if not all(name in known and entity.has_attribute(name) for name in (pool, f"Max{pool}")):
        return None
    return entity[pool] / entity[f"Max{pool}"] if entity[f"Max{pool}"] > 0 else 0.0


def has_tag(entity: AbilitySystemComponent, tag: str) -> bool:
    return tag in entity.world.library.tags and entity.has_tag(tag)


class Field:
    def __init__(self, canvas: Canvas, area: pygame.Rect, world: World) -> None:
        self.canvas, self.area, self.world = canvas, area, world
        self.camera = np.zeros(2)
        self._pixels: dict[AbilitySystemComponent, Pixel] = {}
        self._traces: list[Trace] = []
        if "Health" in world.library.attributes:
            world.signals.attribute_changed.connect(self._note_hit, topic="Health")
        world.signals.ability_activated.connect(self._note_cast)

    def to_pixel(self, place: Any) -> Pixel:
        x, y = (np.asarray(place[:2]) - self.camera) * PIXELS_PER_UNIT + self.area.center
        return float(x), float(y)

    def to_place(self, pixel: Pixel) -> Point:
        x, y = (np.asarray(pixel) - self.area.center) / PIXELS_PER_UNIT + self.camera
        return Point(float(x), float(y))

    def entities_by_distance(self, pixel: Pixel) -> list[AbilitySystemComponent]:
        """Those in view, nearest to a pixel first."""
        shown = [entity for entity in self._pixels if entity.exists]
        return sorted(shown, key=lambda entity: math.dist(self._pixels[entity], pixel))

    def _note_hit(self, event: AttributeChanged) -> None:
        if event.new <= event.old - 1:
            hit = Trace(event.time, event.time + 0.8, event.entity, event.old - event.new)
            hit.source = event.source
            self._traces.append(hit)

    def _note_cast(self, event: AbilityActivated) -> None:
        ability = self.world.library.abilities[event.ability]
        radius = (ability.targeting or {}).get("radius")
        if isinstance(event.target, Point) and isinstance(radius, int | float):
            wait = ability.cast_time if isinstance(ability.cast_time, float) else 0
            end = event.time + wait + 0.15
            self._traces.append(Trace(event.time, end, event.target, radius=radius))

    def draw(
        self, scene: Scene, hero: AbilitySystemComponent | None, chosen: object, markers: bool
    ) -> None:
        self.canvas.surface.set_clip(self.area)
        if hero is not None and hero in scene.crowd:
            self.camera = scene.positions[scene.crowd.ids == hero.id][0, :2]
        self._draw_ground()
        reach = np.array(self.area.size) / 2 / PIXELS_PER_UNIT + 400
        in_view = np.flatnonzero((abs(scene.positions[:, :2] - self.camera) < reach).all(axis=1))
        bodies = [(scene.crowd[int(i)], scene.positions[i], scene.facings[i]) for i in in_view]
        self._pixels = {}
        for entity, position, _ in bodies:
            if _is_zone(entity):
                radius = entity["ZoneRadius"] * PIXELS_PER_UNIT
                self.canvas.disc(self.to_pixel(position), radius, paint.GREEN, 0.15)
                self.canvas.text(
                    entity.archetype, self.to_pixel(position), paint.GREEN, 18, "center"
                )
        for entity, position, facing in bodies:
            if not _is_zone(entity):
                self._draw_body(entity, position, facing, entity == chosen)
        if markers and hero is not None:
            self._draw_marker(hero)
        self._draw_traces()
        self.canvas.surface.set_clip(None)

    def _draw_ground(self) -> None:
        surface, terrain = self.canvas.surface, self.world.system(Movement).terrain
        surface.fill(paint.NIGHT)
        size = terrain.cell_size if terrain else 200.0
        origin = np.array(terrain.origin if terrain else (0, 0))
        first = (np.array(self.to_place(self.area.topleft)[:2]) - origin) // size
        last = (np.array(self.to_place(self.area.bottomright)[:2]) - origin) // size
        cell, (left, top) = size * PIXELS_PER_UNIT, self.to_pixel(origin)
        stride = math.ceil(12 / cell)  # fine grids are sampled
        side = math.ceil(cell * stride)
        for row in range(int(first[1]), int(last[1]) + 1, stride):
            for column in range(int(first[0]), int(last[0]) + 1, stride):
                colour = paint.GRID if (row + column) % 2 else paint.GROUND
                if terrain and not (0 <= row < terrain.shape[0] and 0 <= column < terrain.shape[1]):
                    continue
                if terrain and terrain.walls[row, column]:
                    colour = paint.WALL
                elif terrain and terrain.friction[row, column] != 1:
                    colour = paint.ICE if terrain.friction[row, column] < 1 else paint.MUD
                corner = math.floor(left + column * cell), math.floor(top + row * cell)
                surface.fill(colour, pygame.Rect(corner, (side, side)).clip(self.area))

    def _draw_body(
        self, entity: AbilitySystemComponent, position: Any, facing: float, chosen: bool
    ) -> None:
        surface, (x, y) = self.canvas.surface, self.to_pixel(position)
        colour = paint.TEAMS[self.world.system(Space).team(entity) % len(paint.TEAMS)]
        self._pixels[entity] = x, y
        if has_tag(entity, "State.Dead"):
            pygame.draw.aacircle(surface, colour, (x, y), BODY - 4, 1)
            return
        pygame.draw.ellipse(surface, paint.NIGHT, (x - BODY, y + 2, 2 * BODY, BODY + 2))
        y -= position[2] * PIXELS_PER_UNIT * has_tag(entity, "State.Airborne")
        ahead = pygame.Vector2(1, 0).rotate(facing)
        for step in range(3, 0, -1) if has_tag(entity, "State.Sprinting") else ():
            self.canvas.disc(tuple((x, y) - ahead * 9 * step), BODY - 3 * step, colour, 0.2)  # type: ignore[arg-type]
        pygame.draw.aacircle(surface, colour, (x, y), BODY)
        pygame.draw.aacircle(surface, paint.NIGHT, (x, y) + ahead * (BODY - 5), 3)
        for tag, ring in RINGS.items():
            if has_tag(entity, tag):
                pygame.draw.aacircle(surface, ring, (x, y), BODY + 4, 2)
        if (health := share_of(entity, "Health")) is not None:
            self.canvas.bar(pygame.Rect(x - 16, y - BODY - 11, 32, 4), health, paint.GREEN)
        name_colour = paint.GOLD if chosen else paint.DIM
        self.canvas.text(entity.archetype, (x, y + BODY + 6), name_colour, 18, "midtop")

    def _draw_marker(self, hero: AbilitySystemComponent) -> None:
        if "distance_matching" not in self.world.library.settings[hero.archetype]:
            return
        matcher = DistanceMatcher.of(hero)
        if matcher.situation is not Trigger.NONE:
            x, y = self.to_pixel(matcher.marker)
            diamond = [(x - 6, y), (x, y - 6), (x + 6, y), (x, y + 6)]
            pygame.draw.aalines(self.canvas.surface, paint.GOLD, True, diamond)
            label = f"{matcher.situation.name.lower()} {matcher.distance:+.0f}"
            self.canvas.text(
                label * bool(matcher.distance), (x - 20, y), paint.GOLD, 18, "midright"
            )

    def _draw_traces(self) -> None:
        now = self.world.time
        self._traces = [trace for trace in self._traces if trace.start <= now < trace.end]
        for trace in self._traces:
            age = (now - trace.start) / (trace.end - trace.start)
            if isinstance(trace.at, Point):
                radius = trace.radius * PIXELS_PER_UNIT
                self.canvas.disc(self.to_pixel(trace.at), radius, paint.GOLD, 0.08)
                self.canvas.disc(self.to_pixel(trace.at), radius * age, paint.GOLD, 0.35 * age)
            elif trace.at in self._pixels:
                x, y = self._pixels[trace.at]
                if age < 0.25 and trace.source in self._pixels:
                    start = self._pixels[trace.source]
                    pygame.draw.aaline(self.canvas.surface, paint.TEXT, start, (x, y))
                self.canvas.text(
                    f"{trace.amount:.0f}", (x, y - 30 - 30 * age), paint.GOLD, 26, "center"
                )


def _is_zone(entity: AbilitySystemComponent) -> bool:
    return "ZoneRadius" in entity.world.library.attributes and entity.has_attribute("ZoneRadius")
