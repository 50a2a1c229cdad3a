"""`gas play`, driven by real key and mouse events on an offscreen display."""

import argparse
import math
import os
import subprocess
import sys
import time

import pytest

from gas import GasError
from gas.movement import CharacterMovementComponent
from gas.npc import Brains
from gas.tools.cli import main
from gas.tools.commands import play

pygame = pytest.importorskip("pygame")


class Player:
    def __init__(self, *arguments):
        parser = argparse.ArgumentParser()
        play.add_arguments(parser)
        self.window = play.open_window(parser.parse_args(list(map(str, arguments))))
        self.world = self.window.session.world
        self.wait(0.05)

    @property
    def hero(self):
        return self.window.session.hero

    @property
    def body(self):
        return CharacterMovementComponent.of(self.hero)

    def send(self, kind, **details):
        pygame.event.post(pygame.event.Event(kind, **details))

    def wait(self, seconds):
        frames = math.ceil(seconds * 4)
        for _ in range(frames):
            assert self.window.frame(seconds / frames)

    def hold(self, key, seconds=0.05):
        self.send(pygame.KEYDOWN, key=key)
        self.wait(seconds)
        self.send(pygame.KEYUP, key=key)

    def wait_until(self, condition):
        """Play in real time, as a client of a server must."""
        deadline, clock = time.monotonic() + 20, pygame.time.Clock()
        while not condition():
            assert time.monotonic() < deadline and self.window.frame(clock.tick(30) / 1000)


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    players = []
    yield lambda *arguments: players.append(Player(*arguments)) or players[-1]
    for player in players:
        player.window.close()


@pytest.fixture
def player(start):
    """In the arena, with everybody else standing still."""
    player = start()
    for kind in ("Wolf", "Witch", "Deer"):
        player.world.system(Brains).assign(player.world.entities(kind), None)
    return player


def bring(player, kind, place):
    entity = player.world.entities(kind)[0]
    CharacterMovementComponent.of(entity).teleport(place)
    player.wait(0.05)
    player.send(pygame.MOUSEMOTION, pos=player.window.field.to_pixel(place))
    return entity


def test_keys_walk_and_a_tap_latches_a_sprint_until_the_stop(player):
    player.send(pygame.KEYDOWN, key=pygame.K_d)
    player.wait(0.7)
    assert player.body.velocity == pytest.approx((340, 0, 0))
    player.hold(pygame.K_LSHIFT, 0.1)
    player.wait(1)
    assert player.body.speed == pytest.approx(680)
    player.send(pygame.KEYUP, key=pygame.K_d)
    player.wait(1)
    assert player.body.speed == 0 and not player.hero.is_running("Sprint")


def test_keys_dash_and_jump(player):
    player.hold(pygame.K_q, 0.1)
    assert player.body.speed == pytest.approx(1700) and player.hero["Stamina"] < 80
    player.wait(0.3)
    player.hold(pygame.K_SPACE, 0.2)
    assert player.body.position[2] > 50


def test_a_click_hits_the_enemy_nearest_the_mouse_and_the_inspector_explains_it(player):
    from gas.tools.playground.panels import inspection

    wolf = bring(player, "Wolf", (2000, 1500))
    player.send(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_LEFT)
    player.send(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_RIGHT)
    player.wait(0.05)
    assert wolf["Health"] == 70 - 24 and player.window.chosen == wolf
    text = "\n".join(words for words, _ in inspection(wolf))
    assert "State.Chilled" in text and "x0.8 multiply Chilled, from Player #1" in text


def test_a_meteor_lands_at_the_mouse_and_rewinding_takes_it_back(player):
    wolf = bring(player, "Wolf", (2000, 1500))
    checksum = player.world.checksum()
    player.wait(0.05)
    player.hold(pygame.K_2, 0.7)
    assert wolf["Health"] == 70 - 45 and wolf.has_tag("State.Stunned")
    player.hold(pygame.K_r, 1)  # a frame back for each of four frames
    assert player.world.checksum() == checksum


def test_an_edit_is_in_play_at_once_and_a_broken_one_is_shown(start, tmp_path):
    player = start(tmp_path / "mine", "--copy")
    file = tmp_path / "mine" / "arena.yaml"
    text = file.read_text()
    file.write_text(text.replace("add: 60", "ad: 60"))
    player.wait_until(lambda: "did you mean 'add'" in player.window.session.notice)
    file.write_text(text.replace("add: 60", "add: 500"))
    player.wait_until(lambda: not player.window.session.notice)
    player.hold(pygame.K_3)
    assert player.hero["Shield"] > 400
    with pytest.raises(GasError, match="does not exist yet"):
        start(tmp_path / "mine", "--copy")


def test_a_new_game_can_be_played(start, tmp_path):
    assert main(["new", str(tmp_path / "game")]) == 0
    player = start(tmp_path / "game")
    player.hold(pygame.K_1, 1.6)
    assert player.world.entities("Goblin")[0]["Health"] == 50


def test_it_joins_a_server(start):
    command = [sys.executable, "-m", "gas", "serve", play.ARENA, "--scenario", "Courtyard"]
    with subprocess.Popen(
        [*command, "--seconds", "60"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            player = start("--join", server.stdout.readline().strip())
            player.send(pygame.KEYDOWN, key=pygame.K_w)
            player.wait_until(lambda: player.body.position[1] < 1400)
            assert len(player.world.entities("Wolf")) == 4 and not player.window.session.notice
        finally:
            server.terminate()


def test_escape_ends_the_command(monkeypatch):
    monkeypatch.setitem(os.environ, "SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_ESCAPE))
    assert main(["play"]) == 0
