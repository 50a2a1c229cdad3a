"""The examples run to their ends."""

import runpy
from pathlib import Path

from gas import Direction, World
from gas.data import load_game
from gas.testing import sync_test

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_duel_is_fought_to_the_death_without_movement(capsys):
    source = EXAMPLES / "duel" / "main.py"
    runpy.run_path(str(source), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    assert "Witch takes 8 Damage.Physical" in lines[0]
    assert "Witch uses nothing" in lines[1]  # stunned
    assert "was killed by" in lines[-1]
    assert "movement" not in source.read_text(encoding="utf-8")


def test_the_hero_shows_every_part_of_its_kit(capsys):
    runpy.run_path(str(EXAMPLES / "hero_kit" / "main.py"), run_name="__main__")
    printed = capsys.readouterr().out
    for expected in (
        "3 shots, 1 still flying\n  ogres: 120 150 150 150",  # 10 a bullet
        "speed 125\n  ogres: 105 150 150 150",  # an aimed bullet does 15
        "2 stunned\n  ogres: 65 110 150 150",
        "lightning\n  ogres: 45 100 145 150",  # 20, halved at each jump
        "ArmorStack, 4 stacks",
        "Shield 10, Health 100, Armor 100",  # armour halves 60
        "Shield 0, Health 80, Armor 0",
        "ogre 37, hero 24.0\nCombo: ogre 25, hero 30.0\nHero #1 kills",
        "ogre 0, hero 42.5",
        "walks at 300\n  and then at 250",
    ):
        assert expected in printed


def test_a_bullet_in_flight_is_saved_and_outlasts_a_stun():
    world = World(load_game(EXAMPLES / "hero_kit"))
    hero, ogre = world.spawn("Hero"), world.spawn("Ogre", position=(0, 900))
    hero.activate("Gun", Direction(0, 1))
    world.step(5)
    hero.apply("Stun")
    hero.add_tag("Aura.Banner")
    world.spawn("Squire"), world.spawn("RecoveryZone")
    sync_test(world, 18)
    assert (ogre["Health"], len(world.entities("Bullet"))) == (140, 0)


def test_a_slow_combo_starts_again():
    world = World(load_game(EXAMPLES / "hero_kit"))
    hero, ogre = world.spawn("Hero"), world.spawn("Ogre", position=(100, 0))
    for pause in (0.4, 1, 0):
        hero.press("Input.Melee"), hero.release("Input.Melee")
        world.advance(pause)
    assert ogre["Health"] == 150 - 8 - 12 - 8
