"""Signals: when they are delivered, to whom, and in what order."""

import gc

import blinker
import pytest
from core_kit import another, listen, solo, wait

from gas import Ability, GasError

EFFECTS = """
Both: {duration: 1, stacking: {}, active_while: {none: Y}, granted_tags: X,
       modifiers: [{attribute: Speed, add: 5}, {attribute: Power, add: 1}]}
Hit: {modifiers: {attribute: Health, add: -10}}
Drip: {duration: 9, period: 0.01, modifiers: {attribute: Mana, add: -1}}
"""


@pytest.fixture
def hero():
    return solo(effects=EFFECTS)


def test_they_are_blinker_signals_that_keep_lambdas_in_order(hero):
    signal, order = hero.world.signals.tag_changed, []
    narrowings = [{}, {"sender": hero}, {"topic": "X"}, {"sender": hero, "topic": "x"}] * 5
    for place, narrowing in enumerate(narrowings):
        signal.connect(lambda event, place=place: order.append(place), **narrowing)
    gc.collect()
    hero.add_tag("X")
    assert isinstance(signal, blinker.Signal) and order == list(range(20))


def test_a_connection_can_be_narrowed_to_an_entity_and_a_topic(hero):
    other, signal = another(hero), hero.world.signals.attribute_changed
    heard = listen(signal, "attribute", "old", "new", "source", sender=hero, topic="Health")
    assert signal.has_receivers_for(hero) and not signal.has_receivers_for(other)
    other.apply("Hit")
    hero.apply("Both")
    hero.apply("Hit", other)
    hero.set_base("Health", 90)
    assert heard == [("Health", 100, 90, other)]


def test_disconnecting_muting_and_weak_receivers(hero):
    signal, heard = hero.world.signals.tag_count_changed, []

    def receiver(event):
        heard.append(event.count)

    signal.connect(receiver)
    signal.connect(receiver)
    signal.connect(lambda event: heard.append("dropped"), weak=True)
    hero.add_tag("X")
    with signal.muted():
        hero.add_tag("X")
    hero.add_tag("X")
    signal.disconnect(receiver)
    hero.add_tag("X")
    assert heard == [1, 3]


def test_a_listener_sees_the_whole_change_and_may_make_more(hero):
    seen = []

    @hero.world.signals.attribute_changed.connect
    def react(event):
        seen.append((event.attribute, hero["Speed"], hero["Power"], hero.has_tag("X")))
        if event.attribute == "Speed":
            hero.apply("Hit")
            seen.append("returned")

    hero.apply("Both")
    state = (105, 11, True)
    assert seen == [("Speed", *state), "returned", ("Power", *state), ("Health", *state)]


def test_no_signal_is_delivered_inside_a_step():
    log = []

    class Cast(Ability):
        def activate(self):
            self.owner.apply("Hit")
            log.append("step")

    hero = solo(scripts=[Cast], effects=EFFECTS)
    hero.world.signals.attribute_changed.connect(lambda event: log.append("listener"))
    hero.activate("Cast")
    assert log == ["step", "listener"]


def test_in_a_tick_signals_wait_for_the_end_of_their_phase_and_keep_their_own_times(hero):
    seen = []
    hero.world.signals.effect_executed.connect(lambda e: seen.append((e.time, hero["Mana"])))
    hero.apply("Drip")
    hero.world.step(2)
    assert seen == [(n / 100, 95 if n <= 5 else 90) for n in range(1, 11)]


def test_the_life_of_an_effect_is_signalled(hero):
    heard, signals = [], hero.world.signals
    for signal in (signals.effect_applied, signals.effect_changed, signals.effect_removed):
        signal.connect(lambda e, name=signal.name[7:]: heard.append((name, e.stacks, e.inhibited)))
    hero.apply("Both")
    hero.apply("Both")
    hero.add_tag("Y")
    hero.remove("Both")
    assert heard == [
        *[("applied", 1, False), ("changed", 2, False), ("applied", 2, False)],
        *[("changed", 2, True), ("removed", 2, False)],
    ]


def test_a_listener_that_raises_keeps_the_event_from_nobody(hero):
    signal = hero.world.signals.effect_removed
    signal.connect(lambda event: 1 / 0)
    heard = listen(signal, "effect")
    hero.apply("Both")
    with pytest.raises(ZeroDivisionError):
        wait(hero, 5)
    assert (heard, hero.world.time) == (["Both"], 1)
    wait(hero, 1)


def test_listeners_that_feed_each_other_are_stopped(hero):
    signal = hero.world.signals.tag_count_changed
    with signal.connected_to(lambda event: hero.add_tag("X")):
        with pytest.raises(GasError, match=r"chain of reactions.*tag_count_changed"):
            hero.add_tag("X")
    hero.set_tag("X", False)
    assert not hero.has_tag("X")


def test_a_listener_cannot_step_the_world(hero):
    hero.world.signals.tag_changed.connect(lambda event: hero.world.step())
    with pytest.raises(GasError, match="from inside"):
        hero.add_tag("X")


def test_an_entitys_listeners_go_with_it_unless_a_snapshot_can_bring_it_back(hero):
    world, other = hero.world, another(hero)
    signal = world.signals.tag_changed
    heard = listen(signal, "tag", sender=hero)
    listen(signal, "tag", sender=other)
    world.despawn(other)
    assert len(signal.receivers) == 1
    snapshot = world.snapshot()
    world.despawn(hero)
    another(hero).add_tag("Y")
    world.restore(snapshot)
    hero.add_tag("X")
    assert heard == ["X"]


def test_a_weak_receiver_that_has_died_is_disconnected(hero):
    class Bar:
        def draw(self, event):
            heard.append(event.count)

    signal, bar, heard = hero.world.signals.tag_count_changed, Bar(), []
    signal.connect(bar.draw, hero, weak=True)
    hero.add_tag("X")
    del bar
    hero.add_tag("X")
    assert heard == [1] and not signal.has_receivers_for(hero) and not signal.receivers


def test_receivers_that_would_never_hear_anything_are_refused(hero):
    async def later(event): ...

    signal = hero.world.signals.tag_changed
    with pytest.raises(GasError, match="async"):
        signal.connect(later)
    with pytest.raises(GasError, match="weak"):
        signal.connect([].append, weak=True)
    assert not signal.has_receivers_for(hero)


def test_a_topic_is_checked_in_a_game_that_has_none_of_its_kind():
    with pytest.raises(GasError, match="unknown effect 'Burn'"):
        solo().world.signals.effect_applied.connect(print, topic="Burn")


def test_blinkers_own_signals_tell_of_connections(hero):
    signal, told, heard = hero.world.signals.tag_changed, [], []
    for name in ("receiver_connected", "receiver_disconnected"):
        getattr(signal, name).connect(lambda _, **about: told.append(about), weak=False)
    with signal.connected_to(heard.append, hero):
        hero.add_tag("X")
    hero.add_tag("Y")
    assert len(heard) == 1 and told == [
        {"receiver": heard.append, "sender": hero, "weak": False},
        {"receiver": heard.append, "sender": blinker.ANY},
    ]


def test_muting_nests(hero):
    signal = hero.world.signals.tag_changed
    heard = listen(signal, "tag")
    with signal.muted():
        with signal.muted():
            pass
        hero.add_tag("X")
    hero.add_tag("Y")
    assert heard == ["Y"]


def test_disconnecting_one_receiver_does_not_look_at_the_others(hero):
    class Bar:
        compared = 0

        def __call__(self, event): ...

        def __eq__(self, other):
            Bar.compared += 1
            return self is other

    signal, bars = hero.world.signals.tag_changed, [Bar() for _ in range(50)]
    for bar in bars:
        signal.connect(bar, another(hero))
    for bar in bars:
        signal.disconnect(bar)
    assert Bar.compared <= len(bars) and not signal.receivers
