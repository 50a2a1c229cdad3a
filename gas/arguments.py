"""`Checked[T]`: an argument that a compiled function checks for itself.

mypyc turns an annotation into a test that raises a bare TypeError, and that refuses a numpy integer
for an `int`. `Checked[T]` is `T` to editors and checkers, and anything at all to the compiler, so
both builds accept the same values and raise the same `GasError`.
"""

from typing import Any, TypeVar

from mypy_extensions import FlexibleAlias

T = TypeVar("T")

MYPYC = False  # the build tells mypyc to take this as true
if MYPYC:
    Checked = FlexibleAlias[T, Any]
else:
    Checked = FlexibleAlias[T, T]
