"""The real transport, on loopback."""

import datetime
import os
import re
import runpy
import select
import socket
import subprocess
import sys
import time
import types
from pathlib import Path

import pytest
from net_game import LIBRARY, TICK

import gas
from gas import GasError, World
from gas.data import load_game
from gas.net import Link, NetError, Server, join

pytest.importorskip("aioquic")

EXAMPLE = Path(__file__).parents[2] / "examples" / "multiplayer"
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(gas.__file__).parent.parent)}


@pytest.fixture
def server():
    with Server(World(LIBRARY), "Player") as server:
        yield server


def pump(server, clients, condition):
    for _ in range(2000):
        if condition():
            return
        time.sleep(0.002)
        for side in (server, *clients):
            side.advance(TICK / 4)
    raise AssertionError([client.closed for client in clients])


def outcome(server, text, **options):
    with join(LIBRARY, text, wait=False, **options) as client:
        pump(server, [client], lambda: client.is_playing or client.closed)
        return client.closed


def start(*arguments, folder):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)], env=ENVIRONMENT, cwd=folder, **pipes
    )


PLAYER = """
import sys, time
from gas.data import load_game
from gas.net import join

with join(load_game(sys.argv[1]), sys.argv[2], timeout=30) as client:
    last, fired, told = time.monotonic(), False, False
    client.move(1, 0)
    client.press("Input.Sprint")
    while client.closed is None:
        time.sleep(0.01)
        last, before = time.monotonic(), last
        client.advance(last - before)
        own = client.character
        for other in (other for other in client.world.entities() if other != own):
            if not fired and other.has_tag("State.Sprinting"):
                client.press("Input.Fire", other), client.release("Input.Fire")
                fired = True
            if not told and own["Health"] < 100 > other["Health"]:
                print(own["Health"], other["Health"], own["Mana"], other["Mana"], flush=True)
                told = True
    print(client.closed)
"""


def test_a_server_and_two_clients_in_separate_processes(tmp_path):
    processes = [start("-m", "gas", "serve", EXAMPLE, "--seconds", 60, folder=tmp_path)]
    try:
        address = processes[0].stdout.readline().strip()
        assert re.fullmatch(r"gas://[\w-]{22}@127\.0\.0\.1:\d+\?pin=[0-9a-f]{64}&rate=60", address)
        processes += [start("-c", PLAYER, EXAMPLE, address, folder=tmp_path) for _ in range(2)]
        assert [p.stdout.readline() for p in processes[1:]] == ["85.0 85.0 90.0 0.0\n"] * 2
        processes[0].terminate()
        assert "player 2 joined" in processes[0].communicate(timeout=30)[1]
        if sys.platform != "win32":  # where nothing can catch a terminate
            assert processes[0].returncode == 0
            ends = [p.communicate(timeout=30) for p in processes[1:]]
            assert ends == [("the server closed\n", "")] * 2
    finally:
        for process in processes:
            process.kill()
            process.communicate()


def test_serving_a_scenario_gives_players_its_player_group(tmp_path):
    game = tmp_path / "camp.yaml"
    game.write_text(
        "terrains: {Camp: {cell_size: 1000, map: '..#'}}\n"
        "scenarios:\n  Camp:\n    tick_rate: 30\n    terrain: Camp\n    groups:\n"
        "      Hero: {archetype: Scout, position: [100, 100], player: true}\n"
        "      Guards: {archetype: Fighter, count: 3, position: [900, 500], spread: 50}\n"
    )
    process = start("-m", "gas", "serve", game, "--scenario", "camp", folder=tmp_path)
    try:
        address, library = process.stdout.readline(), load_game(game)
        with join(library, address) as first, join(library, address) as second:
            assert (first.character.archetype, second.world.tick_rate) == ("Scout", 30)
            assert [len(second.world.entities(kind)) for kind in ("Scout", "Fighter")] == [2, 3]
    finally:
        process.kill()
        process.communicate()


@pytest.mark.filterwarnings("ignore:Parsed a serial number")  # of one of the public authorities
def test_a_wrong_pin_is_refused_before_the_token_is_sent(server):
    address = server.listen()
    assert "certificate is not the one" in outcome(
        server, re.sub("pin=.{8}", "pin=00000000", address)
    )
    unpinned = re.sub("pin=.{64}&", "", address)  # and no authority has signed it
    assert "certificate" in outcome(server, unpinned).lower()
    assert server.players == []
    assert "token is wrong" in outcome(server, address.replace(server.token, "guess"))
    assert outcome(server, address) is None


def test_a_certificate_is_checked_against_its_authority_and_its_name(server, tmp_path):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False)
    builder = builder.add_extension(
        x509.AuthorityKeyIdentifier.from_issuer_public_key(key.public_key()), False
    )
    pem, files = serialization.Encoding.PEM, {"certificate": tmp_path / "c", "key": tmp_path / "k"}
    files["certificate"].write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    form = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    files["key"].write_bytes(key.private_bytes(pem, *form))
    address = re.sub("pin=.{64}&", "", server.listen(public_host="localhost", **files))
    trusting = {"authorities": files["certificate"]}
    assert outcome(server, address, **trusting) is None
    by_number = address.replace("localhost", "127.0.0.1")
    assert "certificate" in outcome(server, by_number, **trusting).lower()
    with pytest.raises(NetError, match="private key"):
        server.listen(certificate=files["certificate"])
    with pytest.raises(NetError, match="cannot use"):
        server.listen(certificate=files["key"])


def test_prediction_holds_over_quic_through_a_slow_and_lossy_relay(server, monkeypatch):
    from gas.net import quic

    link, address = Link(0.2, loss=0.05, seed=1), server.listen()
    monkeypatch.setattr(quic, "time", types.SimpleNamespace(monotonic=lambda: link.now))
    ends, queue = {}, []
    ends[False] = "127.0.0.1", int(re.search(r":(\d+)\?", address)[1])
    with socket.socket(type=socket.SOCK_DGRAM) as relay:
        relay.bind(("127.0.0.1", 0))
        relayed = address.replace(f":{ends[False][1]}?", f":{relay.getsockname()[1]}?")
        with join(LIBRARY, relayed, wait=False) as client:
            for frame in range(900):
                link.now += TICK
                client.move(1, 0), client.look(frame)
                for side in (server, client):
                    side.advance(TICK)
                    while select.select([relay], [], [], 0)[0]:
                        data, sender = relay.recvfrom(2048)
                        ends[sender != ends[False]] = sender
                        link.carry(queue, (data, ends[sender == ends[False]]))
                    for data, receiver in link.due(queue):
                        relay.sendto(data, receiver)
            assert client.is_playing and client.round_trip < 0.3 and client.corrections <= 2


def test_stray_datagrams_change_nothing_and_leaving_is_noticed(server):
    address = server.listen()
    place = "127.0.0.1", int(re.search(r":(\d+)\?", address)[1])
    with (
        join(LIBRARY, address, wait=False) as client,
        socket.socket(type=socket.SOCK_DGRAM) as stray,
    ):
        for size in (0, 1, 30, 1200, 9000):
            stray.sendto(bytes(size), place)
            stray.sendto(
                b"\xc3\0\0\0\1\x08" + bytes(range(8)) + b"\0\0\x44\x00" + bytes(size), place
            )
        pump(server, [client], lambda: client.is_playing)
        with pytest.raises(NetError, match="cannot listen"):
            server.listen(port=place[1])
    pump(server, [], lambda: not server.players[0].is_connected)
    assert server.players[0].left_because == "the connection ended"


@pytest.mark.parametrize(
    "text",
    [
        *("", "127.0.0.1:1", "gas://127.0.0.1:1", "gas://secret@127.0.0.1", None),
        *("gas://secret@127.0.0.1:1?pin=", "gas://secret@127.0.0.1:1?pn=1"),
    ],
)
def test_a_damaged_join_string_is_an_error_that_keeps_its_secret(text):
    with pytest.raises(GasError, match="join string") as raised:
        join(LIBRARY, text)
    assert "secret" not in str(raised.value)


def test_the_example_runs(capsys):
    runpy.run_path(str(EXAMPLE / "main.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert printed.count("feels Cue.Zap") == 3 and "55 to the runner, 55 to the mage" in printed
    assert "Corrections for the mage: 0" in printed


def test_the_congestion_window_keeps_its_floor_from_the_start_and_through_an_outage():
    from gas.net.quic import FlooredReno

    reno = FlooredReno(max_datagram_size=1200)
    assert reno.congestion_window == 19_200
    reno.on_persistent_congestion()
    assert reno.congestion_window == 19_200


@pytest.mark.parametrize("call", ["receive_datagram", "handle_timer", "datagrams_to_send"])
@pytest.mark.parametrize("on_client", [True, False])
def test_a_fault_in_the_quic_library_ends_only_that_connection(
    server, monkeypatch, call, on_client
):
    with join(LIBRARY, server.listen(), wait=False) as client:
        pump(server, [client], lambda: client.is_playing)
        (player,) = server.players
        peer = client.connection._peer if on_client else player.session.peer
        monkeypatch.setattr(peer.quic, call, lambda *_: 1 / 0)
        monkeypatch.setattr(peer.quic, "get_timer", lambda: 0.0)
        pump(server, [client], lambda: client.closed if on_client else player.left_because)
        reason = client.closed if on_client else player.left_because
        assert reason == ("the connection failed" if on_client else "the connection ended")
