"""The window: keys and the mouse in, frames out."""

from __future__ import annotations

import pygame

from gas import AbilitySystemComponent
from gas.events import Refused
from gas.movement import Space
from gas.tools.playground import canvas as paint, panels
from gas.tools.playground.canvas import Canvas, Pixel
from gas.tools.playground.field import Field, has_tag
from gas.tools.playground.sessions import Session

SIZE = (1280, 720)
FIELD, HUD = pygame.Rect(0, 0, 960, 632), pygame.Rect(0, 632, 960, 88)
INSPECTOR = pygame.Rect(960, 0, 320, 720)
BUTTONS = {
    pygame.K_LSHIFT: "Input.Sprint",
    pygame.K_RSHIFT: "Input.Sprint",
    pygame.K_q: "Input.Dash",
    pygame.K_SPACE: "Input.Jump",
    pygame.K_c: "Input.Crouch",
}
LEFT, RIGHT = {pygame.K_a, pygame.K_LEFT}, {pygame.K_d, pygame.K_RIGHT}
UP, DOWN = {pygame.K_w, pygame.K_UP}, {pygame.K_s, pygame.K_DOWN}
REFUSAL_SECONDS = 1.5


class Playground:
    """One session in a window. Call `frame` until it returns False."""

    def __init__(self, session: Session) -> None:
        pygame.display.init()
        pygame.font.init()
        pygame.display.set_caption("gas play")
        self.session = session
        self.canvas = Canvas(pygame.display.set_mode(SIZE))
        self.field = Field(self.canvas, FIELD, session.world)
        self.chosen: AbilitySystemComponent | None = None
        self.shows_markers = True
        self._keys: set[int] = set()
        self._inputs: dict[int, str] = {}  # by the key that is holding each down
        self._mouse: Pixel = FIELD.center
        self._refused: Refused | None = None
        session.world.signals.ability_refused.connect(self._note_refusal)

    def run(self) -> None:
        clock = pygame.time.Clock()
        while self.frame(clock.tick(60) / 1000):
            pass

    def close(self) -> None:
        self.session.close()
        pygame.quit()

    def frame(self, seconds: float) -> bool:
        for event in pygame.event.get():
            if event.type == pygame.QUIT or getattr(event, "key", None) == pygame.K_ESCAPE:
                return False
            self._handle(event)
        self.session.move(self._axis(LEFT, RIGHT), self._axis(UP, DOWN))
        self.session.advance(seconds, pygame.K_r in self._keys)
        self._draw()
        return True

    def _axis(self, less: set[int], more: set[int]) -> int:
        return bool(self._keys & more) - bool(self._keys & less)

    def _handle(self, event: pygame.event.Event) -> None:
        self._mouse = getattr(event, "pos", self._mouse)
        if event.type == pygame.KEYDOWN:
            self._key_down(event.key)
        elif event.type == pygame.KEYUP:
            self._key_up(event.key)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_RIGHT:
            self.chosen = next(iter(self.field.entities_by_distance(self._mouse)), None)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._key_down(pygame.K_1)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._key_up(pygame.K_1)

    def _key_down(self, key: int) -> None:
        self._keys.add(key)
        if key in BUTTONS and BUTTONS[key] in self.session.world.library.tags:
            self._press(key, BUTTONS[key], None)
        elif 0 <= key - pygame.K_1 < len(abilities := self._abilities()):
            name, tag = list(abilities.items())[key - pygame.K_1]
            if tag is None:
                self.session.activate(name, self._aim(name))
            else:
                self._press(key, tag, self._aim(name))
        elif key == pygame.K_m:
            self.shows_markers = not self.shows_markers
        elif key == pygame.K_TAB and (shown := self.field.entities_by_distance(FIELD.center)):
            current = self._inspected()
            self.chosen = shown[(shown.index(current) + 1) % len(shown) if current in shown else 0]

    def _press(self, key: int, tag: str, target: object) -> None:
        self._inputs[key] = tag
        self.session.press(tag, target)

    def _key_up(self, key: int) -> None:
        self._keys.discard(key)
        if key in self._inputs:
            self.session.release(self._inputs.pop(key))
        if key == pygame.K_r and (hero := self.session.hero):
            # The past has brought back the buttons that were down then.
            for tag in {grant.input for grant in hero.abilities()} - {*self._inputs.values()}:
                if tag is not None and hero.is_pressed(tag):
                    self.session.release(tag)

    def _abilities(self) -> dict[str, str | None]:
        """Those on the number keys, with their inputs."""
        hero, definitions = self.session.hero, self.session.world.library.abilities
        castable = {
            grant.name: grant.input
            for grant in (hero.abilities() if hero else ())
            if grant.input not in BUTTONS.values()
            if not definitions[grant.name].passive and not definitions[grant.name].triggers
        }
        return dict(list(castable.items())[:9])

    def _aim(self, ability: str) -> object:
        """The mouse for an area, and otherwise the living enemy nearest to it."""
        world, hero = self.session.world, self.session.hero
        targeting = world.library.abilities[ability].targeting or {}
        if hero is None or {"radius", "angle"} & targeting.keys():
            return self.field.to_place(self._mouse)
        team = world.system(Space).team
        for entity in self.field.entities_by_distance(self._mouse):
            is_ally = entity == hero or (team(hero) != 0 and team(entity) == team(hero))
            if is_ally == (targeting.get("who") == "allies") and not has_tag(entity, "State.Dead"):
                return entity
        return None

    def _note_refusal(self, event: Refused) -> None:
        if event.entity == self.session.hero:
            self._refused = event

    def _inspected(self) -> AbilitySystemComponent | None:
        return self.chosen if self.chosen is not None and self.chosen.exists else self.session.hero

    def _draw(self) -> None:
        session, canvas = self.session, self.canvas
        self.field.draw(session.scene(), session.hero, self._inspected(), self.shows_markers)
        panels.draw_hud(canvas, HUD, session.hero, list(self._abilities()))
        panels.draw_inspector(canvas, INSPECTOR, self._inspected())
        if self._refused and 0 <= session.world.time - self._refused.time < REFUSAL_SECONDS:
            at = (FIELD.centerx, FIELD.bottom - 16)
            canvas.text(str(self._refused.refusal), at, paint.TEXT, 20, "center")
        if pygame.K_r in self._keys:
            canvas.text(
                f"<<  {session.world.time:.1f} s", (FIELD.centerx, 30), paint.BLUE, 26, "center"
            )
        if session.notice:
            canvas.text(session.notice[:1000], (16, 16), paint.RED, wrap=FIELD.width - 32)
        pygame.display.flip()
