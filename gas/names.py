"""Looking definitions up by name, whatever the letter case."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeVar

from gas.errors import UnknownNameError, unknown_name

T = TypeVar("T")


class Names(Mapping[str, T]):
    """A read-only mapping that ignores case and offers the nearest name for a misspelt one.

    Entries are sorted, so a position never depends on the order of the files.
    """

    def __init__(
        self, kind: str, entries: Mapping[str, T], aliases: Mapping[str, str] | None = None
    ) -> None:
        self.kind = kind
        self.absent: dict[str, str] = {}
        """Why a name that one would expect is not here, by its folded spelling."""
        self.spellings = sorted(map(str, entries), key=str.casefold)
        self._entries = [entries[name] for name in self.spellings]
        self._positions = {name.casefold(): place for place, name in enumerate(self.spellings)}
        for alias, name in (aliases or {}).items():
            self._positions.setdefault(alias.casefold(), self.position(name))

    def position(self, name: object) -> int:
        """The place of `name` in `spellings`."""
        if name not in self:
            raise UnknownNameError(self.why_not(name))
        return self._positions[str(name).casefold()]

    def why_not(self, name: object) -> str:
        """What to tell someone who asks for a name that is not here."""
        return self.absent.get(str(name).casefold()) or unknown_name(self.kind, name, self)

    def spelling(self, name: object) -> str:
        """`name` as its definition spells it."""
        return self.spellings[self.position(name)]

    def get(self, name: str, default: T | None = None) -> T | None:  # type: ignore[override]
        return self[name] if name in self else default

    def __getitem__(self, name: str) -> T:
        return self._entries[self.position(name)]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name.casefold() in self._positions

    def __iter__(self) -> Iterator[str]:
        return iter(self.spellings)

    def __len__(self) -> int:
        return len(self.spellings)

    def __repr__(self) -> str:
        return f"<{self.kind} names: {', '.join(self.spellings)}>"


def lineage(tag: str) -> list[str]:
    """A tag, then its ancestors: `a.b.c`, `a.b`, `a`."""
    parts = tag.split(".")
    return [".".join(parts[:length]) for length in range(len(parts), 0, -1)]


def covers(parent: str, tag: str) -> bool:
    """Whether holding `tag` answers yes to `parent`."""
    return f"{tag}.".casefold().startswith(f"{parent}.".casefold())
