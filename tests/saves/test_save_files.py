"""Saving and loading, and what a bad file or a bad disk does."""

import contextlib
import errno
import os
import random
import struct
import zlib

import msgpack
import pytest
from forgery import mutated
from saga import GOBLIN, HERO, LIBRARY, Mail, in_the_thick_of_it

from gas import GasError, System, World
from gas.data import load
from gas.saving import StateError, decode, encode


@pytest.fixture
def path(tmp_path):
    in_the_thick_of_it().save(tmp_path / "slot.gas")
    return tmp_path / "slot.gas"


def body_of(path):
    reader = msgpack.Unpacker()
    reader.feed(path.read_bytes())
    reader.skip()
    return decode(path.read_bytes()[reader.tell() :])


def rewrite(path, body, version=1):
    content = body if isinstance(body, bytes) else encode(body)
    path.write_bytes(encode(("gas save", version, len(content), zlib.crc32(content))) + content)


def test_a_loaded_world_follows_the_original_tick_by_tick(path):
    world, loaded = in_the_thick_of_it(), World.load(path, LIBRARY)
    for _ in range(100):
        assert loaded.checksum() == world.checksum()
        assert loaded.advance(0.07) == world.advance(0.07)  # so the part of a tick was kept too
    assert loaded.spawn("Goblin").id == world.spawn("Goblin").id == 2 + 2**24


def test_an_empty_world_keeps_its_clock(tmp_path):
    world = World(LIBRARY, tick_rate=12.5, seed=3)
    world.step(25)
    world.save(str(tmp_path / "empty"))
    loaded = World.load(str(tmp_path / "empty"), LIBRARY)
    assert (loaded.time, loaded.tick_rate, len(loaded.entities())) == (2, 12.5, 0)
    assert loaded.spawn("Goblin").random() == world.spawn("Goblin").random()


def test_lasting_cues_start_again_once(path):
    world, cues = World.load(path, LIBRARY), []
    world.signals.cue.connect(lambda cue: cues.append((cue.entity.id, cue.phase)))
    world.entity(HERO).apply("Poison")
    world.step(2)
    assert cues == [(HERO, "on_active"), (HERO, "while_active"), (GOBLIN, "while_active")]


@pytest.mark.parametrize("failing", ["fsync", "replace"])
def test_a_full_disk_leaves_the_earlier_save_whole(path, monkeypatch, failing):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, failing, full)
    with pytest.raises(GasError, match="No space left"):
        World(LIBRARY).save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_what_could_not_be_loaded_is_not_saved(path):
    class Gauge(System):
        name = "gauge"

        def __init__(self, world):
            super().__init__(world)
            self.level = self.floats("level")

    before = path.read_bytes()
    world = World(load({"archetypes": {"Tank": {"gauge": True}}}, systems=[Gauge]))
    tank = world.spawn("Tank")
    world.system(Gauge).level.v[tank.row] = float("nan")
    with pytest.raises(GasError, match=r"gauge\.level"):
        world.save(path)
    world = World(LIBRARY)
    world.data["window"] = object()
    with pytest.raises(GasError, match=r"world\.data holds"):
        world.save(path)
    assert path.read_bytes() == before


def test_a_listener_in_a_tick_cannot_save(path):
    world = in_the_thick_of_it()
    world.signals.effect_executed.connect(lambda _: world.save(path))
    with pytest.raises(GasError, match="cannot save from inside"):
        world.step(60)


def test_every_cut_and_every_flipped_byte_is_refused(path):
    content = path.read_bytes()
    for place in [*range(40), *range(40, len(content), 499)]:
        flipped = content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :]
        for damaged in (content[:place], flipped):
            path.write_bytes(damaged)
            with pytest.raises(StateError, match=r"cannot read .*slot\.gas"):
                World.load(path, LIBRARY)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "not a gas save"),
        (b"PK\x03\x04" + bytes(100), "not a gas save"),
        (b"cos\nsystem\n(S'echo'\ntR.", "not a gas save"),
        (encode(("gas replay", 1, 0, 0)), "it is a gas replay, not a gas save"),
        (encode(("gas save", 2, 0, 0)), "version 2.*upgrade"),
        (encode(("gas save", 1, 2**60, 0)), "cut short"),
    ],
)
def test_foreign_files_are_named_for_what_they_are(path, content, complaint):
    path.write_bytes(content)
    with pytest.raises(StateError, match=complaint):
        World.load(path, LIBRARY)


def test_paths_that_lead_nowhere(tmp_path):
    for place in (tmp_path / "absent", tmp_path, None):
        with pytest.raises(GasError):
            World.load(place, LIBRARY)
    (tmp_path / "file").touch()
    for place in (tmp_path / "file" / "slot", tmp_path, 7):
        with pytest.raises(GasError):
            World(LIBRARY).save(place)


def test_claims_of_a_huge_size_are_refused(path):
    body = body_of(path)
    rewrite(path, b"\xdd\x00\x0f\x00\x00" * 500 + bytes(2**20))  # lists of a million, 500 deep
    with pytest.raises(StateError, match="MessagePack"):
        World.load(path, LIBRARY)
    lone = {"id": (2**24 - 1).to_bytes(8, "little"), "archetype": (1).to_bytes(8, "little")}
    rewrite(path, {**body, "tables": {"entities": lone}})
    with pytest.raises(StateError):
        World.load(path, LIBRARY)


@pytest.mark.parametrize("step", ["__init_subclass__", "checked_params", "fields", "world"])
def test_a_file_can_name_only_a_method_of_the_script_as_a_step(path, step):
    body = body_of(path)
    waits = body["tables"]["waits"]
    waits["terms"] = tuple((*terms[:3], step, step) for terms in waits["terms"])
    rewrite(path, body)
    with pytest.raises(StateError, match=f"step Fireball.{step}"):
        World.load(path, LIBRARY)


@pytest.mark.parametrize(
    ("column", "meaning", "numbers"),
    [
        ("stamina.member", "plain", [0, 0]),
        ("distance_matching.member", "plain", [0, 1]),
        ("stamina.crosses_at", "time", [0, 5]),
    ],
)
def test_a_file_cannot_change_who_is_in_a_system(tmp_path, column, meaning, numbers):
    world, path = World(LIBRARY), tmp_path / "slot"
    world.spawn("Runner"), world.spawn("Goblin")
    world.save(path)
    body = body_of(path)
    body["tables"]["entities"][column] = struct.pack("<2q", *numbers)
    body["legend"]["columns"]["entities"][column] = "int", meaning
    rewrite(path, body)
    with pytest.raises(StateError, match="member"):
        World.load(path, LIBRARY)


def test_independent_stacks_in_a_file_each_need_an_end(tmp_path):
    world, path = World(LIBRARY), tmp_path / "slot"
    world.spawn("Goblin").apply("Bleed", stacks=2)
    world.save(path)
    body = body_of(path)
    body["tables"]["effects"]["stacks"] = struct.pack("<q", 2**31)
    rewrite(path, body)
    with pytest.raises(StateError, match="Bleed does not have an end for each stack"):
        World.load(path, LIBRARY)


def test_a_refusal_in_a_file_has_numbers_for_its_amounts(path):
    refusal = "refusal", "COOLDOWN", "Fireball", "", "", 0.0, 0.0, "soon", ""
    rewrite(path, {**body_of(path), "data": ("dict", "why", refusal)})
    with pytest.raises(StateError, match="the game's data"):
        World.load(path, LIBRARY)


def test_a_forged_save_is_refused_or_else_plays_on(path):
    body, refused = body_of(path), 0
    for seed in range(int(os.environ.get("GAS_EXAMPLES", 80))):
        rewrite(path, mutated(body, random.Random(seed)))
        try:
            world = World.load(path, LIBRARY)
        except GasError:
            refused += 1
            continue
        # The game's own scripts and system trust their fields, and may trip over odd ones.
        world.system(Mail).arrival.stop(world.system(Mail).letters.live_slots())
        with contextlib.suppress(GasError):
            world.step(50)
            world.clone()
            world.despawn(world.entities())
    assert refused > 20


def test_load_on_a_world_is_an_error_rather_than_a_load_in_place(tmp_path):
    world = World(LIBRARY)
    world.save(tmp_path / "slot")
    with pytest.raises(GasError, match=r"makes a new World.*`world = World\.load"):
        world.load(tmp_path / "slot", LIBRARY)

    class Level(World):
        pass

    assert type(Level.load(tmp_path / "slot", LIBRARY)) is Level


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs a named pipe")
def test_a_save_replaces_nothing_but_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(GasError, match="not a file"):
        World(LIBRARY).save(tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()
