"""What a client is told of others, and how players come and go."""

import itertools

import numpy as np
import pytest
from net_game import GAME, LIBRARY, SCRIPTS, TICK, Match, position, record

from gas import GasError, System, World
from gas.data import load
from gas.movement import CharacterMovementComponent, CrowdMovement, Space
from gas.net import Client, Link, Server


def seen_ids(client):
    return set(client.world.entities().ids.tolist())


def test_others_move_smoothly_through_loss_and_keep_their_tags_and_team():
    match = Match(link=Link(0.2, loss=0.05, jitter=0.01))
    client, npc = match.clients[0], match.world.spawn("Imp", team=4)
    npc.press("Input.Sprint")
    CharacterMovementComponent.of(npc).move(0, 1)
    match.play(3)
    seen, path = client.world.entity(npc.id), []
    for _ in range(144):
        match.play(1 / 144, 1 / 144)
        path.append(position(seen)[1])
    assert np.diff(path) * 144 == pytest.approx(600, rel=0.12)
    assert 0.1 * 600 < position(npc)[1] - path[-1] < 0.35 * 600
    mover = CharacterMovementComponent.of(seen)
    assert (mover.speed, mover.facing) == pytest.approx((600, 90), rel=0.02)
    assert seen.has_tag("State.Sprinting") and seen.has_tag("State") and mover.is_sprinting
    assert client.world.system(Space).team(seen) == 4


def test_a_swift_walker_is_not_taken_for_a_sprinter():
    match = Match()
    npc = match.world.spawn("Fighter")
    npc.add_tag("State.Swift")
    CharacterMovementComponent.of(npc).move(1, 0)
    match.play(1.5)
    seen = match.clients[0].world.entity(npc.id)
    assert CharacterMovementComponent.of(seen).speed > 250 and not seen.has_tag("State.Sprinting")


def test_interest_has_a_radius_a_margin_and_a_limit():
    match = Match(interest_radius=1000, most_visible=3)
    client, world = match.clients[0], match.world
    gone = record(client.world.signals.despawned)
    npc, score, _ = world.spawn("Imp", position=(0, 1050)), world.spawn("Score"), world.spawn("Spy")
    own = {client.character.id, score.id}
    for y, visible in ((1050, False), (990, True), (1050, True), (1150, False)):
        CharacterMovementComponent.of(npc).teleport((0, y))
        match.play(0.5)
        assert seen_ids(client) == own | ({npc.id} if visible else set())
    assert [event.entity.id for event in gone] == [npc.id]
    crowd = world.spawn_many("Imp", 5, position=([500, 100, -400, -200, 300], 0))
    match.play(0.5)
    assert seen_ids(client) >= set(crowd.ids[[1, 3]]) and not seen_ids(client) & {
        *crowd.ids[[0, 2]]
    }


def test_the_three_modes_and_private_attributes():
    match = Match(2)
    owner, other = match.clients
    entities = [match.world.spawn("Boss"), match.real(owner), match.world.spawn("Imp")]
    for entity in entities:
        entity.apply("Haste"), entity.apply("Burn", level=2)
    match.play(1)
    boss, player, imp = seen = [other.world.entity(entity.id) for entity in entities]
    assert all(e.has_tag("State.Burning") and e["Speed"] == 1000 and e["Gold"] == 0 for e in seen)
    assert other.effects_on(player) == other.effects_on(imp) == []
    _, haste, burn = other.effects_on(boss)
    assert (haste.name, haste.remaining, burn.level, burn.stacks) == ("Haste", np.inf, 2, 1)
    assert burn.remaining == pytest.approx(2.2, abs=0.1)
    assert [e.name for e in owner.effects_on(owner.character)] == ["StaminaFlow", "Haste", "Burn"]
    assert owner.character["Gold"] == 7


def test_a_private_attribute_never_changes_what_others_are_sent():
    def traffic(gold):
        match = Match(0, token="token")
        rich = match.world.spawn("Boss", {"Gold": gold})
        end, packets = match.link.connect(), []
        end.receive = lambda take=end.receive: [packets.append(p) or p for p in take()]
        match.join(end=end)
        rich.set_base("Gold", gold * 3)
        match.play(0.5)
        return [packet for packet in packets if packet[0] == 4]

    assert traffic(1) == traffic(123456) != []


def test_a_minimal_character_obeys_its_owner_unpredicted():
    match = Match(spawn="Imp")
    client = match.clients[0]
    match.real(client).apply("Haste")
    client.move(1, 0)
    match.play(0.1)
    assert position(client.character)[0] == 0
    match.play(1)
    own = client.character
    assert position(own)[0] > 50 and (own["Gold"], own["Speed"]) == (7, 1000)
    assert client.effects_on(own) == [] and client.corrections == 0


def test_cues_reach_others_once_and_a_late_joiner_gets_only_while_active():
    match = Match(link=Link(0.1, loss=0.2, duplication=0.3, reordering=0.3))
    early, npc = match.clients[0], match.world.spawn("Imp")
    match.play(0.5)
    first = record(early.world.signals.cue)
    npc.apply("Burn", source=match.real(early))
    for _ in range(5):
        npc.apply("Hit")
        match.play(0.1)
    second = record(match.connect().world.signals.cue)
    match.play(3.5)
    assert [c.phase for c in first] == ["on_active", "while_active", *["executed"] * 5, "removed"]
    assert first[0].source == early.character and first[0].handle == first[-1].handle
    assert [c.phase for c in second] == ["while_active", "removed"]


def test_a_last_blow_is_shown_and_cues_stop_when_an_entity_goes():
    match = Match()
    client, npc = match.clients[0], match.world.spawn("Imp")
    npc.apply("Burn")
    match.play(0.5)
    cues = record(client.world.signals.cue)
    npc.apply("Hit")
    match.world.despawn(npc)
    heir = match.world.spawn("Boss")  # in the same row
    match.play(0.5)
    assert [(c.tag, c.phase) for c in cues] == [("Cue.Hit", "executed"), ("Cue.Burn", "removed")]
    assert seen_ids(client) == {client.character.id, heir.id}
    assert not client.world.entity(heir.id).has_tag("State.Burning")


class Shuffled:
    """A connection that gives the first three pieces of snapshots in a chosen order."""

    def __init__(self, end, order):
        self.end, self.order, self.held = end, order, []
        self.send, self.close, self.closed = end.send, end.close, None

    def receive(self):
        packets = self.end.receive()
        if self.order is None:
            return packets
        self.held += [packet for packet in packets if packet[0] == 4]
        if len(self.held) < 3:
            return [packet for packet in packets if packet[0] != 4]
        order, self.order = self.order, None
        return [self.held[place] for place in order] + self.held[3:]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_character_never_appears_with_half_its_state(order):
    match = Match(0)
    match.world.spawn_many("Imp", 500, position=np.random.default_rng(0).uniform(0, 3000, (500, 2)))
    end = Shuffled(match.link.connect(), order)
    client, sights = match.connect(end=end), []
    client.world.signals.spawned.connect(
        lambda e: sights.append((e.entity["Health"], e.entity["MaxHealth"], position(e.entity)))
    )
    deaths = record(client.world.signals.tag_changed, topic="State.Dead")
    match.until(lambda: client.character)
    assert len({piece[:5] for piece in end.held[:3]}) == 1  # they are pieces of one snapshot
    assert len({sight[2] for sight in sights}) == 501 and {s[:2] for s in sights} == {(100, 100)}
    assert client.character.can_activate("Dash") is True and not deaths


def test_death_and_respawn_reach_everyone():
    match = Match(2)
    client, other = match.clients
    match.play(0.5)
    deaths = [record(c.world.signals.tag_changed, topic="State.Dead") for c in match.clients]
    match.real(client).set_base("Health", 0)
    match.play(1.6)
    assert [[event.present for event in events] for events in deaths] == [[True, False]] * 2
    assert other.world.entity(client.character.id)["Health"] == client.character["Health"] == 100
    assert client.corrections == 1  # the respawn was predicted


def test_a_player_loses_a_character_watches_and_takes_one_that_was_in_view():
    match = Match()
    client, player, npc = match.clients[0], match.server.players[0], match.world.spawn("Boss")
    client.move(1, 0)
    match.play(0.5)
    old = client.character
    match.world.despawn(player.character)
    match.play(0.5)
    assert client.character is None and not old.exists and seen_ids(client) == {npc.id}
    match.server.possess(player, npc)
    match.play(1)
    assert client.character.id == npc.id and client.character["Gold"] == 7
    assert position(npc)[0] > 50  # the stick was still held
    match.server.possess(player, match.world.spawn("Player"))
    match.play(1)
    assert client.world.entity(npc.id)["Gold"] == 0 and len(seen_ids(client)) == 2
    assert CharacterMovementComponent.of(npc).speed == 0
    with pytest.raises(GasError, match="is player 1's"):
        match.server.possess(match.join() and match.server.players[1], player.character)


def test_a_lost_player_stops_and_comes_back_with_the_ticket():
    match = Match(timeout=1, linger=3)
    client, player = match.clients.pop(), match.server.players[0]
    real = player.character
    client.move(1, 0), client.press("Input.Sprint")
    client.advance(2 * TICK)
    real.apply("Hit")
    match.play(0.8)
    assert real.has_tag("State.Sprinting")
    match.play(1.2)
    assert "not heard from" in player.left_because and not real.is_pressed("Input.Sprint")
    assert CharacterMovementComponent.of(real).speed == 0
    back = match.join(ticket=client.ticket)
    assert (back.character.id, back.character["Health"]) == (real.id, 90)
    again = match.join(ticket=client.ticket)
    assert "joined again" in back.closed and again.character.id == real.id
    again.close()
    match.play(2.9)
    assert real.exists and not player.is_connected
    match.play(0.4)
    assert not real.exists and match.server.players == []
    assert match.join(ticket=client.ticket).character["Health"] == 100


def test_a_client_notices_a_silent_server_and_predicts_only_so_far():
    match = Match()
    client = match.clients[0]
    for _ in range(52):
        client.advance(0.1)
    assert "did not answer" in client.closed and client.world.tick - match.world.tick <= 120


def test_restoring_the_servers_world_sends_clients_to_join_again():
    match = Match()
    client, snapshot = match.clients[0], match.world.snapshot()
    match.play(0.5)
    match.world.restore(snapshot)
    match.play(0.3)
    assert "join again" in client.closed
    assert match.join(ticket=client.ticket).character.id == client.character.id


def test_a_listen_servers_host_plays_in_the_servers_own_world():
    match = Match()
    host = match.world.spawn("Player")
    match.play(0.5)
    host.press("Input.Punch", match.real(match.clients[0]))
    match.clients[0].press("Input.Punch", match.clients[0].world.entity(host.id))
    match.play(0.5)
    assert host["Health"] == match.clients[0].character["Health"] == 90


class Glow(System):
    name = "glow"

    def __init__(self, world):
        super().__init__(world)
        self.heat, self.secret = self.floats("heat"), self.ints("secret")
        self.step("rules", self.warm)

    def warm(self, rows):
        self.heat.write(rows, np.minimum(self.heat.read(rows) + 0.125, 2))
        self.secret.write(rows, 5)


def test_a_games_own_system_is_predicted_and_may_be_public():
    lamp = {"archetypes": {"Lamp": {"glow": {}}}}
    library = load(GAME, lamp, scripts=SCRIPTS, systems=[Glow])
    server = Server(World(library), "Lamp", public_columns=["glow.heat"])
    other = server.world.spawn("Lamp")
    client = Client(library, server.attach(Link(0.1)).connect(), server.token)
    for _ in range(60):
        server.step(), client.advance(TICK)
    glow, own = client.world.system(Glow), client.character.row
    assert (glow.heat.v[own], glow.secret.v[own], client.corrections) == (2, 5, 0)
    assert (glow.heat.v[other.row], glow.secret.v[other.row]) == (2, 0)
    with pytest.raises(GasError, match=r"glow\.heat"):
        Server(World(library), "Lamp", public_columns=["glow.haet"])


def test_a_still_crowd_costs_almost_nothing_and_the_link_repeats_itself():
    def traffic(stick):
        match = Match(0, Link(0.1, loss=0.1, jitter=0.02, seed=3), token="token")
        places = np.random.default_rng(0).uniform(0, 2000, (100, 2))
        crowd = match.world.spawn_many("Imp", 100, position=places)
        CrowdMovement.of(crowd).move(*(stick * np.cos(places).T))
        end = match.join().connection
        match.play(0.5)
        before = end.bytes_received
        match.play(0.5)
        return end.bytes_received - before

    assert traffic(0) < 10 * 100 < traffic(1) == traffic(1)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Server(World(LIBRARY), "Playr"),
        lambda: Server(World(LIBRARY), "Player", token=""),
        lambda: Server(World(LIBRARY), "Player", interest_radius=-1),
        lambda: Server(World(LIBRARY, 0.5), "Player"),
        lambda: Server(LIBRARY, "Player"),
        lambda: Link(loss=5),
        lambda: Client(LIBRARY, Link().connect(), "t").press("Input.Sprnt"),
        lambda: Client(LIBRARY, Link().connect(), "t").move(float("nan"), 0),
        lambda: Client(LIBRARY, Link().connect(), "t").advance(-1),
        lambda: Client(LIBRARY, Link().connect(), "t").press("Input.Tap", (1e300, 0)),
        lambda: Client(LIBRARY, Link().connect(), "t").press(
            "Input.Tap", World(LIBRARY).spawn("Imp")
        ),
    ],
)
def test_a_mistake_is_a_gas_error(mistake):
    with pytest.raises(GasError):
        mistake()
