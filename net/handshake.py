"""What a client and a server must agree on before they play."""

from __future__ import annotations

import hashlib
import hmac
import weakref
from typing import TYPE_CHECKING, Any

from gas.errors import GasError
from gas.net.commands import movement_of
from gas.net.packets import VERSION, Hello, NetError
from gas.saving import fingerprint

if TYPE_CHECKING:
    from gas.library import Library
    from gas.movement import Terrain
    from gas.world import World

EVERYTHING = ""
LONGEST_SECRET = 128
FASTEST_TICK_RATE = 1000

_DIGESTS: weakref.WeakKeyDictionary[Any, dict[str, str]] = weakref.WeakKeyDictionary()


def checked_secret(secret: object, what: str) -> str:
    if not (isinstance(secret, str) and secret.isascii() and 0 < len(secret) <= LONGEST_SECRET):
        raise GasError(f"a {what} is 1 to {LONGEST_SECRET} characters of ASCII text")
    return secret


def is_same_secret(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def require_tick_rate(world: World) -> None:
    if not 1 <= world.tick_rate <= FASTEST_TICK_RATE:
        raise GasError(
            f"a networked world ticks 1 to {FASTEST_TICK_RATE} times a second, "
            f"not {world.tick_rate}"
        )


def _digests(library: Library) -> dict[str, str]:
    """The whole library's, and a short one for each section, so that a refusal can name it."""
    if library not in _DIGESTS:
        _DIGESTS[library] = {EVERYTHING: fingerprint(library)} | {
            section: hashlib.sha256(ascii(dict(names)).encode()).hexdigest()[:6]
            for section, names in sorted(library.sections.items())[:24]
        }
    return _DIGESTS[library]


def hello(world: World, token: str, ticket: str) -> Hello:
    return Hello(VERSION, token, ticket, float(world.tick_rate), _digests(world.library))


def require_welcome(world: World, token: str, given: Hello) -> None:
    """Raise with the reason to turn a client away. One without the token learns nothing else."""
    if not is_same_secret(given.token, token):
        raise NetError("the token is wrong; use the join string that this server printed")
    if given.tick_rate != world.tick_rate:
        raise NetError(f"the server's tick_rate is {world.tick_rate:g}, not {given.tick_rate:g}")
    own = _digests(world.library)
    if given.definitions.get(EVERYTHING) != own[EVERYTHING]:
        sections = [name for name in own if name and given.definitions.get(name) != own[name]]
        where = ", ".join(sections) or "scripts, calculations or systems"
        raise NetError(f"the definitions differ from the server's, in {where}; load the same game")


def _digest_of(terrain: Terrain | None) -> str:
    if terrain is None:
        return ""
    digest = hashlib.sha256(
        ascii((terrain.cell_size, terrain.origin, terrain.smooth, terrain.shape)).encode()
    )
    for layer in (terrain.walls, terrain.heights, terrain.friction, terrain.grip):
        digest.update(layer.tobytes())
    return digest.hexdigest()[:32]


def terrain_of(world: World) -> Terrain | None:
    movement = movement_of(world)
    return None if movement is None else movement.terrain


def terrain_digest(world: World) -> str:
    return _digest_of(terrain_of(world))


def adopt_terrain(world: World, digest: str) -> None:
    """Stand on the server's ground: the terrain that is set already, none, or a named one."""
    movement = movement_of(world)
    if movement is None or _digest_of(movement.terrain) == digest:
        return
    for definition in (None, *world.library.sections["terrains"].values()):
        terrain = None if definition is None else definition.build()
        if _digest_of(terrain) == digest:
            movement.terrain = terrain
            return
    raise NetError(
        "the server's terrain is not one of the game's; put it in `terrains`, or set the same one "
        "in client.world before the first advance"
    )
