"""Recording commands and playing them back."""

import contextlib
import os
import random

import numpy as np
import pytest
from forgery import mutated
from saga import GOBLIN, HERO, LIBRARY, WITCH, Mail, in_the_thick_of_it, library

from gas import Direction, EffectQuery, GasError, World
from gas.data import load, load_game
from gas.effects import tune_stamina
from gas.movement import CharacterMovementComponent, CrowdMovement
from gas.saving import Replay, StateError, encoding
from gas.tools.cli import main


@pytest.fixture
def path(tmp_path):
    return tmp_path / "match.replay"


def assert_plays_back(path, world, definitions=LIBRARY):
    replay = Replay(path, definitions)
    assert replay.run() is None
    assert replay.world.checksum() == world.checksum()


def give_every_command(world, entities):
    hero, goblin = world.entity(HERO), world.entity(GOBLIN)
    for name, *arguments in [
        ("apply", hero.make_spec("Bond")),
        ("apply", "Meditate", None, 2, {"Data.Rate": 1}),
        ("set_by_caller", "Meditate", {"Data.Rate": 3}),
        ("remove", EffectQuery(effects=["Bond"])),
        ("set_base", "Mana", np.float32(45)),
        *(("add_tag", "Mood.Calm"), ("remove_tag", "Mood.Calm"), ("set_tag", "Armed")),
        *(("grant", "Fireball", 2), ("set_level", "Fireball", 3)),
        *(("activate", "Fireball", goblin), ("reduce_cooldown", "Fireball", 1)),
        *(("cancel", "Fireball"), ("reset_cooldown", "Fireball"), ("revoke", "Fireball")),
        *(("press", "Input.Shove", Direction(1, 1)), ("release", "Input.Shove")),
        *(("equip", "Bow"), ("unequip", "Bow"), ("send_event", "Event.Bell")),
        *(("random",), ("respawn",)),
    ]:
        getattr(entities, name)(*arguments)
        world.step()


def test_every_command_of_an_entity_and_a_crowd_plays_back(path):
    world = in_the_thick_of_it()
    with world.record(path):
        for entities in (world.entity(WITCH), world.entities()):
            give_every_command(world, entities)
        world.entities().activate_each(["Leap", "Curse"], np.array([0, 1, -1]), world.entity(HERO))
    assert_plays_back(path, world)


def test_handles_systems_arrays_and_the_games_data_play_back(path):
    world = in_the_thick_of_it()
    hero, goblin = world.entity(HERO), world.entity(GOBLIN)
    with world.record(path, every=7):
        goblin.active_effects("Poison")[0].extend(2)
        goblin.active_effects("Bleed")[0].remove(1)
        hero.active_abilities()[0].cancel()
        hero.active_abilities()[0].end()
        hero.abilities()[0].revoke()
        goblin.equip("Bow").unequip()
        world.system(Mail).post(goblin, hero, "Hex", 0.1)
        runners = world.spawn_many("Runner", 3, position=np.arange(6).reshape(3, 2))
        CrowdMovement.of(runners).move(np.array([1, 0, -1]), [0, 1, 0])
        CharacterMovementComponent.of(runners[0]).teleport((5, 5, 90))
        tune_stamina(runners, resume_at=20)
        runners.set_tag("State.SprintRequested", np.array([True, False, True]))
        world.data["gold"] = 1
        world.advance(0.5)
        world.import_entity(world.export_entity(goblin))
        world.despawn(goblin)
        with pytest.raises(GasError):
            hero.apply("Mend")
        world.step(10)
    assert_plays_back(path, world)


def test_what_listeners_do_in_the_middle_of_a_tick_plays_back(path):
    def avenge(event):
        world.data["hits"] = world.data.get("hits", 0) + 1
        world.entity(HERO).apply("Bleed")
        CharacterMovementComponent.of(world.entity(HERO)).set_velocity((0, 0, 300))

    world = in_the_thick_of_it()
    world.signals.attribute_changed.connect(avenge, topic="Health")
    with world.record(path):
        world.entity(WITCH).apply("Scorch", world.entity(HERO))
        world.step(120)
    assert world.data["hits"] > 3
    assert_plays_back(path, world)


def test_a_restore_is_part_of_the_recording(path):
    world = in_the_thick_of_it()
    snapshot, recording = world.snapshot(), world.record()
    world.step(2)
    world.restore(snapshot, seed=5)
    world.step(1)
    recording.save(path)
    assert list(Replay(path, LIBRARY)) == [106, 107, 106, 106]
    assert_plays_back(path, world)
    for forbidden in (world.record, lambda: world.reload(LIBRARY)):
        with pytest.raises(GasError, match="close that first"):
            forbidden()


def test_the_first_tick_and_field_that_differ_are_reported(path):
    def retune(data):
        data["effects"]["Poison"]["modifiers"]["add"] = -3

    world = in_the_thick_of_it()
    with world.record(path):
        world.step(60)
    tick, difference, _ = Replay(path, library(retune)).run()
    assert (tick, difference) == (120, ("entities/attributes/Health/base", GOBLIN, 62, 60))
    assert Replay(path, library(lambda data: data["effects"].update(Aardvark={}))).run() is None


def test_the_command_line(path, tmp_path, capsys):
    game = tmp_path / "game.yaml"
    game.write_text("archetypes: {Scout: {extends: Scout, attributes: {WalkSpeed: 100}}}")
    world = World(load_game(game))
    with world.record(path):
        CharacterMovementComponent.of(world.spawn("Scout")).move(1, 0)
        world.step(30)
    assert main(["replay", str(path), str(game)]) == 0
    assert capsys.readouterr().out == f"In sync from tick 0 to 30; checksum {world.checksum()}\n"
    assert main(["replay", str(path)]) == 1
    report = capsys.readouterr().out
    assert "at tick 1, entities/attributes/WalkSpeed/base of entity 1" in report
    assert "not 100.0" in report and "name the game's folder" in report
    assert main(["replay", str(game)]) == 1
    assert "not a gas replay" in capsys.readouterr().err


def forge(path, name, subject, *arguments):
    world = World(LIBRARY)
    world.spawn("Goblin")
    world.record(path).close()
    body = encoding.read("gas replay", path)
    packed = ("tuple", *(("plain", argument) for argument in arguments))
    stretch = {**body["stretches"][0], "calls": [(0, 0, name, subject, packed, ("dict",))]}
    encoding.write("gas replay", path, {**body, "stretches": [stretch]})


@pytest.mark.parametrize(
    ("name", "subject"),
    [
        ("@World.save", ("world",)),
        ("save", ("world",)),
        ("@Mail.arrive", ("system", "mail")),
        ("__init__", ("plain", ("entity", 1))),
        ("remove", ("list", ("plain", 1))),
        ("@os.mkdir", ("plain", "x")),
    ],
)
def test_a_file_can_call_only_commands(path, tmp_path, name, subject):
    forge(path, name, subject, str(tmp_path / "written"))
    with pytest.raises(StateError, match="command"):
        Replay(path, LIBRARY).run()
    assert not (tmp_path / "written").exists()


def test_a_file_cannot_spawn_without_limit(path):
    forge(path, "@World.spawn_many", ("world",), "Goblin", 16_000_000)
    with pytest.raises(StateError, match="most_entities"):
        Replay(path, LIBRARY).run()


def test_a_damaged_recording_gives_an_error_or_a_report(path):
    world = World(load())
    with world.record(path):
        world.spawn_many("Runner", 2).set_base("Stamina", np.array([1, 2]))
        CharacterMovementComponent.of(world.entity(1)).move(1, 0)
        world.step()
    body, definitions, noticed = encoding.read("gas replay", path), load(), 0
    for seed in range(int(os.environ.get("GAS_EXAMPLES", 40))):
        stretches = mutated(body["stretches"], random.Random(seed))
        if "1099511627776, 'marks" not in repr(stretches):  # that is only a long recording
            encoding.write("gas replay", path, {**body, "stretches": stretches})
            noticed += 1
            with contextlib.suppress(StateError):
                noticed -= Replay(path, definitions).run() is None
    assert noticed > 20


def test_data_that_changes_only_its_type_is_recorded(tmp_path):
    world = World(LIBRARY)
    world.data["score"] = 0
    with world.record(tmp_path / "replay"):
        world.step()
        world.data["score"] *= 1.5
        world.step()
    assert Replay(tmp_path / "replay", LIBRARY).run() is None


def test_a_count_in_an_array_is_held_to_most_entities_too(tmp_path):
    world = World(LIBRARY)
    with world.record(tmp_path / "replay"):
        world.spawn_many("Goblin", np.array(11))
    with pytest.raises(StateError, match="most_entities"):
        Replay(tmp_path / "replay", LIBRARY, most_entities=10).run()


def test_a_path_that_is_none_is_refused_before_the_game_is_played():
    world = World(LIBRARY)
    with pytest.raises(GasError, match="path"):
        world.record(60)
    world.record().close()
