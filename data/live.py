"""Live editing: changed files go into a running world, which keeps its state."""

from __future__ import annotations

import os
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from gas.data.loading import assemble
from gas.data.scripts import Scripts, import_scripts
from gas.data.sources import READERS, Source, is_passed_over
from gas.errors import DefinitionError, GasError, import_extra, problems_in
from gas.stock import Stock

if TYPE_CHECKING:
    from gas.world import World

QUIET_MILLISECONDS = 50
"""An editor saves in several steps, so a change counts once the files have been still so long."""


def _show(error: DefinitionError) -> None:
    print(*(problem.described() for problem in error.problems), sep="\n", file=sys.stderr)


class Watcher:
    """Loads a game, then notices edits to its files. Nothing changes until you call `poll`.

    It takes what `load` takes. With `game=True` it imports each folder's `scripts/` instead, as
    `load_game` does, and follows edits to those too.
    """

    def __init__(
        self,
        *sources: Source,
        game: bool = False,
        on_error: Callable[[DefinitionError], None] = _show,
        drop_missing: bool = False,
        **classes: Sequence[Any],
    ) -> None:
        if game and classes:
            raise GasError("with game=True the classes come from scripts/; give one or the other")
        self._sources = [
            os.path.abspath(source) if isinstance(source, str | os.PathLike) else source
            for source in sources
        ]
        self._on_error, self._drop_missing = on_error, drop_missing
        self._edited, self._code_edited = threading.Event(), threading.Event()
        self.error: DefinitionError | None = None
        """What is wrong with the latest edit, until one succeeds."""
        # Watching starts first, so that no edit can fall between the load and the watch.
        paths = [Path(s).resolve() for s in self._sources if isinstance(s, str)]
        eyes = _Eyes(paths, self._edited, self._code_edited if game else None)
        self._close = weakref.finalize(self, eyes.close)
        try:
            self._scripts = import_scripts(self._sources) if game else Scripts(Stock(**classes))
            self.library = assemble(self._sources, self._scripts)[0]
            """The last good definitions."""
        except BaseException:
            self.close()
            raise

    def poll(self, world: World | None = None, timeout: float = 0) -> bool:
        """Put any edit into the world, and say whether one went in. Call it between ticks.

        A broken edit leaves the world and `library` as they were, and goes to `on_error`.
        """
        if world is not None:
            world.require_idle("reload")
        if not self._edited.wait(timeout):
            return False
        self._edited.clear()
        try:
            if self._code_edited.is_set():
                self._code_edited.clear()
                self._scripts = import_scripts(self._sources)
            library = assemble(self._sources, self._scripts)[0]
            if world is not None:
                world.reload(library, drop_missing=self._drop_missing)
        except Exception as error:  # half-written code may raise anything, and the game goes on
            self.error = DefinitionError(problems_in(error))
            self._on_error(self.error)
            return False
        self.library, self.error = library, None
        return True

    def close(self) -> None:
        """Stop watching."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()


class _Eyes:
    """Threads that do nothing but raise a flag when a file changes."""

    def __init__(
        self, paths: list[Path], edited: threading.Event, code_edited: threading.Event | None
    ) -> None:
        watchfiles = import_extra("watchfiles", "live")
        self.folders = [path for path in paths if path.is_dir()]
        self.files = {path for path in paths if path.is_file()}
        self.edited, self.code_edited, self.stop = edited, code_edited, threading.Event()
        self.threads = []
        # Editors replace a file rather than write to it, so a lone file is watched by its folder.
        for roots, recursive in ((self.folders, True), ({f.parent for f in self.files}, False)):
            if roots:
                batches = watchfiles.watch(
                    *roots,
                    watch_filter=None,
                    step=QUIET_MILLISECONDS,
                    rust_timeout=QUIET_MILLISECONDS,
                    yield_on_timeout=True,
                    stop_event=self.stop,
                    recursive=recursive,
                    ignore_permission_denied=True,
                )
                next(batches)  # the watch is in place once it has answered
                thread = threading.Thread(target=self.follow, args=[batches], daemon=True)
                thread.start()
                self.threads.append(thread)

    def follow(self, batches: Any) -> None:
        for batch in batches:
            paths = [Path(name) for _, name in batch]
            if self.code_edited and any(map(self.is_code, paths)):
                self.code_edited.set()
                self.edited.set()
            elif any(map(self.is_data, paths)):
                self.edited.set()

    def is_code(self, path: Path) -> bool:
        return path.suffix == ".py" and any(
            path.is_relative_to(folder / "scripts") for folder in self.folders
        )

    def is_data(self, path: Path) -> bool:
        # A folder that is moved in or out brings no word of the files in it.
        return path in self.files or any(
            not any(map(is_passed_over, path.relative_to(folder).parts))
            and (path.suffix.lower() in READERS or not (path.suffix or path.is_file()))
            for folder in self.folders
            if path.is_relative_to(folder)
        )

    def close(self) -> None:
        self.stop.set()
        for thread in self.threads:
            if thread is not threading.current_thread():
                thread.join()
