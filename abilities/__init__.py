"""Stock abilities, and targeting."""
