"""A player for `gas serve examples/multiplayer`. It runs in circles, and zaps whoever it sees.

python examples/multiplayer/bot.py "JOIN STRING" [SECONDS]
"""

import sys
import time
from pathlib import Path

from gas import GasError
from gas.data import load_game
from gas.net import join


def play(join_string: str, seconds: float) -> None:
    with join(load_game(Path(__file__).parent), join_string) as client:
        client.world.signals.cue.connect(lambda cue: print(cue.source, "zaps", cue.entity))
        client.move(1, 0)
        client.press("Input.Sprint")
        start = last = time.monotonic()
        while last - start < seconds and client.closed is None:
            client.look(90 * (last - start))
            others = [other for other in client.world.entities() if other != client.character]
            if others and client.character and client.character.can_activate("Zap", others[0]):
                client.press("Input.Fire", others[0])
                client.release("Input.Fire")
            time.sleep(1 / 60)
            last, before = time.monotonic(), last
            client.advance(last - before)
        print(client.closed or f"round trip {client.round_trip * 1000:.0f} ms")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    try:
        play(sys.argv[1], float(sys.argv[2]) if len(sys.argv) > 2 else 10)
    except GasError as error:
        sys.exit(f"error: {error}")
