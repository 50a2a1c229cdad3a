"""YAML as people write it."""

import json
import os

import pytest

from gas.data import load

PLAIN = """\
effects:
  Glöd:
    duration: 1000
    period: 0.5
    modifiers: [{attribute: Health, add: -10}]
    granted_tags: [State.Hot]
"""
AS_JSON = {
    "$schema": "gas.schema.json",
    "effects": {
        "Glöd": {
            "description": "\N{FIRE}",
            "duration": 1e3,
            "period": 0.5,
            "modifiers": [{"attribute": "Health", "add": -10}],
            "granted_tags": ["State.Hot"],
        }
    },
}
FORMS = {
    "plain.yaml": PLAIN.encode(),
    "mark.yaml": PLAIN.encode("utf-8-sig"),
    "utf16le.yaml": ("\ufeff" + PLAIN).encode("utf-16-le"),
    "utf16be.yaml": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "crlf.YML": PLAIN.replace("\n", "\r\n").encode(),
    "no_last_newline.yaml": PLAIN.rstrip().encode(),
    "documents.yaml": f"%YAML 1.2\n---\ntags: [A]\n...\n---\n---\n{PLAIN}---\neffects:\n".encode(),
    "empty_sections.yaml": f"tags:\nabilities: {{}}\narchetypes: []\n{PLAIN}    cues:\n".encode(),
    "quoted.yaml": PLAIN.replace("1000", '"1000"').replace("-10}", "'-10'}").encode(),
    "exponent.yaml": PLAIN.replace("1000", "1e3").replace("0.5", ".5").encode(),
    "leading_zero.yaml": PLAIN.replace("1000", "01000").encode(),
    "underscore.yaml": PLAIN.replace("1000", "1_000").encode(),
    "upper.yaml": PLAIN.upper().encode(),
    "no_brackets.yaml": PLAIN.replace("[", "").replace("]", "").encode(),
    "anchors.yaml": """\
_shared:
  timed: &timed {duration: 1000, period: 9}
  hot: &hot {duration: 1, granted_tags: [State.Hot]}
  hurt: &hurt {attribute: Health, add: -10}
effects:
  Glöd: {Period: 0.5, <<: [*timed, *hot], modifiers: [*hurt]}
""".encode(),
    "tabs.json": json.dumps(AS_JSON, indent="\t").encode(),
    "tight.json": json.dumps(AS_JSON, separators=(",", ":")).encode(),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_effect(write, name):
    effect = load(write(name, FORMS[name])).effects["glöd"]
    assert (effect.duration, effect.period) == (1000, 0.5)
    assert [(m.attribute.title(), m.add) for m in effect.modifiers] == [("Health", -10)]
    assert [tag.title() for tag in effect.granted_tags] == ["State.Hot"]


def test_words_for_yes_and_no_are_names_where_a_name_is_due_and_truths_elsewhere(write):
    text = """
        effects:
          No: {duration: infinite, granted_tags: [On, Off, y], persist: yes}
          On: {extends: No, persist: off}
          404: {extends: On}
          Null: {extends: 404}
        """
    effects = load(write("f.yaml", text)).effects
    assert (effects["No"].persist, effects["On"].persist) == (True, False)
    assert effects["Null"].granted_tags == ["On", "Off", "y"]


def test_a_folder_is_read_to_any_depth_but_for_what_is_not_data(write):
    write("game/a/b/c.yml", "effects: {Deep: {}}")
    write("game/empty.yaml", "# nothing yet")
    for other in (".git/x.yaml", "tests/x.yaml", "scripts/x.json", "_old.yaml", "gas.schema.json"):
        write(f"game/{other}", "nonsense: [")
    write("game/env/pyvenv.cfg", "")
    write("game/env/x.yaml", "nonsense: [")
    write("game/notes.txt", "nonsense: [")
    assert "Deep" in load("game", "game/a/b/c.yml").effects


def bomb():
    lines = ["_0: &a0 [x, x, x, x, x, x, x, x, x, x]"]
    lines += [f"_{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 12)]
    return "\n".join(lines)


def tower():
    return "_0: &a0 []\n" + "\n".join(f"_{n}: &a{n} [*a{n - 1}]" for n in range(1, 99))


REFUSED = {
    "twice": ("effects:\n  A: {}\n  A: {}", "3:3: the key 'A' is already given on line 2"),
    "twice in two cases": ("effects:\n  A: {chance: 1,\n    Chance: 0}", "3:5: the key 'Chance'"),
    "section twice": ("tags: [A]\ntags: [B]", "2:1: the key 'tags' is already given on line 1"),
    "tab": ("effects:\n\tA: {}", "indent with spaces, not tabs"),
    "colon": ("effects:\n  A:\n    description: a: b", "3:19: not valid YAML"),
    "code": ("effects: !!python/object/apply:os.getcwd []", "1:10: the YAML tag"),
    "no anchor": ("effects: *nowhere", "1:10: no anchor &nowhere"),
    "own anchor": ("effects: &me {A: *me}", "1:18: no anchor &me is complete"),
    "merged list": ("effects: {<<: [1]}", "1:15: only mappings can be merged"),
    "list as key": ("effects: {[A]: 1}", "1:11: a key must be plain text"),
    "control": ("tags: [é,\n A\x07]", "2:3: control characters are not allowed"),
    "latin-1": ("tags: [A,\n  Glöd]".encode("latin-1"), "2:5: this is not UTF-8 text"),
    "deep": ("a: " + "[" * 200_000, "this is nested deeper than the limit of 64"),
    "deep by aliases": (tower(), "nested deeper than the limit of 64"),
    "aliases": (bomb(), "aliases expand to more than the limit of 1,000,000 values"),
    "vast number": ("effects: {A: {chance: " + "9" * 9000 + "}}", "expected a finite number"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_refused(write, faults, name):
    content, expected = REFUSED[name]
    (fault,) = faults(write("f.yaml", content))
    assert fault.startswith("f.yaml:")
    assert expected in fault


def test_a_file_past_the_size_limit_is_refused(write, faults):
    assert faults(write("f.yaml", b"#" * (32 * 2**20 + 1))) == [
        "f.yaml:1:1: the file is larger than the limit of 32 MB; split it"
    ]


def test_a_fault_in_a_merged_or_later_document_points_at_its_line(write, faults):
    text = "tags: [A]\n---\n_x: &x\n  period: soon\neffects:\n  A: {<<: *x}\n"
    (fault,) = faults(write("f.yaml", text.replace("\n", "\r\n").encode("utf-16")))
    assert fault.startswith("f.yaml:4:3: effects.A.period: expected a number")


def test_a_tag_whose_escapes_spell_no_text_is_refused(write, faults):
    (fault,) = faults(write("a.yaml", "effects:\n  A: !%C0%80 x"))
    assert fault.startswith("a.yaml:2:7: this YAML tag is not allowed")


def test_a_mapping_may_merge_very_many_others(write):
    text = "effects:\n  A:\n    <<: {duration: 2}\n" + "    <<: {}\n" * 50_000
    assert load(write("a.yaml", text)).effects["A"].duration == 2


def test_a_folder_that_cannot_be_listed_is_an_error(write, faults, monkeypatch):
    def scandir(path, listed=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return listed(path)

    write("game/locked/a.yaml", "effects: {A: {}}")
    monkeypatch.setattr(os, "scandir", scandir)
    assert faults("game")[0].startswith("game/locked: Permission denied")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", "```yaml\neffects: {}\n```", "backticks"),
        ("a.json", '// Effects\n{"effects": {"A": {}}}', "JSON has no comments"),
    ],
)
def test_what_came_along_with_pasted_text_is_named(write, faults, name, text, cause):
    assert cause in faults(write(name, text))[0]
