"""Files in, a `Library` out."""

from gas.data.live import Watcher
from gas.data.loading import check, load, load_game

__all__ = ["Watcher", "check", "load", "load_game"]
