"""The engine: state in packed columns, and the rules as functions over runs of rows.

mypyc compiles this package when a wheel is built. Systems build on `vectors`, `columns`, `tables`,
`timers` and the rule modules; game code uses the handles instead.
"""

# The rule modules call each other in circles. Entering them here gives one order that works.
from gas.engine import state as state
