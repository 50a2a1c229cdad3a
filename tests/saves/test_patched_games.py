"""Saves and running worlds under definitions that have changed. Each case runs both ways."""

import pytest
import saga
from saga import GOBLIN, HERO, LIBRARY, WITCH, Curse, Mail, Rally, in_the_thick_of_it, library

from gas import Ability, EffectQuery, GasError, Library, World
from gas.movement import CharacterMovementComponent
from gas.saving import MissingDefinitionsError
from gas.testing import sync_test


@pytest.fixture(params=["load", "reload"])
def patched(request, tmp_path):
    def patch(definitions, world=None, **options):
        world = world or in_the_thick_of_it()
        if request.param == "reload":
            world.reload(definitions, **options)
        else:
            world.save(tmp_path / "old")
            world = World.load(tmp_path / "old", definitions, **options)
        assert world.clone().checksum() == world.checksum()
        return world

    return patch


def summary(world):
    return [
        (entity.attributes(), entity.tags(), repr(entity.active_effects() + entity.abilities()))
        for entity in world.entities()
    ]


def test_the_same_definitions_change_nothing(patched):
    assert patched(library()).checksum() == in_the_thick_of_it().checksum()


def test_new_definitions_that_shift_every_position_change_nothing(patched):
    def add(data):
        data["tags"].append("AAA.First")
        for section in ("effects", "abilities", "ability_sets", "archetypes"):
            data[section] = {"Aardvark": {}, **dict(reversed(data[section].items()))}

    world, plain = patched(library(add)), in_the_thick_of_it()
    for _ in range(8):
        assert summary(world) == summary(plain)
        world.advance(0.5), plain.advance(0.5)


def test_active_effects_take_new_numbers_and_keep_their_time(patched):
    def retune(data):
        effects = data["effects"]
        effects["Poison"].update(duration=9, modifiers={"attribute": "Health", "add": -5})
        effects["Sturdy"]["modifiers"]["add"] = -40
        effects["Hex"]["granted_tags"] = ["State.Hexed", "State.Cursed"]
        # A new value takes the first place, ahead of the one that was saved.
        boost = {"attribute": "Power", "add": {"set_by_caller": "Data.Boost", "default": 3}}
        effects["Bond"]["modifiers"] = [boost, effects["Bond"]["modifiers"]]

    world = patched(library(retune))
    hero, goblin, witch = map(world.entity, (HERO, GOBLIN, WITCH))
    assert (hero["MaxHealth"], hero["Health"]) == (60, 60)
    assert goblin.has_tag("State.Cursed")
    assert (witch["Power"], witch["Ward"]) == (13, 10)  # 10 is from a source that has gone
    assert goblin.active_effects("Poison")[0].remaining == 2.25
    world.advance(0.25)
    assert goblin["Health"] == 100 - 2 * 2 - 2 * 5 - 30


def test_effects_that_change_their_shape(patched):
    def reshape(data):
        effects = data["effects"]
        effects["Poison"].update(duration="infinite", period=0.1, stacking={"limit": 1})
        effects["Sturdy"]["duration"] = 1
        effects["Hex"]["active_while"] = "Mood.Calm"
        del effects["Meditate"]["active_while"]
        effects["Lesson"]["granted_abilities"] = "Curse"

    world = in_the_thick_of_it()
    world.entity(GOBLIN).set_base("Mana", 0)
    world = patched(library(reshape), world)
    hero, goblin = world.entity(HERO), world.entity(GOBLIN)
    assert (goblin.stacks("Poison"), goblin.has_tag("State.Hexed")) == (1, False)
    assert sorted(grant.name for grant in hero.abilities()).count("Curse") == 2
    assert "Shove" not in [grant.name for grant in hero.abilities()]
    world.advance(5.25)
    assert hero["MaxHealth"] == 100
    assert goblin["Health"] == 0 and goblin.stacks("Poison") == 1
    assert goblin["Mana"] == pytest.approx(4 * 5.25)


def test_new_attributes_fields_and_gifts_take_their_defaults(patched):
    class Fireball(saga.Fireball):
        bonus: float = 7

        def release(self):
            self.owner.set_base("Ward", self.bonus + len(self.rolls))

    def add(data):
        data["attribute_sets"]["Magic"].update(MaxFocus=8, Focus={"default": "MaxFocus"})
        data["ability_sets"]["Bow"].update(tags=["Armed", "Ranged"], effects=["Sturdy", "Hex"])
        goblin = data["archetypes"]["Goblin"]
        goblin.update(attributes={"MaxFocus": 9}, abilities=["Curse", "Pray"], movement={})

    world = patched(library(add, scripts=[Fireball, Curse, Rally]))
    hero, goblin = world.entity(HERO), world.entity(GOBLIN)
    assert (hero["Focus"], goblin["Focus"]) == (8, 9)
    assert [grant.name for grant in goblin.abilities()] == ["Curse", "Pray"]
    CharacterMovementComponent.of(goblin).move(0, 1)
    world.advance(0.25)
    assert hero["Ward"] == 8
    assert hero.has_tag("Ranged") and hero.stacks("Hex") == hero.stacks("Sturdy") == 1
    hero.unequip("Bow")
    assert not hero.has_tag("Ranged") and hero.stacks("Hex") == 0
    assert CharacterMovementComponent.of(goblin).position[1] > 0


def test_an_archetype_can_leave_a_system(patched):
    def leave(data):
        del data["archetypes"]["Hero"]["mail"], data["archetypes"]["Hero"]["movement"]

    world = patched(library(leave), drop_missing=True)
    world.advance(1)
    assert not world.entity(WITCH).has_tag("State.Poisoned")
    assert list(world.system(Mail).members.rows()) == [GOBLIN, WITCH]
    with pytest.raises(GasError):
        CharacterMovementComponent.of(world.entity(HERO))


RENAMES = {
    "effects": {"Poison": "Venom", "Scorch": "Singe", "Hex": "Jinx"},
    "attributes": {"Power": "Might"},
    "tags": {"Mood": "Temper", "Event.Bell": "Event.Gong", "Data.Rate": "Data.Pace"},
    "archetypes": {"Goblin": "Imp"},
    "ability_sets": {"Bow": "Longbow"},
    "abilities": {"Pray": "Chant"},
    "steps": {"Fireball.release": "launch"},
    "fields": {"Fireball.shot": "missile"},
}


def renamed_library():
    class Fireball(Ability):
        rolls: list[float] = []
        missile: object = None

        def launch(self):
            self.target.apply(self.missile)

    def rename(data):
        text = saga.yaml.safe_dump(data)
        for names in RENAMES.values():
            for old, new in names.items():
                text = text.replace(old, new)
        data.update(
            saga.yaml.safe_load(text.replace("Chanting", "Praying").replace("Jinxed", "Hexed"))
        )

    return library(rename, scripts=[Fireball, Curse, Rally])


def test_everything_that_is_missing_is_listed_at_once(patched):
    world = in_the_thick_of_it()
    before = world.checksum()
    with pytest.raises(MissingDefinitionsError, match="drop_missing=True") as raised:
        patched(renamed_library(), world)
    assert raised.value.missing == [
        *("ability Pray", "ability set Bow", "archetype Goblin", "attribute Power"),
        *("effect Hex", "effect Poison", "effect Scorch", "field Fireball.shot"),
        "for the active effect Meditate, a default for its new SetByCaller value Data.Pace",
        *("step Fireball.release", "tag Event.Bell", "tag Mood.Calm"),
    ]
    assert world.library is LIBRARY and world.checksum() == before


def test_renamed_things_carry_on(patched):
    world, plain = patched(renamed_library(), renamed=RENAMES), in_the_thick_of_it()
    world.advance(1), plain.advance(1)
    for new, old in zip(world.entities(), plain.entities(), strict=True):
        assert [new[name] for name in ("Health", "Mana", "Ward", "Might")] == [
            old[name] for name in ("Health", "Mana", "Ward", "Power")
        ]
    assert world.entity(HERO).tag_count("Temper.Calm") == 2
    assert world.entity(WITCH).stacks("Venom") == 1
    world.entity(GOBLIN).send_event("Event.Gong")
    assert world.data["lifted"] == (world.entity(GOBLIN), True)


@pytest.mark.parametrize(
    "renamed", [{"effect": {"A": "B"}}, {"effects": {"Poison": "Typo"}}, {"Poison": "Venom"}]
)
def test_a_wrong_mapping_is_an_error(patched, renamed):
    with pytest.raises(GasError):
        patched(LIBRARY, renamed=renamed, drop_missing=True)


def test_what_is_dropped_takes_its_tags_modifiers_grants_and_holds_along(patched):
    def drop(data):
        del data["effects"]["Poison"], data["effects"]["Lesson"], data["ability_sets"]["Bow"]
        del data["abilities"]["Curse"], data["attribute_sets"]["Quiver"]
        data["tags"].append("Armed")
        data["archetypes"]["Hero"]["abilities"].remove("Curse")
        data["archetypes"]["Goblin"]["abilities"] = []

    world = patched(library(drop, scripts=[saga.Fireball, Rally]), drop_missing=True)
    hero, goblin, witch = map(world.entity, (HERO, GOBLIN, WITCH))
    assert (goblin.tags(), goblin["Power"], witch.tags(), witch.abilities()) == ({}, 10, {}, [])
    assert (hero["MaxHealth"], hero.has_tag("Armed")) == (100, False)
    assert [grant.name for grant in hero.abilities()] == ["Fireball", "Pray", "Rally", "Leap"]
    sync_test(world, 20)
    assert goblin["Health"] == 96 - 30


def test_entities_go_with_their_archetype_and_their_ids_are_not_reused(patched):
    world = in_the_thick_of_it()
    world.entity(WITCH).activate("Curse", target=world.entity(HERO))
    world.entity(GOBLIN).activate("Curse", target=world.entity(HERO))
    assert world.entity(HERO).stacks("Hex") == 1
    definitions = library(lambda data: data["archetypes"].pop("Goblin"))
    world = patched(definitions, world, drop_missing=True)
    assert world.entities().ids.tolist() == [HERO] and world.entity(HERO).stacks("Hex") == 0
    assert world.spawn_many("Hero", 4).ids.tolist() == [2 + 2**24, 3 + 2**24, 4 + 2**24, 5]


def test_a_system_that_is_gone_is_named(patched):
    def drop(data):
        for archetype in data["archetypes"].values():
            del archetype["mail"]

    with pytest.raises(MissingDefinitionsError) as raised:
        patched(library(drop, systems=()))
    assert raised.value.missing == ["system mail"]
    patched(library(drop, systems=()), drop_missing=True).step(60)


def test_a_reload_keeps_handles_and_listeners():
    def retune(data):
        data["effects"].update(Aardvark={})
        data["effects"]["Hex"]["modifiers"]["add"] = -6
        data["archetypes"]["Hero"]["movement"]["gravity"] = 10

    world, heard = in_the_thick_of_it(), []
    hero, goblin, everyone = world.entity(HERO), world.entity(GOBLIN), world.entities()
    mover, mail = CharacterMovementComponent.of(hero), world.system(Mail)
    poison, run = goblin.active_effects("Poison")[0], hero.active_abilities()[0]
    world.signals.attribute_changed.connect(lambda e: heard.append(e.new), goblin, topic="Power")
    old = world.snapshot()
    world.reload(library(retune))
    assert heard == [4] and everyone["Power"].tolist()[1:] == [4, 10]
    assert (poison.remaining, run.name, run.elapsed) == (2.25, "Fireball", 0.25)
    assert mail is world.system(Mail) and mail.stamps.v[hero.row] == 2
    world.advance(2)
    assert not mover.on_ground  # under the old gravity it lands in 0.55 s
    assert poison.remove() == 1
    with pytest.raises(GasError, match="before a reload"):
        world.restore(old)


def test_names_may_swap_in_the_query_that_a_script_waits_for(tmp_path):
    class Watch(Ability):
        def activate(self):
            self.wait_effect(EffectQuery(effects=["Burn", "Chill"], tags=["Burn"]))

    def game(tagged):
        effects = {"Burn": {}, "Chill": {}, tagged: {"asset_tags": ["Burn"]}}
        data = {"effects": effects, "archetypes": {"Owl": {"abilities": ["Watch"]}}}
        return Library(data, scripts=[Watch])

    world = World(game("Burn"))
    world.spawn("Owl").activate("Watch")
    world.reload(game("Chill"), renamed={"effects": {"Burn": "Chill", "Chill": "Burn"}})
    world.entity(1).apply("Chill")
    assert not world.entity(1).is_running("Watch")
