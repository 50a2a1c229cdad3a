"""The player's bars and cooldowns, and the inspector."""

from __future__ import annotations

import math

import pygame

from gas import AbilitySystemComponent
from gas.npc import Brains
from gas.tools.playground import canvas as paint
from gas.tools.playground.canvas import Canvas, Colour
from gas.tools.playground.field import share_of

KEYS = (
    "WASD move   Shift sprint (hold or tap)   Q dash   Space jump   1-9 or click cast   "
    "Tab or right-click inspect   R rewind   M markers"
)
POOL_COLOURS = {"Health": paint.GREEN, "Stamina": paint.GOLD}


def draw_hud(
    canvas: Canvas, area: pygame.Rect, hero: AbilitySystemComponent | None, abilities: list[str]
) -> None:
    pygame.draw.rect(canvas.surface, paint.PANEL, area)
    canvas.text(KEYS, (area.left + 16, area.bottom - 20), paint.DIM, 18)
    if hero is None:
        return
    if "Score" in hero.attributes():
        canvas.text(
            f"Score {hero['Score']:g}", (area.right - 16, area.top + 22), paint.GOLD, 26, "topright"
        )
    pools = {name: share_of(hero, name) for name in hero.attributes()}
    shown = [(name, share) for name, share in pools.items() if share is not None][:3]
    for place, (name, share) in enumerate(shown):
        bar = pygame.Rect(area.left + 116, area.top + 12 + 18 * place, 170, 12)
        canvas.text(
            f"{name} {hero[name]:.0f}", (area.left + 16, bar.centery), size=18, anchor="midleft"
        )
        canvas.bar(bar, share, POOL_COLOURS.get(name, paint.BLUE))
    width = min(150, (area.width - 320) // max(len(abilities), 1))
    for place, name in enumerate(abilities):
        slot = pygame.Rect(area.left + 310 + width * place, area.top + 10, width - 10, 44)
        cooldown = hero.cooldown(name)
        canvas.bar(slot, 1 - cooldown.fraction, paint.WALL if cooldown.charges else paint.GRID)
        colour = paint.TEXT if hero.can_activate(name) else paint.DIM
        canvas.text(f"{place + 1}  {name}", (slot.left + 8, slot.top + 6), colour)
        charges = f"x{cooldown.charges}  " * (hero.world.library.abilities[name].charges > 1)
        wait = f"{cooldown.remaining:.1f} s" if cooldown.remaining else "ready"
        canvas.text(charges + wait, (slot.left + 8, slot.top + 25), colour, 18)


def inspection(entity: AbilitySystemComponent) -> list[tuple[str, Colour]]:
    """Everything about one entity, as lines of text."""
    lines = [(str(entity), paint.GOLD)]
    brains = entity.world.system(Brains)
    if brains.brain(entity):
        lines.append((f"{brains.brain(entity)} brain: {brains.action(entity)}", paint.TEXT))
    lines += [("Tags", paint.BLUE), (", ".join(entity.tags()) or "none", paint.TEXT)]
    lines.append(("Effects", paint.BLUE))
    for effect in entity.active_effects():
        stacks = f" x{effect.stacks}" * (effect.stacks > 1)
        left = f", {effect.remaining:.1f} s left" * (effect.remaining < math.inf)
        lines.append((effect.name + stacks + left + ", inhibited" * effect.inhibited, paint.TEXT))
    lines.append(("Attributes", paint.BLUE))
    explained = [entity.explain(name) for name in entity.attributes()]
    for why in sorted(explained, key=lambda why: not (why.modifiers or why.derived)):
        lines.append((f"{why.attribute}  {why.value:.5g}", paint.TEXT))
        if why.modifiers or why.derived:
            lines += [
                ("    " + " ".join(part.split()), paint.DIM) for part in str(why).split("\n")[1:]
            ]
    return lines


def draw_inspector(
    canvas: Canvas, area: pygame.Rect, entity: AbilitySystemComponent | None
) -> None:
    pygame.draw.rect(canvas.surface, paint.PANEL, area)
    top = area.top + 6
    for words, colour in inspection(entity) if entity is not None else ():
        top += 8 * (colour in (paint.BLUE, paint.GOLD))
        size = 26 if colour == paint.GOLD else 20
        top = (
            canvas.text(words, (area.left + 14, top), colour, size, wrap=area.width - 24).bottom + 3
        )
        if top > area.bottom:
            break
