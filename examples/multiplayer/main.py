"""Two players on a bad link, in one process: one sprints away while the other zaps it.

    python examples/multiplayer/main.py

For the same game over QUIC, run `gas serve examples/multiplayer`, and then bot.py.
"""

from pathlib import Path

from gas import World
from gas.data import load_game
from gas.movement import CharacterMovementComponent
from gas.net import Client, Link, Server

FRAME = 1 / 60

library = load_game(Path(__file__).parent)
server = Server(World(library), "Player")
link = server.attach(Link(round_trip=0.2, jitter=0.02, loss=0.05))
runner, mage = (Client(library, link.connect(), server.token) for _ in range(2))


def play(seconds: float) -> None:
    for _ in range(round(seconds / FRAME)):
        for side in (server, runner, mage):
            side.advance(FRAME)


play(1)
assert runner.character is not None and mage.character is not None
runner.move(1, 0)
runner.press("Input.Sprint")
play(0.1)
seen = mage.world.entity(runner.character.id)
own_speed, seen_speed = (CharacterMovementComponent.of(c).speed for c in (runner.character, seen))
print(f"After 0.1 s the runner moves at {own_speed:.0f}; the mage sees {seen_speed:.0f}")

play(2)
print(f"The mage sees it sprint: {seen.has_tag('State.Sprinting')}")
print(f"Corrections so far: {runner.corrections}")

runner.world.signals.cue.connect(lambda cue: print(f"  the runner feels {cue.tag}"))
mage.press("Input.Fire", target=seen)
play(1.4)
mage.release("Input.Fire")
play(1)
print(f"Health: {runner.character['Health']:.0f} to the runner, {seen['Health']:.0f} to the mage")
print(f"Mana: {mage.character['Mana']:.0f}. Corrections for the mage: {mage.corrections}")
