"""The JSON Schema of a data file, for editors, made from the models."""

from __future__ import annotations

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from gas.data.layering import stock_library
from gas.definitions import Definition
from gas.definitions.base import DECLARED_TAGS, as_list
from gas.entries import kind_of, section_models
from gas.library import Library

MOST_OFFERED_NAMES = 2000
NOTHING = {"type": "null"}


class _AsPeopleWrite(GenerateJsonSchema):
    """Adds the short forms that the models' validators accept."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def get_default_value(self, schema: Any) -> Any:
        factory = schema.get("default_factory")
        return factory() if factory in (list, dict) else super().get_default_value(schema)

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        made = super().function_before_schema(schema)
        if schema["function"]["function"] is as_list:
            return {"anyOf": [made, made["items"], NOTHING]}
        return made

    def function_after_schema(self, schema: Any) -> JsonSchemaValue:
        made = super().function_after_schema(schema)
        if section := getattr(schema["function"]["function"], "keywords", {}).get("section"):
            return {**made, "x-names": "tags" if section == DECLARED_TAGS else section}
        return made

    def dict_schema(self, schema: Any) -> JsonSchemaValue:
        made = super().dict_schema(schema)
        if "x-names" not in made.get("propertyNames", {}):
            made.pop("propertyNames", None)
        return made

    def tagged_union_schema(self, schema: Any) -> JsonSchemaValue:
        # A short form may fit two branches, which `oneOf` would refuse.
        return {"anyOf": [self.generate_inner(choice) for choice in schema["choices"].values()]}

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        made, model = super().model_schema(schema), schema["cls"]
        if made.get("description"):
            made["description"] = " ".join(made["description"].split())
        key = getattr(model, "shorthand", None) or getattr(model, "mapping_shorthand", None)
        if key not in made.get("properties", ()):
            return made
        # Not itself again, as in a query of queries: that would send a validator round for ever.
        forms = alternatives(made["properties"][key])
        short = [form for form in forms if model.__name__ not in form.get("$ref", "")]
        return {"anyOf": [made, *({k: v for k, v in f.items() if k != "default"} for f in short)]}


def alternatives(schema: Any) -> list[Any]:
    """The forms that a schema allows, without its nests of `anyOf`."""
    if "anyOf" not in schema:
        return [schema]
    return [form for choice in schema["anyOf"] for form in alternatives(choice)]


def json_schema(library: Library) -> dict[str, Any]:
    """Every section and key that the library's systems allow, with its names as suggestions."""
    sections = section_models(library.system_order)
    aiming = library.targeting_system
    models = {("section", name): model for name, model in sections.items()}
    models |= {("system", system.name): system.settings for system in library.system_order}
    models |= {("targeting", ""): aiming.targeting_settings} if aiming else {}
    models |= {("formula", name): model for name, model in library.calculations.items()}
    made, shared = TypeAdapter.json_schemas(
        [(key, "validation", TypeAdapter(model)) for key, model in models.items()],
        schema_generator=_AsPeopleWrite,
    )
    schemas = {key: schema for (key, _), schema in made.items()}
    definitions = shared["$defs"]

    def resolved(section: str) -> Any:
        return definitions[schemas["section", section]["$ref"].rpartition("/")[2]]

    archetype = resolved("archetypes")
    archetype["additionalProperties"] = False
    for system in library.system_order:
        archetype["properties"][system.name] = {
            "anyOf": [schemas["system", system.name], {"type": "boolean"}, NOTHING],
            "description": _summary(
                system.settings if system.settings is not Definition else system
            ),
        }
    if aiming:
        resolved("abilities")["properties"]["targeting"]["anyOf"][0] = schemas["targeting", ""]
    calls = {name: {"anyOf": [schemas["formula", name], NOTHING]} for name in library.calculations}
    for key in ("executions", "conditions"):
        for form in alternatives(resolved("effects")["properties"][key]):
            for call in alternatives(form.get("items", form)):
                if call.get("type") == "object":
                    call["properties"] = calls
    own_name = {"type": "string", "description": "Its own name, to build on the stock one."}
    schemas["section", "attribute_sets"]["properties"] = {"extends": own_name}
    for section in sections.keys() - {"attribute_sets"}:
        if stock_library().sections.get(section):
            alternatives(resolved(section))[0]["properties"].setdefault("extends", own_name)
    tag = {"type": "string"}
    properties = {
        "tags": {
            "description": "Tags that no definition grants. A tag's parents come with it.",
            "anyOf": [{"type": "array", "items": tag}, tag, NOTHING],
        },
        "tag_redirects": {
            "description": "Tags that were renamed: each old name, with the new one.",
            "anyOf": [{"type": "object", "additionalProperties": tag}, NOTHING],
        },
    }
    for section, model in sections.items():
        entry = {"anyOf": [schemas["section", section], NOTHING]}
        about = (
            "Attributes that belong together." if section == "attribute_sets" else _summary(model)
        )
        properties[section] = {
            "description": f"Each {kind_of(section)}, by name. {about}".strip(),
            "anyOf": [{"type": "object", "additionalProperties": entry}, NOTHING],
        }
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A gas data file",
        "type": ["object", "null"],
        "properties": properties,
        "patternProperties": {r"^([$_.]|x-)": {"description": "Ignored: a home for anchors."}},
        "additionalProperties": False,
        "$defs": definitions,
    }
    _offer_names(schema, definitions, library)
    return schema


def _summary(code: type) -> str:
    return " ".join((code.__doc__ or "").split("\n\n")[0].split())


def _offer_names(schema: Any, definitions: dict[str, Any], library: Library) -> None:
    """As examples, which editors complete from, so that a name added later is still valid."""
    if isinstance(schema, dict | list):
        for part in list(schema.values() if isinstance(schema, dict) else schema):
            _offer_names(part, definitions, library)
    if isinstance(schema, dict) and (section := schema.get("x-names")) in library.sections:
        names = library.sections[str(section)].spellings[:MOST_OFFERED_NAMES]
        definitions[f"{section}.name"] = {"type": "string", "examples": names}
        schema["$ref"] = f"#/$defs/{section}.name"
