"""`python -m gas` is the `gas` command."""

import sys
from importlib import import_module

# By name, since the core imports nothing from the layers above it.
sys.exit(import_module("gas.tools.cli").main())
