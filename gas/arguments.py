"""Refusing a caller's slips with a `GasError`.

`Checked[T]` is an argument that a compiled function checks for itself. mypyc turns an annotation
into a test that raises a bare TypeError, and that refuses a numpy integer for an `int`.
`Checked[T]` is `T` to editors and checkers, and anything at all to the compiler, so both builds
accept the same values and raise the same `GasError`.
"""

import operator
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from mypy_extensions import FlexibleAlias

from gas.errors import GasError

T = TypeVar("T")

MYPYC = False  # the build tells mypyc to take this as true
if MYPYC:
    Checked = FlexibleAlias[T, Any]
else:
    Checked = FlexibleAlias[T, T]


def to_whole(value: Any, what: str, least: int = -(2**63)) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise GasError(f"{what} must be a whole number, not {value!r:.60}") from None
    if not least <= number < 2**63:
        raise GasError(f"{what} must be from {least} to 2**63, not {number}")
    return number


if TYPE_CHECKING:
    class_only = classmethod
else:

    class class_only(classmethod):
        """A `classmethod` that makes an instance. Called on one, it would seem to change that."""

        def __get__(self, instance: object, owner: type) -> Any:
            if instance is None:
                return super().__get__(None, owner)
            kind, name = owner.__name__, self.__name__

            def refuse(*arguments: object, **options: object) -> NoReturn:
                raise GasError(
                    f"{name} makes a new {kind}, and would leave this one as it is; call it on the "
                    f"class and keep the result: `{kind.lower()} = {kind}.{name}(...)`"
                )

            return refuse
