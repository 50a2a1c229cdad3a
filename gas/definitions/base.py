"""What all definitions share: frozen models, marked names and readable faults."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from gas.engine.timers import LONGEST_SECONDS
from gas.errors import DefinitionError, Path, Problem, nearest, unknown_name

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)

T = TypeVar("T")


class _RaisesGasErrors(ModelMetaclass):
    def __call__(cls, *args: Any, **values: Any) -> Any:
        try:
            return super().__call__(*args, **values)
        except ValidationError as error:
            raise DefinitionError(problems_of(error, (cls.__name__,))) from None


class Definition(BaseModel, metaclass=_RaisesGasErrors):
    """Frozen data, written in YAML or built in Python. Unknown keys are errors."""

    model_config = ConfigDict(
        coerce_numbers_to_str=True,
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        validate_default=True,
        defer_build=True,
    )

    shorthand: ClassVar[str | None] = None
    """The key that a lone value stands for, as `50` does for `{default: 50}`."""
    mapping_shorthand: ClassVar[str | None] = None
    """The key that a mapping with none of the model's keys stands for."""

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, data: Any, info: ValidationInfo) -> Any:
        if data is None:
            return {}
        if type(data) is not dict and not isinstance(data, Mapping):
            return {cls.shorthand: data} if cls.shorthand and not isinstance(data, cls) else data
        fields = _keys_of(cls)
        if (
            cls.mapping_shorthand
            and data
            and fields.keys().isdisjoint(str(k).casefold() for k in data)
        ):
            return {cls.mapping_shorthand: data}
        tidy: dict[str, Any] = {}
        for key, value in data.items():
            name = fields.get(key) or fields.get(str(key).casefold())
            if name is None and isinstance(info.context, Naming) and info.context.mends_slips:
                name = _meant(key, data, cls)
            if name is None:
                # The extra-key error knows no model, so the key itself carries the choices.
                tidy[key if cls.model_config["extra"] == "allow" else _stray(key, cls)] = value
            elif name in tidy:
                raise ValueError(f"the key {name!r} is given twice; keep one")
            elif value is not None or cls.model_fields[name].default is None:
                tidy[name] = value
        return tidy


@cache
def _keys_of(model: type[Definition]) -> dict[str, str]:
    return {name.casefold(): name for name in model.model_fields}


def _meant(key: object, data: Mapping[Any, Any], model: type[Definition]) -> str | None:
    """The key that this is plainly a slip for, among those that are not given."""
    given = {str(other).casefold() for other in data}
    near = nearest(key, model.model_fields, likeness=80)
    return None if near in given or model.model_config["extra"] == "allow" else near


def _stray(key: object, model: type[Definition]) -> str:
    return f"{key}\0{unknown_name('key', key, model.model_fields)}"


_PLAIN_WORDS = {
    **dict.fromkeys(("model", "dict"), "a mapping"),
    **dict.fromkeys(("int", "int_from_float"), "a whole number"),
    "float": "a number",
    "bool": "true or false",
    "list": "a list",
    "string": "text",
}
"""What was expected, by pydantic's type of error."""


def problems_of(error: ValidationError, path: Path) -> list[Problem]:
    """pydantic's errors as problems under `path`, without the labels of union branches."""
    problems = []
    for detail in error.errors(include_url=False):
        keys = [key for key in detail["loc"] if not str(key).startswith(("<", "[key]"))]
        message = detail["msg"].removeprefix("Value error, ")
        if keys and "\0" in str(keys[-1]):
            keys[-1], message = str(keys[-1]).rsplit("\0", 1)
        elif detail["type"] == "missing":
            message = f"the key {keys.pop()!r} is required"
        elif detail["type"] != "value_error":
            plainly = _PLAIN_WORDS.get(
                detail["type"].removesuffix("_type").removesuffix("_parsing")
            )
            expected = f"expected {plainly}" if plainly else message
            message = f"{expected.replace('Input should be', 'expected')}, not "
            message += f"{detail['input']!r:.60}"
        problems.append(Problem((*path, *keys), message))
    return problems


LONGEST_NAME = 200
NOT_A_NAME = f"is not a name; write words joined by single dots, {LONGEST_NAME} characters at most"
_BAD_IN_A_NAME = re.compile(r"(?:^|\.)(?:\s|\.|\Z)|\s(?:\.|\Z)|[\x00-\x1f\x7f-\x9f]")


def is_name(name: object) -> bool:
    """Whether this can name a tag or a definition."""
    return isinstance(name, str) and len(name) <= LONGEST_NAME and not _BAD_IN_A_NAME.search(name)


class Reference(str):
    """A name inside a definition, marked with what it names so that the library can check it."""

    section: str


class Naming:
    """The context in which a library validates its entries."""

    def __init__(self) -> None:
        self.seen: list[Reference] = []
        """The names met so far: this is how those in a faulty entry are still checked."""
        self.redirects: dict[str, str] = {}
        """The new name of each renamed tag, by its old one, folded."""
        self.mends_slips = False
        """Whether a misspelt key is read as the one that was meant."""


def _refer(name: str, info: ValidationInfo, *, section: str) -> str:
    name = name.strip()
    if not is_name(name):
        raise ValueError(f"{name!r:.60} {NOT_A_NAME}")
    naming = info.context if isinstance(info.context, Naming) else None
    if naming and naming.redirects and section in ("tags", DECLARED_TAGS):
        name = naming.redirects.get(name.casefold(), name)
    reference = Reference(name)
    reference.section = section
    if naming:
        naming.seen.append(reference)
    return reference


def name_in(section: str) -> AfterValidator:
    """Mark a string as the name of an entry in a section of the library."""
    return AfterValidator(partial(_refer, section=section))


DECLARED_TAGS = "declared tags"

TagName = Annotated[str, name_in("tags")]
"""A tag that is declared or granted elsewhere."""
DeclaredTag = Annotated[str, name_in(DECLARED_TAGS)]
"""A tag that this use brings into being."""
AttributeName = Annotated[str, name_in("attributes")]
AttributeSetName = Annotated[str, name_in("attribute_sets")]
EffectName = Annotated[str, name_in("effects")]
AbilityName = Annotated[str, name_in("abilities")]
AbilitySetName = Annotated[str, name_in("ability_sets")]
ArchetypeName = Annotated[str, name_in("archetypes")]
CurveName = Annotated[str, name_in("curves")]


def walk(
    value: object, kind: type[T] | tuple[type[T], ...], path: Path = ()
) -> list[tuple[Path, T]]:
    """Every instance of `kind` inside a definition, with the keys that lead to it."""
    found: list[tuple[Path, T]] = []
    _search(value, kind, path, found)
    return found


def _search(value: Any, kind: Any, path: Path, found: list[Any]) -> None:
    matches, shape = _shape_of(value.__class__, kind)
    if matches:
        found.append((path, value))
    if shape is BaseModel:
        for key, item in value.__dict__.items():
            if item and type(item) is not float:
                _search(item, kind, (*path, key), found)
    elif shape is dict:
        for key, item in value.items():
            if _shape_of(key.__class__, kind)[0]:
                found.append(((*path, str(key)), key))
            _search(item, kind, (*path, key), found)
    elif shape is list:
        for position, item in enumerate(value):
            _search(item, kind, (*path, position), found)


@lru_cache(4096)
def _shape_of(given: type, kind: Any) -> tuple[bool, type | None]:
    """Whether a type is of the kind, and how it holds others. Asking a model class is slow."""
    shapes = (BaseModel, BaseModel), (dict, dict), (list, list), (tuple, list)
    return issubclass(given, kind), next((s for base, s in shapes if issubclass(given, base)), None)


def is_number(value: object) -> bool:
    """Whether a value is a number, or text that spells one."""
    try:
        float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return False
    except OverflowError:
        pass
    return True


def branch(name: str) -> Tag:
    """Label one branch of a union. Faults are reported without the label."""
    return Tag(f"<{name}>")


def chosen_by(chooser: Callable[[Any], str | None], expected: str) -> Discriminator:
    """Pick a union's branch by its shape, so that a fault is reported once, not once a branch."""

    def choose(value: object) -> str | None:
        name = chooser(value)
        return name and f"<{name}>"

    return Discriminator(
        choose, custom_error_type="shape", custom_error_message=f"expected {expected}"
    )


def as_list(value: object) -> object:
    """One item alone stands for a list of it."""
    if type(value) is list:
        return value
    return [value] if isinstance(value, str | Mapping | BaseModel) else value


def _refuse_truth(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {value}")
    return value


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Many = Annotated[list[T], BeforeValidator(as_list)]
"""A list. One item may be written without the brackets."""
Choice = Annotated[T, BeforeValidator(_lower)]
"""One of a `Literal`'s words, in any letter case."""
Number = Annotated[float, BeforeValidator(_refuse_truth)]
Seconds = Annotated[float, Field(ge=0, le=LONGEST_SECONDS), BeforeValidator(_refuse_truth)]
