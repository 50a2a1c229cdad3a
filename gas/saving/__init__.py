"""State outside its world: captured, compared, installed, saved, patched and replayed."""

from gas.saving.commands import command
from gas.saving.comparing import Difference, first_difference
from gas.saving.encoding import decode, encode
from gas.saving.installing import discard, install, set_tick
from gas.saving.legend import fingerprint
from gas.saving.renaming import MissingDefinitionsError
from gas.saving.replays import Divergence, Recording, Replay
from gas.state import State, StateError, capture

__all__ = [
    "Difference",
    "Divergence",
    "MissingDefinitionsError",
    "Recording",
    "Replay",
    "State",
    "StateError",
    "capture",
    "command",
    "decode",
    "discard",
    "encode",
    "fingerprint",
    "first_difference",
    "install",
    "set_tick",
]
