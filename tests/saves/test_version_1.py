"""A save in format version 1 must load, and mean the same, in every later release.

Never write the file again. It is what `played()` gave then. Expected values follow from this game's
own definitions, so that the stock ones can be retuned, and there is no checksum, so that columns
can be added.
"""

from pathlib import Path

import pytest
import yaml
from saga import GOBLIN, HERO, WITCH, Mail, in_the_thick_of_it, library

from gas import World
from gas.effects import CombatSystem
from gas.movement import CharacterMovementComponent, Movement, Space, Terrain
from gas.npc import Brains
from gas.testing import sync_test

FILE = Path(__file__).with_name("version-1.gas")
MORE = yaml.safe_load("""
abilities:
  Fireball: {cost: {Mana: 20}, cooldown: 3, charges: 2, if_running: overlap}
effects:
  Maul: {executions: [{Damage: {amount: {set_by_caller: Data.Amount}}}]}
  Glow: {duration: infinite, granted_tags: State.Lit}
auras:
  Lamp: {radius: 200, effects: [Glow]}
archetypes:
  Scamp:
    attribute_sets: [Life, MotionAttributeSet]
    attributes: {WalkSpeed: 100, MaxStamina: 80, StaminaDrainRate: 10, StaminaRegenRate: 1}
    abilities: [Sprint]
    sprint: {multiplier: 2}
    stamina: {}
    distance_matching: true
    combat: {respawn_after: 2}
    regeneration: {Health: {rate: 10, delay: 1}}
  Lamp: {extends: Zone, tags: [Aura.Lamp]}
""")
LIBRARY = library(lambda data: [data.setdefault(key, {}).update(MORE[key]) for key in MORE])


def played():
    """The saga, and a quarter of a second of the stock systems. It ends at 2 s."""
    world = in_the_thick_of_it(LIBRARY)
    world.entity(HERO).activate("Fireball", target=world.entity(WITCH))
    walls = [[False] * 12] * 2 + [[True] * 12]
    world.system(Movement).terrain = Terrain(1000, walls=walls, origin=(-1000, -1000))
    places = [(5000, 0), (6000, 0), (7000, 0)]
    runner, victim, prey = world.spawn_many("Scamp", 3, position=places, team=2)
    world.spawn("Lamp", position=(5000, 0))
    world.despawn(world.spawn("Goblin"))
    runner.press("Input.Sprint")
    CharacterMovementComponent.of(runner).move(0, 1)
    CharacterMovementComponent.of(runner).tune(gravity=123)
    runner.apply("Maul", victim, set_by_caller={"Data.Amount": 30})
    victim.apply("Maul", runner, set_by_caller={"Data.Amount": 500})
    world.system(Brains).assign(prey, "Prey")
    world.data["cast"] = [runner, victim, prey]
    world.advance(0.25)
    return world


@pytest.fixture
def world():
    return World.load(FILE, LIBRARY)


def test_the_clock_the_ids_and_the_games_data(world):
    assert (world.tick, world.tick_rate, world.tick_fraction) == (120, 60, pytest.approx(0.3))
    assert world.entities().ids.tolist() == [1, 2 + 2**24, 3, 4, 5, 6, 7]
    assert world.spawn("Goblin").id == 8 + 2**24
    assert (world.data["quest"], world.data["seed"]) == ("the bell", 2**80)
    assert world.data["seen"] == {world.entity(GOBLIN)}
    assert world.entity(WITCH).random() == played().entity(WITCH).random()


def test_effects(world):
    hero, goblin, witch = map(world.entity, (HERO, GOBLIN, WITCH))
    assert [(e.name, e.stacks, e.remaining, e.inhibited) for e in goblin.active_effects()] == [
        ("Poison", 2, 2, False),
        ("Bleed", 1, 1.5, False),
        ("Bond", 1, 8, False),
        ("Meditate", 1, float("inf"), True),
        ("Hex", 1, float("inf"), False),
    ]
    assert (goblin["Health"], goblin["Power"], witch["Ward"]) == (100 - 2 * 4 - 30, 6, 10)
    assert (hero["MaxHealth"], hero["Arrows"], hero["Mana"]) == (120, 7, 50 - 2 * 20 + 1)
    assert (hero.tag_count("Mood.Calm"), hero.tag_count("State.Praying")) == (2, 2)
    hero.set_base("Power", 21)
    assert goblin["Ward"] == 21 - 1
    cues = []
    world.signals.cue.connect(cues.append)
    world.step()
    assert [(cue.tag, cue.context) for cue in cues] == [
        ("Cue.Poison", {"from": hero, "at": (1.5, 2)})
    ]


def test_abilities(world):
    hero, goblin, witch = map(world.entity, (HERO, GOBLIN, WITCH))
    assert [run.name for run in hero.active_abilities()] == ["Pray", "Rally", "Fireball"]
    assert (hero.cooldown("Fireball").charges, hero.cooldown("Fireball").remaining) == (0, 2.5)
    assert hero.is_pressed("Input.Shove") and world.system(Mail).stamps.v[hero.row] == 2
    world.advance(0.5)
    assert witch["Health"] == 70 and witch.has_tag("State.Poisoned")  # the fireball; the letter
    world.step()
    assert hero["Health"] == 105 and hero.cooldown("Shove").remaining > 0.4  # it is still held down
    hero.release("Input.Shove")
    hero.set_base("Health", 40)
    assert hero["Power"] == 33  # from the event that began Rally
    goblin.send_event("Event.Bell")
    assert world.data["lifted"] == (goblin, True)
    assert not goblin.has_tag("State.Hexed") and not witch.has_tag("State.Hexed")


def test_the_stock_systems(world):
    runner, victim, prey = world.data["cast"]
    hero, mover = map(CharacterMovementComponent.of, (world.entity(HERO), runner))
    assert hero.position[2] == pytest.approx(400 * 0.5 - 1000 * 0.5**2 / 2, abs=5)
    assert not hero.on_ground and hero.stick == (1, 0) and hero.has_modifier("mud")
    assert mover.is_sprinting and mover.settings.gravity == 123 and runner.has_tag("State.Lit")
    assert world.system(Space).team(prey) == 2 and world.system(Brains).action(prey)
    assert world.system(CombatSystem).killer(victim) == runner and runner["Health"] == 70
    terrain = world.system(Movement).terrain
    assert terrain.is_blocked(0, 1500) and not terrain.is_blocked(0, 500)
    world.advance(2)
    assert hero.on_ground and not victim.has_tag("State.Dead") and not runner.has_tag("State.Lit")
    assert runner["Stamina"] == pytest.approx(80 - 10 * 2.25, abs=1)
    assert runner["Health"] == pytest.approx(70 + 10 * 1.25, abs=1.5)


def test_it_plays_on_in_sync(world):
    sync_test(world, 12)
