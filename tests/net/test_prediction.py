"""The owner's own character: ahead of the server, equal to it, and put right when it is not."""

import itertools
import logging
import math
import random

import pytest
from net_game import TICK, Match, position, record

from gas import Direction, Point, Reason, saving
from gas.movement import CharacterMovementComponent, Movement
from gas.net import Link


def assert_agreed(match, client):
    match.catch_up(client)
    assert saving.capture(client.character) == saving.capture(match.real(client))


def test_undisturbed_play_on_a_bad_link_needs_no_correction():
    match = Match(link=Link(0.2, jitter=0.03, loss=0.05, duplication=0.05, reordering=0.05))
    client, dice = match.clients[0], random.Random(1)
    tags = record(match.world.signals.tag_changed)
    client.press("Input.Sprint")
    for frame in range(1500):
        client.move(1, dice.uniform(-1, 1))
        client.look(frame * 1.37)
        for button in ("Input.Dash", "Input.Jump", "Input.Nova"):
            if dice.random() < 0.03:
                client.press(button), client.release(button)
        match.play(TICK)
    client.move(0, 0)
    match.play(2)
    assert {"State.Exhausted", "State.Dashing", "State.Airborne"} <= {e.tag for e in tags}
    assert client.corrections == 0
    assert_agreed(match, client)


def test_input_shows_at_once_and_the_clock_is_just_ahead():
    match = Match()
    client = match.clients[0]
    match.play(5)
    client.move(1, 0)
    match.play(2 * TICK)
    assert position(client.character)[0] > 0 == position(match.real(client))[0]
    assert 6 < client.world.tick - match.world.tick <= 12  # 6 ticks each way
    assert client.round_trip == pytest.approx(0.2, abs=0.04)


def test_the_clock_follows_a_change_of_ping_both_ways():
    match = Match(link=Link(0.05))
    client = match.clients[0]
    for round_trip, one_way in ((0.5, 15), (0.1, 3)):
        match.link.round_trip = round_trip
        match.play(6)
        assert one_way < client.world.tick - match.world.tick <= one_way + 6
        client.move(round_trip, 0)
        match.play(1)
    assert client.corrections == 0


@pytest.mark.parametrize(
    ("tick_rate", "frame"), [(60, 1 / 144), (60, 1 / 20), (10, TICK), (1, 0.1)]
)
def test_any_frame_rate_and_tick_rate_agree(tick_rate, frame):
    match = Match(0, tick_rate=tick_rate)
    client = match.connect()
    match.play(3 + 6 / tick_rate, frame)
    for stick in ((1, 0), (0, 1), (0, 0)):
        client.move(*stick)
        match.play(max(0.3, 2 / tick_rate), frame)
    match.play(0.5 + 8 / tick_rate, frame)
    assert client.corrections == 0 and min(position(client.character)[:2]) > 10
    assert position(client.character) == position(match.real(client))


@pytest.mark.parametrize("round_trip", [0, 0.2])
def test_ping_does_not_lower_the_rate_of_fire(round_trip):
    match = Match(link=Link(round_trip, loss=0.05))
    client = match.clients[0]
    shots = record(match.world.signals.ability_activated, topic="Fire")
    flashes = record(client.world.signals.cue)
    end = client.world.tick + 600
    client.press("Input.Fire")
    match.until(lambda: client.world.tick == end, 12)
    client.release("Input.Fire")
    match.play(1)
    assert (len(shots), len(flashes), client.corrections) == (20, 20, 0)


def test_replays_neither_drain_a_cooldown_nor_pay_or_signal_twice():
    match = Match()
    client = match.clients[0]
    own, real, signals = client.character, match.real(client), client.world.signals
    started, paid = (
        record(signals.ability_activated),
        record(signals.attribute_changed, topic="Energy"),
    )
    flashes, start = record(signals.cue), client.world.tick
    for button in ("Input.Nova", "Input.Fire"):
        client.press(button), client.release(button)
    match.until(lambda: client.world.tick > start)
    ready = {}
    while len(ready) < 2:
        real.set_base("Gold", match.world.tick)  # every snapshot brings a replay
        match.play(TICK / 2, TICK / 2)
        for side in (own, real):
            if side["Energy"] < 100 and side.can_activate("Nova"):
                ready.setdefault(side.world, side.world.tick)
    assert list(ready.values()) == [start + 300] * 2
    assert client.corrections > 90
    assert [e.ability for e in started] == ["Nova", "Fire"]
    assert [(e.old, e.new) for e in paid] == [(100, 75)] and len(flashes) == 1


@pytest.mark.parametrize("outage", [0, 0.4])
def test_a_dash_that_a_stun_refused_leaves_nothing(outage):
    match = Match()
    client = match.clients[0]
    own, signals = client.character, client.world.signals
    cues, tags = record(signals.cue), record(signals.tag_changed, topic="State.Invulnerable")
    match.real(client).apply("Stun", set_by_caller={"Data.Duration": 3})
    match.link.loss = 1 if outage else 0  # the news of the refusal is lost too
    client.press("Input.Dash")
    match.play(3 * TICK)
    assert own["Stamina"] == pytest.approx(75, abs=0.5) and own.has_tag("State.Invulnerable")
    match.play(outage)
    match.link.loss = 0
    match.until(lambda: own.has_tag("State.Stunned"))
    assert (own["Stamina"], own.cooldown("Dash").remaining) == (100, 0)
    assert own.tag_count("State.Invulnerable") == own.tag_count("State.Dashing") == 0
    assert position(own) == (0, 0, 0)
    match.play(1.5)
    assert [cue.phase for cue in cues] == ["on_active", "while_active", "removed"]
    assert len({cue.handle for cue in cues}) == 1
    assert [tag.present for tag in tags] == [True, False]


def test_a_right_cue_plays_on_through_a_correction_and_stops_by_its_first_handle():
    match = Match()
    client = match.clients[0]
    cues = record(client.world.signals.cue)
    match.real(client).apply("Haste")  # takes the serial that the client gives to the dash
    client.press("Input.Dash")
    match.play(0.7)
    assert client.corrections == 1 and len(cues) == 2
    match.play(1)
    assert [cue.phase for cue in cues] == ["on_active", "while_active", "removed"]
    assert len({cue.handle for cue in cues}) == 1


def test_what_the_server_does_is_announced_once_and_its_end_is_predicted():
    match = Match(link=Link(0.2, loss=0.3, duplication=0.3))
    client = match.clients[0]
    signals = client.world.signals
    health, cues = record(signals.attribute_changed, topic="Health"), record(signals.cue)
    applied, removed = record(signals.effect_applied), record(signals.effect_removed)
    match.real(client).apply("Hit", context={"at": (1, 2)})
    match.real(client).apply("Burn")
    match.play(4)
    assert [(e.old, e.new) for e in health] == [(100, 90)]
    assert [e.effect for e in applied] == ["Burn"]
    assert [(e.effect, e.reason) for e in removed] == [("Burn", "expired")]
    assert sorted(c.phase for c in cues) == ["executed", "on_active", "removed", "while_active"]
    assert [(c.magnitude, c.context) for c in cues if c.tag == "Cue.Hit"] == [(-10, {"at": (1, 2)})]
    assert client.corrections == 1


def test_a_clamp_holds_for_the_owner_the_others_and_their_listeners():
    match = Match(2)
    real = match.real(match.clients[0])
    match.play(0.5)
    heard = [record(c.world.signals.attribute_changed, topic="Speed") for c in match.clients]
    real.apply("Haste")
    match.play(0.5)
    assert [c.world.entity(real.id)["Speed"] for c in match.clients] == [1000, 1000]
    real.remove("Haste")
    match.play(0.5)
    assert [[event.new for event in events] for events in heard] == [[1000, 600]] * 2


def test_regeneration_at_the_cap_hides_no_surplus():
    match = Match()
    client = match.clients[0]
    match.real(client).apply("Charge")
    match.play(10.1)
    client.press("Input.Nova")
    match.play(0.5)
    assert client.character["Energy"] == match.real(client)["Energy"] == 75
    assert client.corrections == 1  # the news of the effect; every period was predicted


@pytest.mark.parametrize(("shove", "slides"), [(200, True), (2000, False)])
def test_a_correction_is_drawn_as_a_slide_and_a_teleport_as_a_jump(shove, slides):
    match = Match()
    client, drawn = match.clients[0], []
    CharacterMovementComponent.of(match.real(client)).teleport((shove, 0))
    for _ in range(75):
        match.play(TICK)
        drawn.append(client.scene().positions[0, 0])
    largest = max(b - a for a, b in itertools.pairwise(drawn))
    assert largest == pytest.approx(shove * (1 - math.exp(-TICK / 0.1)) if slides else shove)
    assert drawn[-1] == pytest.approx(shove, abs=0.1)


def test_an_outage_loses_no_press():
    match = Match()
    client = match.clients[0]
    taps = record(match.world.signals.ability_activated, topic="Tap")
    match.link.loss = 1
    for frame in range(90):
        client.look(frame)
        client.press("Input.Tap", Point(frame, 0)), client.release("Input.Tap")
        match.play(TICK)
    match.link.loss = 0
    for frame in range(90, 120):  # more than one tick takes
        client.press("Input.Tap", Point(frame, 0))
    client.press("Input.Tap", Direction(0, -3))
    match.play(2.5)
    assert [tap.target.x for tap in taps[:-1]] == list(range(120))
    assert taps[-1].target == Direction(0, -1, 0)
    assert_agreed(match, client)


def test_writes_to_others_do_nothing_on_a_client():
    match = Match(2)
    client, other = match.clients
    match.play(0.5)
    seen, real = client.world.entity(other.character.id), match.real(other)
    before = saving.capture(seen).tables
    client.press("Input.Meddle", seen)
    match.play(2 * TICK)
    assert seen.apply("Hit").reason is Reason.NO_AUTHORITY
    seen.respawn()
    client.world.despawn(client.world.entities())
    assert not client.world.spawn("Imp").exists and not client.world.has_authority
    assert saving.capture(seen).tables == before and len(client.world.entities()) == 2
    assert not seen.has_tag("State.Marked")
    match.play(0.8)
    assert (real["Health"], real["Mana"], seen["Health"], seen["Mana"]) == (90, 1, 90, 1)
    assert seen.has_tag("State.Marked") and position(seen)[0] == 900 and seen["Luck"] == 3


def test_an_unpredicted_ability_runs_on_the_server_alone():
    match = Match()
    client = match.clients[0]
    own, signals = client.character, client.world.signals
    tags = record(signals.tag_changed, topic="State.Summoning")
    ended, refused = record(signals.ability_ended), record(signals.ability_refused)
    client.press("Input.Summon")
    match.play(0.1)
    assert own["Mana"] == 50 and own.can_activate("Summon").reason is Reason.NO_AUTHORITY
    match.play(1.2)
    assert own["Mana"] == 45 and own.is_running("Summon") and len(client.world.entities("Imp")) == 1
    match.play(1)
    assert [tag.present for tag in tags] == [True, False]
    assert [(e.ability, e.cancelled) for e in ended] == [("Summon", False)] and not refused
    assert client.corrections <= 3  # its start, its second wait's serial, and its end


def test_the_client_takes_the_servers_named_terrain():
    match = Match(0, spawn=lambda _: match.world.spawn("Player", position=(50, 50)))
    match.world.system(Movement).terrain = "Yard"
    client = match.join()
    client.move(1, 0)
    match.play(2)
    assert 200 < position(client.character)[0] <= 300 and client.corrections == 0


def test_a_listener_that_raises_is_heard_of_and_play_goes_on():
    match = Match()
    client = match.clients[0]
    client.world.signals.attribute_changed.connect(lambda event: 1 / 0, topic="Health")
    match.real(client).apply("Hit")
    with pytest.raises(ZeroDivisionError):
        match.play(1)
    match.play(0.5)
    assert client.is_playing
    assert_agreed(match, client)


def test_the_log_names_the_field_that_was_mispredicted(caplog):
    match = Match()
    match.real(match.clients[0]).set_base("Gold", 8)
    with caplog.at_level(logging.DEBUG, "gas.net"):
        match.play(0.5)
    assert "attributes/Gold/base of entity 1 is 7.0, not 8.0" in caplog.text


@pytest.mark.parametrize("seed", range(2))
def test_both_sides_and_every_listener_agree_after_any_disturbance(seed):
    match = Match(2, Link(0.15, jitter=0.05, loss=0.2, duplication=0.1, reordering=0.2, seed=seed))
    dice, playing, health = random.Random(seed), [set(), set()], [{}, {}]
    match.play(1)
    for client, cues, told in zip(match.clients, playing, health, strict=True):

        def follow(cue, cues=cues):
            if cue.phase in ("while_active", "removed"):
                (cues.remove if cue.phase == "removed" else cues.add)(cue.handle)

        def note(event, told=told):
            assert told.get(event.entity, 100) == event.old
            told[event.entity] = event.new

        client.world.signals.cue.connect(follow)
        client.world.signals.attribute_changed.connect(note, topic="Health")
    for _ in range(80):
        client, other = dice.sample(match.clients, 2)
        client.move(dice.uniform(-1, 1), dice.uniform(-1, 1))
        button = "Input." + dice.choice(["Dash", "Jump", "Sprint", "Fire", "Punch", "Summon"])
        client.press(button, client.world.entity(other.character.id))
        client.release(button)
        if dice.random() < 0.4:
            match.real(client).apply(dice.choice(["Stun", "Burn", "Hit", "Blur"]))
        match.play(3 * TICK)
    match.play(4.5)
    assert playing == [set(), set()]
    for told in health:
        assert told and all(match.world.entity(e.id)["Health"] == told[e] for e in told)
    assert_agreed(match, max(match.clients, key=lambda client: client.world.tick))
