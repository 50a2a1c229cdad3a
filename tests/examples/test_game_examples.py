"""The roguelite is played with posted keys, and the crowd is balanced."""

import runpy
import sys
from pathlib import Path

import pygame
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def play(monkeypatch, tmp_path):
    """Runs the roguelite's own loop. A script yields how many frames to let pass."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)
    example = runpy.run_path(str(EXAMPLES / "roguelite" / "main.py"))
    update = example["Game"].update

    def run(script):
        def frames(game):
            for count in script(game):
                yield from range(count)
            pygame.event.post(pygame.event.Event(pygame.QUIT))

        def scripted(game, seconds):
            update(game, 1 / 20)
            game.frames = getattr(game, "frames", None) or frames(game)
            next(game.frames, None)

        monkeypatch.setattr(example["Game"], "update", scripted)
        example["main"]()

    yield run
    pygame.quit()


def press(key, frames=1, mod=0):
    pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key, mod=mod))
    yield frames
    pygame.event.post(pygame.event.Event(pygame.KEYUP, key=key, mod=mod))
    yield 1


def test_walls_equipment_and_slots(play):
    def script(game):
        yield from press(pygame.K_1)
        assert game.hero["Strength"] == 10  # nothing has been found
        yield from press(pygame.K_F2, mod=pygame.KMOD_LSHIFT)
        assert "cannot read" in game.message
        yield from press(pygame.K_RIGHT, 25)
        assert 6 * 32 - 15 < game.legs.position[0] < 6 * 32 - 10
        yield from press(pygame.K_1)
        yield from press(pygame.K_F1)
        yield from press(pygame.K_1)
        assert game.hero["Strength"] == 10
        yield from press(pygame.K_F1, mod=pygame.KMOD_LSHIFT)
        assert game.hero["Strength"] == 25 and game.world.data["bag"] == ["Sword"]
        game.world.data["bag"].append("Axe")
        yield from press(pygame.K_3)
        assert game.hero["Strength"] == 40  # in place of the sword
        yield from press(pygame.K_UP, 10)
        assert 32 + 10 <= game.legs.position[1] < 48  # the loaded world has walls too

    play(script)


def test_a_rat_bites_and_is_slain(play):
    def script(game):
        rat = game.world.entities("Rat")[0]
        game.hero.equip("Sword")
        game.legs.teleport((9 * 32, 2.5 * 32))
        yield 5
        for _ in range(2):
            yield from press(pygame.K_SPACE, 9)
        assert game.hero["Health"] < 100
        yield 10
        assert not rat.exists

    play(script)


def test_the_guards_lose_as_the_ghouls_hit_harder(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["main.py", "Raid", "--seeds", "1"])
    runpy.run_path(str(EXAMPLES / "crowd_balance" / "main.py"), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    assert (lines[1].split(), lines[4].split()) == (["2", "100%"], ["8", "0%"])


def test_the_table_lists_every_example():
    table = (EXAMPLES / "README.md").read_text(encoding="utf-8")
    for example in EXAMPLES.glob("*/main.py"):
        assert f"[{example.parent.name}]({example.parent.name})" in table
