"""Whatever one side sends, the other refuses it in good order and the rest play on."""

import copy
import random
import zlib

import pytest
from hypothesis import given, settings, strategies as st
from net_game import GAME, LIBRARY, SCRIPTS, TICK, Match, position, record

from gas.data import load
from gas.movement import Movement, Terrain
from gas.net import Link, NetError, packets
from gas.saving import decode, encode

TAP, PUNCH = (LIBRARY.tags.position(name) for name in ("Input.Tap", "Input.Punch"))


def inputs(*commands, number=10**6, snapshot=0, first=0):
    return b"\x03" + encode((number, snapshot, first, commands))


def test_joining_needs_the_token_and_learns_nothing_without_it():
    match = Match(0)
    other = load({"effects": {"Odd": {}}})
    client = match.join(token="guess", library=other)
    assert "token is wrong" in client.closed and "effects" not in client.closed
    assert len(match.world.entities()) == 0 and not match.server.players


def test_mismatches_are_refused_with_the_reason():
    match, game = Match(most_players=2), copy.deepcopy(GAME)
    game["abilities"]["Fire"]["cooldown"] = 0.1
    assert (
        "differ from the server's, in abilities;"
        in match.join(library=load(game, scripts=SCRIPTS)).closed
    )
    assert "tick_rate is 60, not 120" in match.join(tick_rate=120).closed
    assert match.join().is_playing and match.join().closed == "the server is full"
    end = match.link.connect()
    end.send(b"\x01" + encode((2, "something new")))
    match.play(0.3)
    end.receive()
    assert "version 1" in end.closed


def test_a_terrain_that_the_client_cannot_know_is_refused():
    match = Match(0)
    match.world.system(Movement).terrain = Terrain(100, walls=[[False, True]])
    assert "terrain" in match.join().closed


def test_a_client_cannot_use_what_it_lacks_or_what_is_the_servers():
    match = Match()
    client = match.clients[0]
    real = match.real(client)
    client.press("Input.Fly"), client.press("Input.Smite")
    client.character.grant("Fly")
    client.character.set_base("WalkSpeed", 5000)
    match.play(0.6)
    assert real["Speed"] == client.character["Speed"] == 600
    assert real["WalkSpeed"] == client.character["WalkSpeed"] == 250
    assert real.activate("Smite") and real["Speed"] == 1000


def test_a_client_cannot_aim_at_what_it_was_never_shown():
    match = Match(interest_radius=500)
    near, far = (match.world.spawn("Imp", position=(x, 0)) for x in (100, 9000))
    end = match.clients[0].connection
    match.play(0.5)
    match.clients.clear()
    end.send(inputs((match.world.tick, 0, 0, None, ((PUNCH, far.id), (PUNCH, near.id))), first=1))
    match.play(0.3)
    assert (near["Health"], far["Health"]) == (90, 100)


def test_a_fast_clock_and_a_long_stick_gain_no_speed():
    match = Match(2, Link(0))
    honest, hasty = match.clients
    reals = [match.real(client) for client in match.clients]
    honest.move(1, 0), hasty.move(50, 0)
    match.play(1.5)
    starts = [position(real)[0] for real in reals]
    for frame in range(60):
        hasty.look(360 * frame)
        hasty.advance(TICK), hasty.advance(TICK)
        match.play(TICK)
    gains = [position(real)[0] - start for real, start in zip(reals, starts, strict=True)]
    assert gains == pytest.approx([250, 250], abs=0.01)


BAD = {
    "empty": lambda tick: [b""],
    "oversized": lambda tick: [inputs() + bytes(2000)],
    "unknown kind": lambda tick: [b"\x09"],
    "the server's kind": lambda tick: [b"\x02" + encode(("ticket", 1, 1.0, ""))],
    "deep": lambda tick: [b"\x03" + b"\x91" * 1090],
    "huge array": lambda tick: [b"\x03\xdd\xff\xff\xff\xff"],
    "a character's id": lambda tick: [inputs((tick, 0, 0, None, (), 1))],
    "long stick": lambda tick: [inputs((tick, 10**6, 0, None, ()))],
    "not a number": lambda tick: [
        inputs((tick, 0, 0, None, ((TAP, (False, *[float("nan")] * 3)),)))
    ],
    "no direction": lambda tick: [inputs((tick, 0, 0, None, ((TAP, (True, 0.0, 0.0, 0.0)),)))],
    "no such tag": lambda tick: [inputs((tick, 0, 0, None, ((10**6, None),)))],
    "many presses": lambda tick: [inputs((tick, 0, 0, None, ((TAP, None),) * 9))],
    "one tick twice": lambda tick: [inputs(*[(tick, 0, 0, None, ())] * 2)],
    "before it joined": lambda tick: [inputs((0, 0, 0, None, ()))],
    "a gap": lambda tick: [inputs(first=50)],
    "false receipt": lambda tick: [inputs(snapshot=10**5)],
    "flood": lambda tick: [inputs()] * 700,
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_drops_that_client_and_the_rest_play_on(name):
    match = Match(2, Link(0))
    good, bad = match.clients
    match.play(0.1)
    sent = bad.connection.bytes_sent
    # The client has made one command by now, so those that follow count from 1.
    for packet in BAD[name](match.world.tick + 20):
        bad.connection.send(packet.replace(inputs()[:-1], inputs(first=1)[:-1]))
    assert bad.connection.bytes_sent > sent or name == "empty"
    good.move(1, 0)
    match.play(0.3)
    assert bad.closed.startswith("it sent") and not match.server.players[1].is_connected
    assert good.is_playing and good.corrections == 0 and position(match.real(good))[0] > 10


def test_what_piles_up_while_the_server_stalls_is_no_flood():
    match = Match(0, Link(0))
    client = match.join(timeout=60)
    for _ in range(900):
        client.advance(TICK)
    match.server.advance(15)
    client.move(1, 0)
    match.play(6)
    assert client.is_playing and position(match.real(client))[0] > 100


def test_a_press_that_makes_a_script_raise_stops_nobody(caplog):
    match = Match()
    client = match.clients[0]
    taps = record(match.world.signals.ability_activated, topic="Tap")
    client.press("Input.Meddle"), client.press("Input.Tap")  # the script wants a target
    match.play(0.6)
    assert client.is_playing and len(taps) == 1
    assert "play goes on" in caplog.text and "a prediction failed" in caplog.text


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.integers(0, 5), st.binary(max_size=60))
def test_the_decoder_takes_arbitrary_bytes(kind, content):
    try:
        message = packets.unpack(bytes([kind]) + content)
        if isinstance(message, packets.Piece):
            assert packets.Assembler().add(message) is None
        else:
            assert packets.unpack(packets.pack(message)) == message
    except NetError as error:
        assert str(error)


def mutated(content, dice):
    content = bytearray(content)
    for _ in range(dice.randint(1, 3)):
        place = dice.randrange(len(content))
        content[place : place + dice.choice([0, 1, 1, 1, 1, 2])] = dice.randbytes(1)
    return bytes(content)


ODD = [
    None,
    True,
    -1,
    0,
    1,
    3,
    2**31,
    2**63,
    1.5,
    float("inf"),
    "",
    "archetype",
    b"",
    b"\xff" * 8,
    (),
    {},
]


def altered(value, dice):
    """The same structure with one part changed, which gets further in than changed bytes do."""
    if type(value) is tuple and value and dice.random() < 0.9:
        place = dice.choices(range(len(value)), [len(encode(part)) ** 0.5 for part in value])[0]
        return (*value[:place], altered(value[place], dice), *value[place + 1 :])
    if type(value) is dict and value and dice.random() < 0.9:
        key = dice.choice(list(value))
        return {**value, key: altered(value[key], dice)}
    return mutated(value, dice) if type(value) is bytes and value else dice.choice(ODD)


def damaged(packet, dice):
    if packet[0] != 4:
        return dice.choice(
            [mutated(packet, dice), packet[:1] + encode(altered(decode(packet[1:]), dice))]
        )
    if packet[6] != 1 or dice.random() < 0.1:
        return mutated(packet, dice)
    body = zlib.decompress(packet[7:], -12)
    body = mutated(body, dice) if dice.random() < 0.3 else encode(altered(decode(body), dice))
    return packet[:7] + zlib.compress(body, 1, -12)


def play_damaged(seed, rounds, direction):
    """Returns the reasons for which clients were dropped, and how many lasted."""
    dice, match = random.Random(seed), Match(1, Link(0), linger=0)
    boss, reasons, lasted = match.world.spawn("Boss"), set(), 0
    boss.equip("Ring")
    for _ in range(rounds):
        end = match.link.connect()
        send, receive = end.send, end.receive

        def maybe(packet):
            return damaged(packet, dice) if dice.random() < 0.3 else packet

        if direction == "up":
            end.send = lambda packet, send=send: send(maybe(packet))
        else:
            end.receive = lambda receive=receive: [maybe(packet) for packet in receive()]
        client = match.connect(end=end)
        for _ in range(6):
            boss.apply("Flash", context=(1, "x")), boss.remove("Burn"), boss.apply("Burn")
            client.move(dice.random(), 0), client.press("Input.Sprint", (1, 2))
            match.play(3 * TICK)
            if client.closed:
                reasons.add(client.closed[:40])
                break
            client.scene()
        lasted += client.closed is None
        match.clients.pop().close()
    assert match.clients[0].is_playing
    return reasons, lasted


@pytest.mark.parametrize("direction", ["up", "down"])
def test_mutated_packets_at_worst_end_that_connection(direction):
    reasons, _ = play_damaged(0, 40, direction)
    assert len(reasons) >= 6


def test_a_compression_bomb_is_refused():
    body = zlib.compress(bytes(packets.LARGEST_SNAPSHOT + 1), 9, -12)
    parts = [body[start : start + 1000] for start in range(0, len(body), 1000)]
    assembler = packets.Assembler()
    with pytest.raises(NetError, match="too large"):
        for place, part in enumerate(parts):
            assembler.add(packets.Piece(1, place, len(parts), part))
