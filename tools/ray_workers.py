"""Playing many runs on Ray, whose machines need not have the game's files."""

from __future__ import annotations

import os
import tempfile
import uuid
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from gas.data.sources import Source
from gas.errors import GasError, import_extra
from gas.tools.workers import Finished, Game, Job, as_finished

_games: dict[str, tuple[Game, object]] = {}
"""In a worker: the latest sweep's game, with the temporary folder that it must keep."""


def on_ray(
    game: Game, jobs: Sequence[Job], address: str, workers: int
) -> Generator[Finished, None, None]:
    """Each run as it finishes."""
    with _connected(address, workers) as ray:
        play, packed, sweep = ray.remote(_play_packed), ray.put(game.packed()), uuid.uuid4().hex
        futures = (play.remote(sweep, packed, game.scenario, job).future() for job in jobs)
        try:
            yield from as_finished(futures, 16 + 4 * int(ray.cluster_resources().get("CPU", 0)))
        except ray.exceptions.RayTaskError as error:
            raise error.cause from error  # as a local process would, with the note of its seed
        except ray.exceptions.RayError as error:
            raise GasError(f"Ray could not finish a run: {error}") from error


def _play_packed(sweep: str, packed: Sequence[Any], scenario: str, job: Job) -> Finished:
    if sweep not in _games:
        _games.clear()
        folder = tempfile.TemporaryDirectory(prefix="gas-sweep-")
        _games[sweep] = Game(list(_unpack(packed, Path(folder.name))), scenario), folder
    return _games[sweep][0].play(job)


def _unpack(packed: Sequence[Any], folder: Path) -> Iterator[Source]:
    for number, source in enumerate(packed):
        if isinstance(source, Mapping):
            yield source
            continue
        root = folder / str(number)
        root.mkdir()
        for name, content in source[1].items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        yield root / source[0]


@contextmanager
def _connected(address: str, workers: int) -> Iterator[Any]:
    """Ray: the caller's own connection if there is one, or else one for the length of the block."""
    ray = import_extra("ray", "ray")
    with ExitStack() as stack:
        if not ray.is_initialized():
            options = _keep_private(stack, workers) if address == "local" else {}
            stack.callback(ray.shutdown)
            try:
                ray.init(address, logging_level="error", **options)
            except (ConnectionError, ValueError) as error:
                raise GasError(f"cannot use Ray at {address}: {error}") from error
        yield ray


def _keep_private(stack: ExitStack, workers: int) -> dict[str, Any]:
    """Make a new instance listen on loopback alone, and call nobody. Returns `init`'s options.

    Ray turns a node address of 127.0.0.1 into the outside one, which it finds by aiming a socket
    at a public server, unless clusters are off; it reads that switch only once, on import. Its
    API server asks cloud metadata services where it is, even with the dashboard and usage
    statistics off, and no setting leaves it out; tasks do not need it.
    """
    from unittest import mock  # slow to import

    switches = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    stack.enter_context(mock.patch.dict(os.environ, switches))
    try:
        stack.enter_context(mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
        stack.enter_context(mock.patch("ray._private.node.Node.start_api_server"))
    except (AttributeError, ImportError) as error:
        raise GasError(
            "this version of Ray cannot be kept private; use local processes, or start a cluster "
            "yourself and give its address"
        ) from error
    return {
        "num_cpus": workers,
        "resources": {"TPU": 0},  # on finding one, it would ask a metadata service for its kind
        "include_dashboard": False,
        "object_store_memory": 2**28,  # it holds only the game's files
    }
