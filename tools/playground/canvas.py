"""Colours, text and bars."""

from __future__ import annotations

import pygame

Colour = tuple[int, int, int]
Pixel = tuple[float, float]

NIGHT, GROUND, GRID, WALL = (17, 20, 27), (38, 45, 54), (44, 52, 62), (96, 104, 122)
ICE, MUD, PANEL = (86, 134, 168), (88, 72, 52), (24, 28, 37)
TEXT, DIM, GOLD = (232, 235, 241), (152, 160, 176), (250, 205, 90)
RED, GREEN, BLUE = (236, 96, 90), (112, 206, 130), (110, 180, 255)
TEAMS = [(190, 190, 190), BLUE, RED, (196, 168, 116), (200, 130, 230), GREEN]


class Canvas:
    def __init__(self, surface: pygame.Surface) -> None:
        self.surface = surface
        self._fonts = {size: pygame.font.Font(None, size) for size in (18, 20, 26)}

    def text(
        self,
        words: str,
        at: Pixel,
        colour: Colour = TEXT,
        size: int = 20,
        anchor: str = "topleft",
        wrap: int = 0,
    ) -> pygame.Rect:
        """Draw text, wrapped at `wrap` pixels, and say where it went."""
        image = self._fonts[size].render(words.replace("\0", ""), True, colour, None, wrap)
        return self.surface.blit(image, image.get_rect(**{anchor: at}))

    def bar(self, area: pygame.Rect, share: float, colour: Colour) -> None:
        pygame.draw.rect(self.surface, NIGHT, area, border_radius=3)
        filled = pygame.Rect(area.topleft, (area.width * min(max(share, 0), 1), area.height))
        pygame.draw.rect(self.surface, colour, filled, border_radius=3)

    def disc(self, centre: Pixel, radius: float, colour: Colour, opacity: float) -> None:
        """A see-through circle with a firm edge."""
        radius = min(radius, 2000)
        patch = pygame.Surface((2 * radius + 2, 2 * radius + 2), pygame.SRCALPHA)
        pygame.draw.circle(patch, (*colour, int(255 * opacity)), patch.get_rect().center, radius)
        self.surface.blit(patch, patch.get_rect(center=centre))
        pygame.draw.aacircle(self.surface, colour, centre, radius, 1)
