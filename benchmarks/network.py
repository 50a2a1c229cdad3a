"""Prediction on a bad link, and what a full server costs.

python benchmarks/network.py [--json]

The link has a round trip of 200 ms and loses 5% each way. Times are the processor's. A kb is 1,000
bytes of the protocol's own packets, without the headers of QUIC, UDP and IP.
"""

from __future__ import annotations

import argparse
import json
import math
import multiprocessing
import random
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from typing import Any

import numpy as np

import gas
from gas import World
from gas.data import load
from gas.movement import CharacterMovementComponent, CrowdMovement
from gas.net import Client, Link, Server, join

RATE = 60
TICK = 1 / RATE
BAD_LINK = {"round_trip": 0.2, "loss": 0.05}
CLIENTS, NPCS = 64, 1000
ARENA = 20_000
"""Centimetres a side. With the default interest radius, a client sees about a sixth of it."""

GAME = {
    "abilities": {"Fire": {"input": "Input.Fire", "cooldown": 0.5, "repeat": True}},
    "archetypes": {
        "Player": {
            "extends": "Runner",
            "attribute_sets": ["Vitals"],
            "abilities": ["Fire"],
        }
    },
}


def pair() -> tuple[Server, Client]:
    library = load(GAME)
    server = Server(World(library), "Player")
    client = Client(library, server.attach(Link(**BAD_LINK, seed=1)).connect(), server.token)
    while client.character is None:
        play(server, client, 1)
    return server, client


def play(server: Server, client: Client, ticks: int) -> None:
    for _ in range(ticks):
        server.step()
        client.advance(TICK)
    assert client.closed is None, client.closed


def long_run(minutes: int = 10) -> dict[str, Any]:
    """Sprint to exhaustion again and again, turning, dashing and jumping on the way."""
    server, client = pair()
    own, real = client.character, server.players[0].character
    counts = dict.fromkeys(["State.Exhausted", "State.Dashing", "State.Airborne"], 0)

    def count(event: Any) -> None:
        counts[event.tag] += event.present

    for tag in counts:
        server.world.signals.tag_changed.connect(count, topic=tag)
    dice = random.Random(0)
    for second in range(minutes * 60):
        if second % 60 in (0, 40):
            (client.release if second % 60 else client.press)("Input.Sprint")
        for _ in range(4):
            angle, resting = dice.uniform(0, math.tau), second % 60 >= 42
            client.move(*((0, 0) if resting else (math.cos(angle), math.sin(angle))))
            for button, chance in (("Input.Jump", 0.1), ("Input.Dash", 0.03)):
                if dice.random() < chance:
                    client.press(button)
                    client.release(button)
            play(server, client, RATE // 4)
    play(server, client, 2 * RATE)
    # The client is ahead, and stamina is still rising, so compare the two at one tick.
    stamina = own["Stamina"]
    server.step(client.world.tick - server.world.tick)
    positions = (CharacterMovementComponent.of(side).position for side in (own, real))
    assert min(counts.values()) >= minutes, counts
    return {
        "corrections": client.corrections,
        "gap_at_rest_cm": math.dist(*positions),
        "stamina_gap": abs(stamina - real["Stamina"]),
        "exhaustions": counts["State.Exhausted"],
        "dashes": counts["State.Dashing"],
        "take_offs": counts["State.Airborne"],
    }


def held_fire() -> dict[str, Any]:
    server, client = pair()
    shots: list[Any] = []
    server.world.signals.ability_activated.connect(shots.append, topic="Fire")
    end = client.world.tick + 10 * RATE
    client.press("Input.Fire")
    while client.world.tick < end:
        server.advance(TICK / 2)
        client.advance(TICK / 2)
    client.release("Input.Fire")
    play(server, client, RATE)
    return {"shots": len(shots)}


class Battlefield:
    """A server with its NPCs, each of which turns about once a second. A third of them sprint."""

    def __init__(self) -> None:
        self.library, self.dice = load(GAME), np.random.default_rng(0)
        self.world = world = World(self.library)
        self.npcs = world.spawn_many("Player", NPCS, position=self.places(NPCS))
        self.npcs.set_tag("State.SprintRequested", np.arange(NPCS) % 3 == 0)
        self.steer(self.npcs)
        self.server = Server(world, lambda _: world.spawn("Player", position=self.places(1)[0]))

    def places(self, count: int) -> Any:
        return self.dice.uniform(0, ARENA, (count, 2))

    def steer(self, crowd: Any) -> None:
        angles = self.dice.uniform(0, math.tau, len(crowd))
        CrowdMovement.of(crowd).move(np.cos(angles), np.sin(angles))

    def tick(self) -> float:
        """Seconds of processor time for all that the server does."""
        start = time.thread_time()
        self.steer(self.npcs[self.world.tick % RATE :: RATE])
        self.server.step()
        return time.thread_time() - start

    def run(self, clients: list[Client], ticks: int) -> list[float]:
        """Every player turns the camera in every tick, as a mouse does, and jumps now and then."""
        costs = []
        for _ in range(ticks):
            costs.append(self.tick())
            for number, client in enumerate(clients):
                client.move(1, 0)
                client.look(number * 37 + self.world.tick * 0.7)
                if (self.world.tick + number) % 120 == 0:
                    client.press("Input.Jump")
                    client.release("Input.Jump")
                client.advance(TICK)
        return costs

    def fill(self, clients: list[Client]) -> None:
        while not all(client.is_playing for client in clients):
            assert not any(client.closed for client in clients), {c.closed for c in clients}
            self.run(clients, 1)

    def check(self, clients: list[Client]) -> float:
        """Returns how many others a client sees."""
        assert all(client.is_playing for client in clients), {c.closed for c in clients}
        assert (CrowdMovement.of(self.npcs).speed > 0).all()
        for client in clients:
            scene = client.scene()
            truth = CrowdMovement.of(self.world.crowd(scene.crowd.ids)).position
            assert np.linalg.norm(scene.positions - truth, axis=1).max() < 600  # a second's sprint
        return float(np.mean([len(client.world.entities()) - 1 for client in clients]))


def full_server(ticks: int = 90) -> dict[str, Any]:
    field = Battlefield()
    link = field.server.attach(Link(**BAD_LINK, seed=2))
    ends = [link.connect() for _ in range(CLIENTS)]
    clients = [Client(field.library, end, field.server.token) for end in ends]
    field.fill(clients)
    field.run(clients, RATE // 2)
    before = np.array([(end.bytes_received, end.bytes_sent) for end in ends])
    costs = field.run(clients, ticks)
    after = np.array([(end.bytes_received, end.bytes_sent) for end in ends])
    down, up = (after - before).mean(0) / 1000 / (ticks * TICK)
    return {
        "server_ms_per_tick": 1000 * float(np.mean(costs)),
        "server_ms_worst_tick": 1000 * max(costs),
        "kb_per_client_second": float(down),
        "kb_per_client_second_upstream": float(up),
        "entities_seen_per_client": field.check(clients),
    }


def over_quic(ticks: int = 45) -> dict[str, Any]:
    """The same on loopback. The clients share this thread, and their time is not counted."""
    if find_spec("aioquic") is None:
        return {"quic_server_ms_per_tick": None}
    field = Battlefield()
    with field.server as server:
        address, clients = server.listen(), []
        while len(clients) < CLIENTS:  # a few at a time, since handshakes time out by the clock
            clients += [join(field.library, address, wait=False) for _ in range(8)]
            field.fill(clients)
        field.run(clients, 6)
        costs = field.run(clients, ticks)
        field.check(clients)
        for client in clients:
            client.close()
    return {"quic_server_ms_per_tick": 1000 * float(np.mean(costs))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    # The long run is not timed, so it can have another core.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        prediction = pool.submit(long_run)
        costs = held_fire() | full_server() | over_quic()
        results = prediction.result() | costs | {"compiled": gas.COMPILED}
    if options.json:
        print(json.dumps(results))
    else:
        for name, value in results.items():
            print(f"{name:32}{value:.4g}" if type(value) is float else f"{name:32}{value}")


if __name__ == "__main__":
    main()
