"""Files in, a `Library` out."""

from gas.data.loading import check, load, load_game

__all__ = ["check", "load", "load_game"]
