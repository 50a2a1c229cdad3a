"""`gas play`: a top-down window on any game, built on the public API alone."""
