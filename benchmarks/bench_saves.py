"""Snapshots, saves, captures and replays, of characters who are sprinting, poisoned and casting."""

import contextlib
import io
import statistics
import tempfile
from pathlib import Path

import numpy as np
import yaml
from harness import best, check, timed, workload

from gas import World, saving
from gas.data import load
from gas.movement import CrowdMovement
from gas.testing import sync_test
from gas.tools.cli import main

GAME = """
effects:
  Poison: {duration: 60, period: 1, modifiers: {attribute: Health, add: -1},
           granted_tags: State.Poisoned}
  Haste: {duration: 30, modifiers: {attribute: WalkSpeed, multiply: 1.2}}
abilities:
  Bolt: {cast_time: 20, cooldown: 30, target_effects: Poison}
archetypes:
  Mage: {extends: Runner, attribute_sets: [Vitals], abilities: [Bolt]}
"""
LIBRARY = load(yaml.safe_load(GAME))
SIZES = (10, 100_000)


def busy_world(size):
    """Each has its own place, way, health and timing, so that few columns are all alike."""
    world, random = World(LIBRARY), np.random.default_rng(1)
    starting = {"Health": random.uniform(70, 100, size), "Stamina": random.uniform(50, 100, size)}
    crowd = world.spawn_many("Mage", size, starting, position=random.uniform(0, 1e5, (size, 2)))
    CrowdMovement.of(crowd).move(*random.normal(size=(2, size)))
    crowd.set_tag("State.SprintRequested", random.random(size) < 0.5)
    for part in range(5):
        some = crowd[part::5]
        some.apply("Poison", some[::-1])
        some.apply("Haste")
        some.activate("Bolt", target=some[::-1])
        world.step()
    return world


def check_same_future(world, other):
    for each in (world, other):
        each.step(3)
    check(world.checksum() == other.checksum(), "the copy goes another way")


@workload("snapshot and restore", SIZES, "us", {10: 50, 100_000: 30_000})
def snapshot_and_restore(size):
    """The world moves on before each snapshot and each restore, so both have work to do."""
    world, snapshots, times = busy_world(size), [], []
    twin, rounds = world.clone(), 50 if size < 1000 else 8
    for _ in range(rounds):
        world.step()
        taking = timed(lambda: snapshots.append(world.snapshot()))
        world.step()
        times.append(taking + timed(lambda: world.restore(snapshots.pop())))
    twin.step(rounds)
    check_same_future(world, twin)
    return statistics.median(times) / 1e3


@workload("checksum", SIZES, "us")
def checksum(size):
    world = busy_world(size)
    figure, before = best(world.checksum) / 1e3, world.checksum()
    world.entity(size).random()
    check(world.checksum() != before, "the checksum missed a change")
    return figure


@workload("clone", SIZES, "ms")
def clone(size):
    world = busy_world(size)
    figure = best(world.clone, 3) / 1e6
    check_same_future(world, world.clone())
    return figure


@workload("save", SIZES, "ms", {100_000: 500})
def save(size):
    world = busy_world(size)
    with tempfile.TemporaryDirectory() as folder:
        figure = best(lambda: world.save(Path(folder, "save")), 3) / 1e6
        check_same_future(world, World.load(Path(folder, "save"), LIBRARY))
    return figure


@workload("load", SIZES, "ms", {100_000: 500})
def load_save(size):
    world = busy_world(size)
    with tempfile.TemporaryDirectory() as folder:
        world.save(path := Path(folder, "save"))
        figure = best(lambda: World.load(path, LIBRARY), 3) / 1e6
        check_same_future(world, World.load(path, LIBRARY))
    return figure


@workload("reload with retuned definitions", SIZES, "ms")
def reload(size):
    world, retuned = busy_world(size), load(yaml.safe_load(GAME.replace("1.2", "2")))
    before = world.entities()["WalkSpeed"]
    figure = timed(lambda: world.reload(retuned)) / 1e6
    check(np.allclose(world.entities()["WalkSpeed"], before / 1.2 * 2), "Haste was not retuned")
    return figure


@workload("export and import one character", (10, 1000), "us")
def travel(size):
    home, away = busy_world(size), busy_world(size)
    figure = best(lambda: away.import_entity(home.export_entity(home.entity(1)))) / 1e3
    check(away.entity(size + 1).attributes() == home.entity(1).attributes(), "it changed")
    return figure


@workload("capture one character", (10, 1000), "us")
def capture(size):
    world = busy_world(size)
    entities = [world.entity(1 + i % size) for i in range(100)]
    figure = best(lambda: [saving.capture(entity) for entity in entities]) / 100e3
    check(saving.capture(entities[0]) != saving.capture(entities[1]), "two are equal")
    return figure


@workload("check and install one character", (10, 1000), "us")
def install(size):
    world = busy_world(size)
    state = saving.capture(world.entity(1))
    figure = best(lambda: saving.install(world, state), before=world.step) / 1e3
    check(saving.capture(world.entity(1)).tables == state.tables, "it was not installed")
    return figure


def steer(world):
    CrowdMovement.of(world.entities()).move(np.cos(world.tick / 9), np.sin(world.tick / 9))


def record(world, path, ticks):
    with world.record(path):
        for _ in range(ticks):
            steer(world)
            world.step()


@workload("record, a tick", (10, 1000), "us")
def recording(size):
    world = busy_world(size)
    with tempfile.TemporaryDirectory() as folder:
        figure = timed(lambda: record(world, Path(folder, "replay"), 300)) / 300e3
        check(saving.Replay(Path(folder, "replay"), LIBRARY).run() is None, "it is out of sync")
    return figure


@workload("gas replay, a tick", (10, 1000), "us")
def replaying(size):
    world, printed = busy_world(size), io.StringIO()
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(printed):
        Path(folder, "game.yaml").write_text(GAME, encoding="utf-8")
        record(world, Path(folder, "replay"), 300)
        figure = timed(lambda: main(["replay", str(Path(folder, "replay")), folder])) / 300e3
    check(world.checksum() in printed.getvalue(), "it is out of sync")
    return figure


@workload("sync test, a tick", (10, 1000), "us")
def syncing(size):
    world = busy_world(size)
    figure = timed(lambda: sync_test(world, 50, steer)) / 50e3
    check(world.tick == 55, "the world did not run")
    return figure
