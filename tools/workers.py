"""Playing many runs: in this process, or in local ones."""

from __future__ import annotations

import hashlib
import json
import multiprocessing
import signal
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import gas
from gas.data.sources import Source, files_in
from gas.errors import GasError
from gas.library import Library
from gas.tools.runs import run_scenario
from gas.tools.variations import Variations

MOST_PROCESSES = 61 if sys.platform == "win32" else 1024
"""A pool on Windows takes no more."""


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


_game: Game
"""In a worker process."""


def _start_process(sources: list[Source], scenario: str) -> None:
    global _game
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback
    _game = Game(sources, scenario)


def _play_in_process(job: Job) -> Finished:
    return _game.play(job)


def on_processes(game: Game, jobs: Sequence[Job], workers: int) -> Generator[Finished, None, None]:
    """Each run as it finishes."""
    if (workers := min(workers, len(jobs), MOST_PROCESSES)) <= 1:
        yield from map(game.play, jobs)
        return
    context, arguments = multiprocessing.get_context("spawn"), (game.sources, game.scenario)
    with ProcessPoolExecutor(workers, context, _start_process, arguments) as pool:
        try:
            futures = (pool.submit(_play_in_process, job) for job in jobs)
            yield from as_finished(futures, 2 * workers)
        except BrokenProcessPool:
            raise GasError(
                "a worker process died; a script that sweeps must do so under "
                '`if __name__ == "__main__":`'
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)


def as_finished(futures: Iterable[Future[Finished]], most_pending: int) -> Iterator[Finished]:
    """Results in the order in which they come, drawing on `futures` only as room is made."""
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
