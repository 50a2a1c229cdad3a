"""The door through which a game adds state and per-tick work."""

import pytest
from core_kit import another, changes_nothing, library_of, solo, wait

from gas import Definition, DefinitionError, System
from gas.engine.vectors import to_floats, to_ints


class FuseSettings(Definition):
    seconds: int = 1


class Fuse(System):
    """Counts down on a timer, and keeps a spark in a pool for each time that it has burnt."""

    name = "fuse"
    settings = FuseSettings
    spawn_options = {"charge": lambda value, count: to_floats(value, count, "charge")}

    def __init__(self, world):
        super().__init__(world)
        self.charge = self.floats("charge", 1.0)
        self.sparks = self.pool("sparks")
        self.countdown = self.timer("countdown", self.burn)

    def on_spawn(self, rows, settings, options):
        if "charge" in options:
            self.charge.put(rows, options["charge"])
        self.light(rows)

    def light(self, rows):
        for settings, alike in self.by_settings(rows):
            length = settings.seconds * 20 * self.engine.tick_length
            self.countdown.start(alike, self.engine.now, to_ints([length]))

    def burn(self, rows):
        self.sparks.add(rows)
        self.world.crowd_in(rows).set_base("Power", self.charge.read(rows))
        self.light(rows)


FUSES = {"systems": [Fuse], "archetypes": "Slow: {extends: Hero, fuse: {seconds: 2}}"}


def test_a_systems_columns_pools_and_timers_are_part_of_the_state():
    hero = solo(hero="fuse: true", **FUSES)
    world, fuse = hero.world, hero.world.system(Fuse)
    slow = world.spawn("Slow", charge=7)
    wait(hero, 1)
    snapshot, checksum = world.snapshot(), world.checksum()
    for _ in range(2):
        assert (hero["Power"], slow["Power"], fuse.sparks.live) == (1, 10, 1)
        wait(hero, 1)
        assert (slow["Power"], fuse.sparks.live) == (7, 3)
        world.despawn(hero)
        assert fuse.sparks.live == 1
        world.restore(snapshot)
        assert world.checksum() == checksum
    fuse.charge.write(hero.current_rows(), 2)
    assert world.checksum() != checksum


def test_settings_and_spawn_options_are_checked():
    with pytest.raises(DefinitionError, match="did you mean 'seconds'"):
        library_of(hero="fuse: {second: 1}", **FUSES)
    hero = solo(**FUSES)
    with changes_nothing(hero, "charge must be a number"):
        hero.world.spawn("Slow", charge="high")


def test_the_order_of_a_tick_and_an_error_in_it():
    log = []

    class Probe(System):
        name = "probe"

        def __init__(self, world):
            super().__init__(world)
            for phase in ("late", "movement", "rules", "input"):
                self.step(phase, lambda rows, phase=phase: self.note(phase, rows))

        def note(self, phase, rows):
            (member,) = self.world.crowd_in(rows)
            member.add_tag("X")
            log.append((phase, self.world.time, member.stacks("Brief")))
            if phase == "rules":
                raise ZeroDivisionError

    hero = solo(
        systems=[Probe],
        hero="probe: true",
        archetypes="Outsider: {extends: Hero, probe: false}",
        effects="Brief: {duration: 0.05}",
    )
    another(hero, "Outsider")
    hero.apply("Brief")
    hero.world.signals.tag_count_changed.connect(lambda event: log.append("heard"))
    with pytest.raises(ZeroDivisionError):
        hero.world.step(5)
    assert log[::2] == [("input", 0, 1), ("rules", 0, 1), ("movement", 0, 1), ("late", 0.05, 0)]
    assert log[1::2] == ["heard"] * 4
