"""The join string: where a server is, the token that it asks for, and how to know it."""

from __future__ import annotations

import re
from typing import Any, NamedTuple
from urllib.parse import parse_qs, quote, unquote, urlsplit

from gas.errors import GasError, import_extra

LOOPBACK = "127.0.0.1"
FORM = "gas://TOKEN@HOST:PORT?pin=FINGERPRINT&rate=60"
LONGEST = 1024


class Address(NamedTuple):
    host: str
    port: int
    token: str
    pin: str | None
    """The SHA-256 of the server's certificate, in hexadecimal."""
    tick_rate: float

    @property
    def place(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def __str__(self) -> str:
        pin = "" if self.pin is None else f"pin={self.pin}&"
        rate = repr(float(self.tick_rate)).removesuffix(".0")
        return f"gas://{quote(self.token, safe='')}@{self.place}?{pin}rate={rate}"

    @classmethod
    def parse(cls, text: str) -> Address:
        """Its errors never quote the text, which holds a secret."""
        try:
            if not isinstance(text, str) or len(text) > LONGEST:
                raise ValueError
            parts = urlsplit(text.strip())
            options = parse_qs(
                parts.query, keep_blank_values=True, strict_parsing=bool(parts.query)
            )
            (pin,), (rate,) = options.pop("pin", [None]), options.pop("rate", ["60"])
            if parts.scheme != "gas" or options or parts.path not in ("", "/"):
                raise ValueError
            if not (parts.hostname and parts.port and parts.username):
                raise ValueError
            if pin is not None and not re.fullmatch("[0-9a-f]{64}", pin):
                raise ValueError
            return cls(parts.hostname, parts.port, unquote(parts.username), pin, float(rate))
        except ValueError:
            raise GasError(
                f"a join string looks like {FORM}; copy all of it, in quotes if it is for a shell"
            ) from None


def quic_transport() -> Any:
    import_extra("aioquic", "net")
    from gas.net import quic

    return quic
