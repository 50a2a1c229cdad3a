"""Auras and zones are the server's business, and a client is told what they do."""

import pytest
from net_game import GAME, SCRIPTS, Match, position, record

from gas.data import load
from gas.movement import Space

AURAS = {
    "auras": {
        "Fire": {"radius": 200, "effects": ["Scorch"], "on_enter": ["Hit"]},
        "Rally": {"radius": 400, "include_self": False, "effects": ["Haste"]},
    },
    "effects": {
        "Scorch": {
            "duration": "infinite",
            "period": 0.25,
            "modifiers": [{"attribute": "Health", "add": -1}],
            "granted_tags": ["State.Burning"],
            "cues": ["Cue.Burn"],
        },
        "Banner": {"duration": 2, "granted_tags": ["Aura.Rally"]},
    },
    "abilities": {"Rally": {"input": "Input.Rally", "self_effects": ["Banner"]}},
    "archetypes": {
        "Bonfire": {"extends": "Zone", "tags": ["Aura.Fire"]},
        "Captain": {"extends": "Player", "abilities": ["Rally"]},
    },
}
LIBRARY = load(GAME, AURAS, scripts=SCRIPTS)


def test_crossing_a_zone_costs_a_correction_at_each_edge_and_none_inside():
    match = Match(library=LIBRARY)
    client = match.clients[0]
    zone = match.world.spawn("Bonfire", position=(400, 0))
    cues = record(client.world.signals.cue, topic="Cue.Burn")
    client.move(1, 0)
    match.until(lambda: client.character.has_tag("State.Burning"))
    client.move(0, 0)
    match.play(2)
    assert client.corrections == 1
    assert client.character.active_effects("Scorch")[0].source.id == zone.id
    client.move(1, 0)
    match.play(3)
    match.catch_up(client)
    assert client.corrections == 2 and not client.character.has_tag("State.Burning")
    assert client.character["Health"] == match.real(client)["Health"] < 100 - 10 - 8
    phases = [cue.phase for cue in cues if cue.phase != "executed"]
    assert phases == ["on_active", "while_active", "removed"]


def test_a_recovery_zone_is_predicted_until_it_is_despawned():
    match = Match(library=LIBRARY)
    client = match.clients[0]
    match.real(client).set_base("Stamina", 0)
    zone = match.world.spawn("RecoveryZone", {"ZoneRate": 7})
    match.play(2)
    settled, before = client.corrections, client.character["Stamina"]
    match.play(1)
    inside = client.character["Stamina"] - before
    assert client.corrections == settled
    match.world.despawn(zone)
    match.play(1)
    before = client.character["Stamina"]
    match.play(1)
    assert inside - (client.character["Stamina"] - before) == pytest.approx(7)


def test_a_client_sees_a_zone_that_its_queries_pass_over():
    match = Match(library=LIBRARY)
    zone = match.world.spawn("RecoveryZone", {"ZoneRadius": 120}, position=(900, 0))
    match.play(1)
    client = match.clients[0]
    seen = client.world.entity(zone.id)
    assert (seen["ZoneRadius"], position(seen)[0]) == (120, 900)
    assert client.world.system(Space).nearest(client.character) is None


def test_a_players_aura_reaches_another_and_its_bearer_is_never_corrected():
    match = Match(2, spawn="Captain", library=LIBRARY)
    captain, friend = match.clients
    captain.press("Input.Rally")
    match.play(1.5)
    assert (captain.character["Speed"], friend.character["Speed"]) == (600, 1000)
    assert captain.world.entity(friend.character.id)["Speed"] == 1000
    match.play(2)
    assert friend.character["Speed"] == 600
    assert (captain.corrections, friend.corrections) == (0, 2)
