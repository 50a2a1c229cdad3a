"""Files in, a `Library` out."""

from gas.data.loading import load, load_game

__all__ = ["load", "load_game"]
