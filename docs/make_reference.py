"""Write reference.md from the models: `python docs/make_reference.py`."""

import json
import re
from pathlib import Path

from gas.data import load
from gas.data.schema import alternatives, json_schema
from gas.entries import kind_of

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """\
# Reference: every key

<!-- Made from the models by `python docs/make_reference.py`. Edit their descriptions instead. -->

Times are in seconds, distances in centimetres and angles in degrees. Keys and names match in any
letter case, and a list of one item may be written without its brackets. [Data files](data-files.md)
gives the rules of the format; `gas schema` gives this page to an editor.
"""
WORDS = {"boolean": "true or false", "integer": "whole number", "string": "text"}
LIMITS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
LIMITS |= {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
MAGNITUDES = ["SetByCaller", "AttributeMagnitude", "DiceMagnitude", "CustomMagnitude"]
MAGNITUDES += ["CurveMagnitude"]


def title_of(model):
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", model.removesuffix("Definition"))
    return words.capitalize()


def link(title):
    return f"[{title.lower()}](#{title.lower().replace(' ', '-')})"


def cell(text):
    return " ".join(text.split()).replace("|", "\\|")


class Page:
    def __init__(self, library):
        self.library, self.schema = library, json_schema(library)
        self.models = []
        """Those mentioned so far. Each gets a heading, in this order."""

    def values(self, schema):
        forms = [form for form in alternatives(schema) if form.get("type") != "null"]
        forms = [form for form in forms if form.get("$ref") != "#/$defs/Definition"]  # no keys
        for form in [form for form in forms if form.get("type") == "array"]:
            single = alternatives(form.get("items", {}))
            forms = [other for other in forms if other not in single]
        named = [form.get("$ref", "").rpartition("/")[2] for form in forms]
        if set(MAGNITUDES) <= set(named):
            rest = [f for f, name in zip(forms, named, strict=True) if name not in MAGNITUDES]
            words = [self.value(form) for form in rest if form.get("type") != "number"]
            return " or ".join([*words, link("Magnitude")])
        return " or ".join(dict.fromkeys(map(self.value, forms)))

    def value(self, form):
        if "x-names" in form:
            return "tag" if form["x-names"] == "tags" else f"{kind_of(form['x-names'])} name"
        if "$ref" in form:
            model = form["$ref"].rpartition("/")[2]
            self.models += [model] * (model not in self.models)
            return link(title_of(model))
        if "enum" in form or "const" in form:
            return ", ".join(f"`{word}`" for word in form.get("enum") or [form["const"]])
        if "prefixItems" in form:
            return f"[{', '.join(map(self.values, form['prefixItems']))}]"
        if form.get("type") == "array":
            return f"list of {self.values(form.get('items', {}))}"
        if form.get("type") == "object":
            items, keys = form.get("additionalProperties"), form.get("propertyNames")
            each = f" of {self.values(items)}" if isinstance(items, dict) else ""
            return f"mapping{each}{f', by {self.value(keys)}' if keys else ''}"
        limits = [
            f"{sign} {form[k]:g}" for k, sign in LIMITS.items() if abs(form.get(k, 1e9)) < 1e6
        ]
        kind = WORDS.get(form.get("type"), form.get("type", "anything"))
        return f"{kind} {', '.join(limits)}".strip()

    def table(self, schema):
        lines = ["| Key | Values | Default | Meaning |", "|---|---|---|---|"]
        for key, field in schema["properties"].items():
            default = field.get("default")
            default = int(default) if isinstance(default, float) and default % 1 == 0 else default
            shown = json.dumps(default).replace('"', "")
            shown = "" if default in (None, "", [], {}) or len(shown) > 80 else f"`{shown}`"
            shown = "required" if key in schema.get("required", ()) else shown
            meaning = cell(field.get("description", ""))
            lines.append(f"| `{key}` | {self.values(field)} | {shown} | {meaning} |")
        return "\n".join(lines)

    def model(self, title, schema, level="##"):
        body = alternatives(schema)[0]
        about = body.get("description") or schema.get("description", "")
        keys = self.table(body) if body.get("properties") else "It takes no keys."
        return [f"{level} {title}", *[about] * bool(about), keys]

    def code(self):
        parts = ["## Stock scripts", "An ability that has one of these takes its `params`."]
        rows = ["| Script | Params, with defaults | Meaning |", "|---|---|---|"]
        for name, script in self.library.scripts.items():
            params = ", ".join(
                f"`{key}: {json.dumps(v, default=str)}`" for key, v in script.fields.items()
            )
            about = cell((script.__doc__ or "").split("\n\n")[0])
            rows.append(f"| `{name}` | {params} | {about} |")
        parts += [
            "\n".join(rows),
            "## Stock formulas",
            "Named in `executions`, `conditions` or `calculation`.",
        ]
        for name in self.library.calculations:
            parts += self.model(f"`{name}`", self.schema["$defs"][name], "###")
        return parts

    def text(self):
        parts = [INTRODUCTION.rstrip(), "## Sections", self.table(self.schema)]
        self.models += MAGNITUDES
        kinds = ", ".join(link(title_of(model)) for model in MAGNITUDES)
        parts += ["## Magnitude", f"A number, or one of: {kinds}."]
        code = self.code()
        for model in self.models:
            parts += self.model(title_of(model), self.schema["$defs"][model])
        return "\n\n".join([*parts, *code]) + "\n"


def reference():
    return Page(load()).text()


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
