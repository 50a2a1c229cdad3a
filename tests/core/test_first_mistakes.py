"""What a newcomer tries first either works, or says what to do instead."""

import pytest
from pygame import Vector2, Vector3

from gas import GasError, World
from gas.data import check, load
from gas.movement import CharacterMovementComponent, CrowdMovement, Space
from gas.saving import Replay

LIBRARY = load(
    {
        "effects": {"Cut": {"executions": [{"Damage": 10}]}},
        "abilities": {"Blast": {"targeting": {"radius": 5}, "target_effects": ["Cut"]}},
        "ability_sets": {"Sword": {"tags": ["Item.Sword"]}},
        "archetypes": {"Hero": {"extends": "Runner", "combat": True, "abilities": ["Blast"]}},
    }
)
PLACES = [(500, 50), (700, 90)]


@pytest.fixture
def world():
    return World(LIBRARY)


def test_a_list_of_vectors_is_a_place_for_each_row(world):
    vectors = [Vector2(place) for place in PLACES]
    pair = world.spawn_many("Hero", 2, position=vectors)
    assert CrowdMovement.of(pair).position.tolist() == [[500, 50, 0], [700, 90, 0]]
    assert world.system(Space).count([*vectors, Vector2(0, 0)], 1).tolist() == [1, 1, 0]


@pytest.mark.parametrize("kind", [tuple, Vector2])
def test_a_list_of_targets_is_one_for_each_row(world, kind):
    victims = world.spawn_many("Hero", 2, position=PLACES)
    world.spawn_many("Hero", 2).activate("Blast", target=[kind(place) for place in PLACES])
    assert victims["Health"].tolist() == [90, 90]


def test_a_vector_goes_wherever_a_place_does_and_is_recorded(world, tmp_path):
    with world.record(tmp_path / "play.replay"):
        hero, victim = world.spawn("Hero"), world.spawn("Hero", position=Vector2(300, 40))
        hero.activate("Blast", target=Vector2(300, 40))
        legs = CharacterMovementComponent.of(hero)
        legs.teleport(Vector3(7, 8, 0))
        legs.move(Vector2(0, 1))
        world.advance(1)
    assert victim["Health"] == 90
    assert legs.position[0] == 7 and legs.velocity[1] == pytest.approx(250)
    assert world.system(Space).nearest(Vector2(290, 40)) == victim
    replay = Replay(tmp_path / "play.replay", LIBRARY)
    replay.run()
    assert replay.world.checksum() == world.checksum()


@pytest.mark.parametrize("stick", [1, "up", {0: 1, 1: 0}, b"ab"])
def test_half_a_stick_is_refused(world, stick):
    with pytest.raises(GasError, match=r"a stick is \(x, y\)"):
        CharacterMovementComponent.of(world.spawn("Hero")).move(stick)


def test_a_room_may_have_no_monsters(world):
    assert len(world.spawn_many("Hero", 0, position=[])) == 0
    with pytest.raises(GasError):
        world.spawn_many("Hero", 1, position=[])


def test_a_save_makes_its_folder(world, tmp_path):
    world.save(slot := tmp_path / "saves" / "ann" / "1.gas")
    assert World.load(slot, LIBRARY).checksum() == world.checksum()


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda hero: hero.activate("Cut"), "Cut is an effect, for `apply`"),
        (lambda hero: hero.apply("Blast"), "Blast is an ability, for `grant` and `activate`"),
        (lambda hero: hero.press("Blast"), "Blast is an ability"),
        (lambda hero: hero.grant("Sword"), "Sword is an ability set, for `equip`"),
        (lambda hero: hero.press(32), "a name is text"),
        (lambda hero: hero.world.step(0.016), "for seconds, use advance"),
        (lambda hero: hero.world.system("Movement"), "takes a class"),
        (lambda hero: load({"abilities": {"Poke": {"range": 5}}}), "targeting"),
        (lambda hero: load({"archetypes": {"Elf": {"team": 1}}}), "space"),
    ],
)
def test_the_error_says_what_to_do(world, mistake, advice):
    with pytest.raises(GasError, match=advice):
        mistake(world.spawn("Hero"))


def test_a_start_above_the_maximum_draws_a_warning():
    def ogre(**attributes):
        return check({"archetypes": {"Ogre": {"combat": True, "attributes": attributes}}})

    (warning,) = ogre(Health=250)
    assert "250 is above its maximum, so it starts at 100" in warning.message
    assert ogre(Health=250, MaxHealth=250) == []


def test_a_component_lists_its_equipment_and_explains_what_it_is_not():
    data = {
        "ability_sets": {"Ring": {}, "Cloak": {}},
        "archetypes": {"Hero": {"extends": "Runner", "ability_sets": ["Cloak"]}},
    }
    world = World(load(data))
    hero = world.spawn("Hero")
    ring = hero.equip("Ring")
    assert [item.name for item in hero.equipment()] == ["Cloak", "Ring"]
    assert hero.equipment()[1] == ring
    assert "Stamina" in hero and "Health" not in hero
    with pytest.raises(GasError, match="set_base"):
        hero["Stamina"] -= 5
    with pytest.raises(GasError, match="pick a row"):
        hero.activate("Dash", target=world.spawn_many("Hero", 2))
    hero.apply("Stun")
    assert str(hero.activate("Dash")) == "Dash was refused: Stun blocks Ability"
