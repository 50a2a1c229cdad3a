"""`gas.testing`: it passes honest games, and names the field that hidden state spoils."""

import os
import random
import runpy
import sys
from pathlib import Path

import pytest
from saga import GOBLIN, HERO, in_the_thick_of_it

from gas import Ability, System, World
from gas.data import load
from gas.engine.columns import DERIVED
from gas.testing import SyncError, SyncTest, sync_test

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*/main.py"))


def test_an_honest_game_passes_and_is_left_as_it_would_have_been():
    def run(world):
        heard = []
        world.signals.effect_executed.connect(lambda event: heard.append(event.effect))
        world.signals.effect_executed.connect(lambda _: world.entity(GOBLIN).add_tag("Armed"))
        newcomer = world.spawn("Hero")
        poison = newcomer.apply("Poison", world.entity(HERO))
        world.step(40)
        return heard, newcomer.exists, poison.remaining, world.checksum()

    world = in_the_thick_of_it()
    with SyncTest(world) as test:
        assert run(world) == run(in_the_thick_of_it())
    assert test.checks == 41


class Counting(Ability):
    shots: int = 0
    fired = []

    def activate(self):
        self.wait(0.05, then=self.fire)

    def fire(self):
        Counting.fired.append(1)
        self.shots = len(Counting.fired)
        self.wait(1)


class Gambling(Ability):
    def activate(self):
        self.owner.set_base("Health", random.uniform(1, 99))


class Remembering(Ability):
    """A rewind of one tick leaves this note in place. Only a load loses it."""

    notes = {}

    def activate(self):
        self.notes[self.owner] = 5
        self.wait(0.25, then=self.recall)

    def recall(self):
        self.owner.set_base("Health", self.notes[self.owner])


@pytest.mark.parametrize(
    ("script", "tick", "field", "when"),
    [
        (Counting, 3, "runs/fields/shots", "after a rewind"),
        (Gambling, 1, "entities/attributes/Health/base", "after a rewind"),
        (Remembering, 15, "entities/attributes/Health/base", "loaded from a save.*KeyError"),
    ],
)
def test_hidden_state_in_a_script_is_caught(script, tick, field, when):
    archetype = {"attribute_sets": ["Vitals"], "abilities": [script.__name__]}
    world = World(load({"archetypes": {"Cheat": archetype}}, scripts=[script]))
    cheat = world.spawn("Cheat")
    with pytest.raises(SyncError, match=when) as raised:
        sync_test(world, 20, lambda w: w.tick == 0 and cheat.activate(script.__name__))
    assert (raised.value.tick, raised.value.field, raised.value.entity) == (tick, field, cheat.id)
    world.step()  # the world is whole, and free of the test


def test_a_system_that_does_not_derive_its_column_again_is_caught():
    class Drift(System):
        name = "drift"

        def __init__(self, world):
            super().__init__(world)
            self.rate, self.total = self.floats("rate", meaning=DERIVED), self.floats("total")
            self.step("late", self.run)

        def on_spawn(self, rows, settings, options):
            self.rate.fill(rows, 2.0)

        def run(self, rows):
            self.total.write(rows, self.total.read(rows) + self.rate.read(rows))

    world = World(load({"archetypes": {"Raft": {"drift": True}}}, systems=[Drift]))
    world.spawn("Raft")
    with pytest.raises(SyncError, match=r"entities/drift\.total of entity 1 is 0\.0, not 2\.0"):
        sync_test(world, 1)


BUDGET = 100 * int(os.environ.get("GAS_EXAMPLES", 25))
"""Roughly, ticks times entities. Set GAS_EXAMPLES=2000 to follow each example to its end."""


class Enough(BaseException):
    pass


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.parent.name)
def test_every_example_stays_in_sync(example, monkeypatch, tmp_path):
    tests = []
    step = World.step

    def tested_step(world, ticks=1):
        """The example's first world is tested from its first tick, for a few seconds of play."""
        if not tests:
            tests.append(SyncTest(world, save_every=30))
        if world.engine.recorder is not tests[0]:
            return step(world, ticks)
        for _ in range(ticks):
            if tests[0].checks * (20 + len(world.entities())) > BUDGET and tests[0].checks > 3:
                raise Enough
            step(world)
        return None

    monkeypatch.setattr(World, "step", tested_step)
    monkeypatch.setattr(sys, "argv", [str(example)])
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(example.parent)
    try:
        runpy.run_path(str(example), run_name="__main__")
    except Enough:
        pass
    except SystemExit as stop:
        assert not stop.code
    print(f"{tests[0].checks} ticks were tested")
    assert tests[0].checks > 3
