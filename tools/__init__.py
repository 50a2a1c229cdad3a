"""The `gas` command, and what it is made of."""
