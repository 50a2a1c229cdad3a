"""Playing many runs: in this process, in local ones, or on Ray."""

from __future__ import annotations

import hashlib
import json
import multiprocessing
import os
import signal
import tempfile
import uuid
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import gas
from gas.data.sources import Source, files_in
from gas.errors import GasError, import_extra
from gas.library import Library
from gas.tools.runs import run_scenario
from gas.tools.variations import Variations

LOCAL = "local"


class Job(NamedTuple):
    values: str
    """The varied values, as JSON."""
    seed: int


Finished = tuple[Job, dict[str, Any]]


@dataclass(eq=False)
class Game:
    """What a worker needs to play a scenario."""

    sources: list[Source]
    scenario: str

    @cached_property
    def variations(self) -> Variations:
        return Variations(self.sources)

    @cached_property
    def _library(self) -> Any:
        return lru_cache(4)(lambda values: self.variations.changed(json.loads(values)))

    def library(self, values: str) -> Library:
        library: Library = self._library(values)
        return library

    def play(self, job: Job) -> Finished:
        try:
            return job, asdict(run_scenario(self.library(job.values), self.scenario, job.seed))
        except Exception as error:
            error.add_note(f"in the run with seed {job.seed} and the values {job.values}")
            raise

    def packed(self) -> list[Any]:
        """Each source's content: a mapping as it is, or a name and the files under it."""
        return [s if isinstance(s, Mapping) else _pack(Path(s)) for s in self.sources]

    def fingerprint(self) -> str:
        """It changes with any definition or script, and with this library's version."""
        content = gas.__version__, self.scenario, self.packed()
        return hashlib.sha256(repr(content).encode(errors="replace")).hexdigest()[:16]


def _pack(source: Path) -> tuple[str, dict[str, bytes]]:
    if not source.is_dir():
        return source.name, {source.name: source.read_bytes()}
    files = [*files_in(source), *sorted(source.glob("scripts/**/*.py"))]
    return "", {file.relative_to(source).as_posix(): file.read_bytes() for file in files}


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


_games: dict[str, tuple[Game, object]] = {}
"""In a worker: the latest sweep's game, with the temporary folder that it must keep."""


def _play_packed(sweep: str, packed: Sequence[Any], scenario: str, job: Job) -> Finished:
    """On Ray, whose machines need not have the game's files."""
    if sweep not in _games:
        _games.clear()
        folder = tempfile.TemporaryDirectory(prefix="gas-sweep-")
        _games[sweep] = Game(list(_unpack(packed, Path(folder.name))), scenario), folder
    return _games[sweep][0].play(job)


def _start_process(sources: list[Source], scenario: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback
    _games[LOCAL] = Game(sources, scenario), None


def _play_in_process(job: Job) -> Finished:
    return _games[LOCAL][0].play(job)


def on_processes(game: Game, jobs: Sequence[Job], workers: int) -> Generator[Finished, None, None]:
    """Each run as it finishes."""
    if (workers := min(workers, len(jobs))) <= 1:
        yield from map(game.play, jobs)
        return
    context, arguments = multiprocessing.get_context("spawn"), (game.sources, game.scenario)
    with ProcessPoolExecutor(workers, context, _start_process, arguments) as pool:
        try:
            futures = (pool.submit(_play_in_process, job) for job in jobs)
            yield from _as_finished(futures, 2 * workers)
        except BrokenProcessPool:
            raise GasError(
                "a worker process died; a script that sweeps must do so under "
                '`if __name__ == "__main__":`'
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)


def on_ray(
    game: Game, jobs: Sequence[Job], address: str, workers: int
) -> Generator[Finished, None, None]:
    """`on_processes`, on a cluster."""
    with _connected(address, workers) as ray:
        play, packed, sweep = ray.remote(_play_packed), ray.put(game.packed()), uuid.uuid4().hex
        futures = (play.remote(sweep, packed, game.scenario, job).future() for job in jobs)
        yield from _as_finished(futures, 16 + 4 * int(ray.cluster_resources().get("CPU", 0)))


def _as_finished(futures: Iterable[Future[Finished]], most_pending: int) -> Iterator[Finished]:
    pending: set[Future[Finished]] = set()
    waiting = iter(futures)
    while True:
        while len(pending) < most_pending and (future := next(waiting, None)) is not None:
            pending.add(future)
        if not pending:
            return
        done, pending = wait(pending, return_when=FIRST_COMPLETED)
        for future in sorted(done, key=lambda f: f.exception() is not None):
            yield future.result()


@contextmanager
def _connected(address: str, workers: int) -> Iterator[Any]:
    """Ray: the caller's own connection if there is one, or else one for the length of the block."""
    ray = import_extra("ray", "ray")
    with ExitStack() as stack:
        if not ray.is_initialized():
            options: dict[str, Any] = {}
            if address == LOCAL:
                _keep_private(stack)
                options = {"num_cpus": workers, "include_dashboard": False}
                options["object_store_memory"] = 2**28  # it holds only the game's files
            stack.callback(ray.shutdown)
            try:
                ray.init(address, logging_level="error", **options)
            except (ConnectionError, ValueError) as error:
                raise GasError(f"cannot use Ray at {address}: {error}") from error
        yield ray


def _keep_private(stack: ExitStack) -> None:
    """Make a new instance listen on loopback alone, and call nobody.

    Ray turns a node address of 127.0.0.1 into the outside one, which it finds by aiming a socket
    at a public server, unless clusters are off. Its API server asks cloud metadata services where
    it is, even with the dashboard and usage statistics off; tasks do not need that server.
    """
    switches = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    stack.enter_context(mock.patch.dict(os.environ, switches))
    stack.enter_context(mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
    stack.enter_context(mock.patch("ray._private.node.Node.start_api_server"))
