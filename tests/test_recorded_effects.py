"""Scenarios whose results were recorded from another implementation of the same rules."""

import json
from pathlib import Path

import pytest

from gas import World
from gas.data import load

LINES = (Path(__file__).parent / "cases" / "effects.jsonl").read_text().splitlines()
CASES = {case["name"]: case for case in map(json.loads, LINES)}


def observe(entity, definitions):
    attributes = definitions["attribute_sets"]["Stats"]
    return {
        "current": {name: entity[name] for name in attributes},
        "base": {name: entity.base(name) for name in attributes},
        "tags": {tag: entity.tag_count(tag, exact=True) for tag in definitions["tags"]},
        "stacks": {name: entity.stacks(name) for name in definitions["effects"]},
    }


def take(step, world, entities):
    target = entities.get(step.get("target"))
    if "wait" in step:
        return world.advance(step["wait"])
    if "apply" in step:
        source = entities[step["source"]]
        return target.apply(step["apply"], source, set_by_caller=step.get("set_by_caller"))
    if "remove" in step:
        return target.remove(step["remove"], step.get("stacks"))
    call = next(name for name in ("add_tag", "remove_tag", "activate") if name in step)
    return getattr(target, call)(step[call])


@pytest.mark.parametrize("tick_rate", [4, 60])
@pytest.mark.parametrize("name", CASES)
def test_every_step_changes_what_was_recorded(name, tick_rate):
    case = CASES[name]
    definitions = case["definitions"]
    world = World(load(definitions), tick_rate=tick_rate)
    entities = {key: world.spawn("Subject") for key in case["entities"]}
    start = definitions["attribute_sets"]["Stats"]
    expected = {
        key: {
            "current": dict(start),
            "base": dict(start),
            "tags": dict.fromkeys(definitions["tags"], 0),
            "stacks": dict.fromkeys(definitions["effects"], 0),
        }
        for key in entities
    }
    for number, step in enumerate(case["steps"]):
        result = take(step, world, entities)
        assert bool(result) == step.get("ok", bool(result)), (number, step)
        for key, entity in entities.items():
            for part, seen in observe(entity, definitions).items():
                expected[key][part].update(step.get("changes", {}).get(key, {}).get(part, {}))
                assert seen == pytest.approx(expected[key][part], abs=1e-6), (number, step)
