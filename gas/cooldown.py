"""What a HUD needs to know about a cooldown."""

from typing import Any, NamedTuple

import numpy as np


class Cooldown(NamedTuple):
    """Numbers for a component; arrays for a crowd."""

    remaining: Any
    """Seconds until the next charge returns; 0 with every charge in hand."""
    total: Any
    """The whole length of that wait."""
    charges: Any
    """Uses in hand."""

    @property
    def fraction(self) -> Any:
        """How much of the wait is left, from 1 down to 0."""
        with np.errstate(invalid="ignore", divide="ignore"):
            share = np.fmin(np.divide(self.remaining, self.total), 1.0)
        fraction = np.where(np.greater(self.remaining, 0), share, 0.0)
        return fraction if fraction.ndim else float(fraction)
