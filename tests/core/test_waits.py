"""What a script can wait for."""

import pytest
from core_kit import another, solo, wait

from gas import Ability, EffectQuery

EFFECTS = """
Burn: {duration: infinite, asset_tags: A.D}
Other: {duration: infinite}
Picky: {duration: infinite, apply_if: Z}
Burst: {modifiers: [{attribute: Mana, add: -1}, {attribute: Mana, add: -2}]}
"""


def waiting(play, begin):
    """A hero whose run has called `begin`. Power becomes 1 when it wakes and -1 on a timeout."""

    class Cast(Ability, input="Input.Use"):
        def activate(self):
            begin(self, then=self.woke, timeout=2, on_timeout=self.gave_up)

        def woke(self):
            self.owner.set_base("Power", 1)

        def gave_up(self):
            self.owner.set_base("Power", -1)

    hero = play(scripts=[Cast], effects=EFFECTS)
    hero.add_tag("Y")
    hero.apply("Other")
    return hero


def wait_for(method, *arguments, **options):
    return lambda self, **steps: getattr(self, method)(*arguments, **options, **steps)


def do(method, *arguments):
    return lambda hero: getattr(hero, method)(*arguments)


def own_effect(self, **steps):
    self.wait_effect(self.owner.active_effects("Other")[0], removed=True, **steps)


WAITS = {  # the wait, something that must not end it, and something that must
    "press": (wait_for("wait_press"), do("press", "Input.Other"), do("press", "Input.Use")),
    "named press": (wait_for("wait_press", "X"), do("release", "X"), do("press", "X")),
    "release": (wait_for("wait_release"), do("release", "X"), do("release", "Input.Use")),
    "target": (wait_for("wait_target"), do("press", "X"), do("press", "Input.Confirm")),
    "event": (wait_for("wait_event", "A.B"), do("send_event", "A"), do("send_event", "A.B.C")),
    "tag": (wait_for("wait_tag", "A"), do("add_tag", "X"), do("add_tag", "A.D")),
    "no tag": (wait_for("wait_tag", "Y", present=False), do("set_tag", "Y"), do("remove_tag", "Y")),
    "change": (
        wait_for("wait_attribute", "Mana"),
        do("set_base", "Mana", 100),
        do("set_base", "Mana", 99),
    ),
    "at most": (
        wait_for("wait_attribute", "Mana", at_most=50),
        do("set_base", "Mana", 50.01),
        do("set_base", "Mana", 50 + 1e-10),
    ),
    "at least": (
        wait_for("wait_attribute", "Mana", at_least=150),
        do("set_base", "Mana", 149),
        do("set_base", "Mana", 150),
    ),
    "applied": (wait_for("wait_effect", "Burn"), do("apply", "Other"), do("apply", "Burn")),
    "query": (
        wait_for("wait_effect", EffectQuery(tags="A")),
        do("apply", "Other"),
        do("apply", "Burn"),
    ),
    "removed": (
        wait_for("wait_effect", "Other", removed=True),
        do("apply", "Other"),
        do("remove", "Other"),
    ),
    "handle": (own_effect, do("apply", "Burn"), do("remove", "Other")),
}


@pytest.mark.parametrize("kind", WAITS)
def test_a_wait_ends_with_its_own_event_or_its_timeout(play, kind):
    begin, other, awaited = WAITS[kind]
    hero = waiting(play, begin)
    hero.press("Input.Use")
    other(hero)
    awaited(another(hero))
    wait(hero, 1.95)
    assert hero["Power"] == 10
    snapshot = hero.world.snapshot()
    wait(hero, 0.05)
    assert (hero["Power"], hero.is_running("Cast")) == (-1, False)
    hero.world.restore(snapshot)
    awaited(hero)
    assert (hero["Power"], hero.is_running("Cast")) == (1, False)
    wait(hero, 1)
    assert hero["Power"] == 1


def test_a_wait_on_a_handle_ignores_other_instances():
    hero = waiting(solo, own_effect)
    hero.activate("Cast")
    hero.apply("Other").remove()
    assert hero["Power"] == 10


@pytest.mark.parametrize(
    "begin",
    [
        wait_for("wait_release"),
        wait_for("wait_tag", "Y"),
        wait_for("wait_tag", "X", present=False),
        wait_for("wait_attribute", "Mana", at_least=100),
        lambda self, **steps: self.wait_effect(self.owner.apply("Burst"), removed=True, **steps),
        lambda self, **steps: self.wait_effect(self.hold("Picky"), removed=True, **steps),
    ],
)
def test_a_wait_for_what_is_already_so_ends_at_once(play, begin):
    hero = waiting(play, begin)
    hero.activate("Cast")
    assert hero["Power"] == 1


@pytest.mark.parametrize(("despawn", "power"), [(False, 1), (True, -1)])
def test_a_wait_can_watch_another_entity_and_times_out_if_that_goes(despawn, power):
    hero = waiting(solo, lambda self, **steps: self.wait_tag("X", on=self.target, **steps))
    target = another(hero)
    hero.activate("Cast", target)
    hero.add_tag("X")
    assert hero["Power"] == 10
    hero.world.despawn(target) if despawn else target.add_tag("X")
    assert hero["Power"] == power


def test_a_run_lasts_until_its_last_wait_and_can_drop_some():
    log = []

    class Cast(Ability):
        def activate(self):
            self.wait(1, then=self.first)
            self.wait(2, then=self.dropped)
            self.wait_event("X", timeout=2.5, on_timeout=self.dropped)
            self.wait(3)

        def first(self):
            self.stop_waiting(self.dropped)

        def dropped(self):
            log.append("dropped")

        def on_end(self, cancelled):
            log.append(self.elapsed)

    hero = solo(scripts=[Cast])
    hero.activate("Cast")
    wait(hero, 9)
    assert log == [3]


def test_a_step_that_waits_again_gets_each_of_a_burst_of_events():
    seen = []

    class Cast(Ability):
        def activate(self):
            self.wait_attribute("Mana", then=self.changed)

        def changed(self, event):
            seen.append((event.old, event.new))
            self.activate()

    hero = solo(scripts=[Cast], effects=EFFECTS)
    hero.activate("Cast")
    hero.apply("Burst")
    assert seen == [(100, 99), (99, 97)]


@pytest.mark.parametrize(("seconds", "ticks"), [(0, 20), (0.03, 33), (0.35, 2)])
def test_waits_do_not_drift_and_no_time_means_the_next_tick(play, seconds, ticks):
    class Cast(Ability):
        def activate(self):
            self.wait(seconds, then=self.count)

        def count(self):
            self.owner.set_base("Power", self.owner["Power"] + 1)
            self.activate()

    hero = play(scripts=[Cast])
    hero.activate("Cast")
    wait(hero, 1)
    assert hero["Power"] == 10 + ticks


def test_a_press_that_a_run_waits_for_does_not_also_start_it_again(play):
    class Cast(Ability, input="X", if_running="restart", cost={"Mana": 1}):
        def activate(self):
            assert self.input_held
            self.wait_press()

    hero = play(scripts=[Cast])
    assert hero.press("X") and not hero.press("X")
    assert (hero["Mana"], hero.is_running("Cast")) == (99, False)


def test_a_wait_on_an_entity_that_has_already_gone_times_out_at_once():
    def begin(self, **steps):
        self.world.despawn(self.target)
        self.wait_tag("X", on=self.target, **steps)

    hero = waiting(solo, begin)
    hero.activate("Cast", another(hero))
    assert hero["Power"] == -1
