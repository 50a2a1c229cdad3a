"""Small games for the core's tests, and a crowd that can stand in for one entity."""

import contextlib

import numpy as np
import pytest
import yaml

from gas import (
    AbilityDefinition,
    AbilitySetDefinition,
    ArchetypeDefinition,
    AttributeDefinition,
    Cooldown,
    Crowd,
    EffectDefinition,
    GasError,
    Library,
    ModifierDefinition,
    World,
)

TAGS = [
    "A.B.C",
    "A.D",
    "X",
    "Y",
    "Z",
    "Event.Ping",
    "Event.Pong",
    "Input.Other",
    "Input.Cast",
    "Spell",
]
STATS = {
    "MaxHealth": 100,
    "Health": {"default": "MaxHealth", "min": 0, "max": "MaxHealth"},
    "Mana": {"default": 100, "min": 0},
    "Power": 10,
    "Speed": 100,
}
CODE = ("scripts", "calculations", "systems")


def data_of(stats="", hero="", **sections):
    """Sections written in YAML, round a `Hero` that has `STATS` and every ability."""
    data = {name: yaml.safe_load(text) for name, text in sections.items()}
    data["tags"] = TAGS
    sets = data.setdefault("attribute_sets", {})
    sets["Stats"] = {**STATS, **(yaml.safe_load(stats) or {})}
    kind = {"attribute_sets": ["Stats"], "abilities": list(data.get("abilities", ()))}
    data.setdefault("archetypes", {})["Hero"] = {**kind, **(yaml.safe_load(hero) or {})}
    return data


def as_models(data):
    """The same definitions, built in Python."""

    def effect(modifiers=(), **keys):
        listed = [modifiers] if isinstance(modifiers, dict) else modifiers
        return EffectDefinition(modifiers=[ModifierDefinition(**m) for m in listed], **keys)

    def attribute_set(**attributes):
        return {
            name: AttributeDefinition(**keys if isinstance(keys, dict) else {"default": keys})
            for name, keys in attributes.items()
        }

    models = {
        "effects": effect,
        "abilities": AbilityDefinition,
        "ability_sets": AbilitySetDefinition,
        "archetypes": ArchetypeDefinition,
        "attribute_sets": attribute_set,
    }
    return data | {
        section: {name: model(**keys) for name, keys in data.get(section, {}).items()}
        for section, model in models.items()
    }


def library_of(*, classes=(), spelling=dict, **given):
    code = {kind: given.pop(kind) for kind in CODE if kind in given}
    data = data_of(**given)
    hero = data["archetypes"]["Hero"]
    hero["attribute_sets"] = hero["attribute_sets"] + [kind.__name__ for kind in classes]
    if "abilities" not in given.get("hero", ""):
        names = hero["abilities"] + [script.__name__ for script in code.get("scripts", ())]
        hero["abilities"] = list(dict.fromkeys(names))
    return Library(spelling(data), attribute_sets=classes, **code)


def solo(*, tick_rate=20, **given):
    """A component in a world of its own."""
    return World(library_of(**given), tick_rate).spawn("Hero")


def twins(*, tick_rate=20, **given):
    """The same game from models, played by a crowd."""
    return Twins(World(library_of(spelling=as_models, **given), tick_rate))


def another(hero, archetype="Hero", **attributes):
    """One more of whatever `hero` is."""
    if isinstance(hero, Twins):
        return Twins(hero.world, archetype, attributes)
    return hero.world.spawn(archetype, attributes)


def wait(hero, seconds):
    hero.world.advance(seconds)


def listen(signal, *fields, **narrowing):
    """A list that gains those fields of each event."""
    heard = []

    def note(event):
        values = tuple(getattr(event, field) for field in fields)
        heard.append(values if len(values) > 1 else values[0])

    signal.connect(note, **narrowing)
    return heard


@contextlib.contextmanager
def changes_nothing(hero, match, error=GasError):
    """The block raises, and leaves the world as it was."""
    before = hero.world.checksum()
    with pytest.raises(error, match=match):
        yield
    assert hero.world.checksum() == before
    hero.world.restore(hero.world.snapshot())  # raises if a call was left half open


class Twins:
    """A crowd of two, with a despawned row between them, that answers as one entity does."""

    def __init__(self, world, archetype="Hero", attributes=None):
        self.world = world
        self.crowd = world.spawn_many(archetype, 3, attributes)
        world.despawn(self.crowd[1])

    def __getitem__(self, attribute):
        return self._one(self.crowd[attribute])

    def __getattr__(self, method):
        def call(*arguments, **options):
            arguments = [self._plain(value) for value in arguments]
            options = {key: self._plain(value) for key, value in options.items()}
            signal = {"apply": "effect_refused", "activate": "ability_refused"}.get(method)
            if signal is None:
                return self._one(getattr(self.crowd, method)(*arguments, **options))
            refused = []
            with getattr(self.world.signals, signal).connected_to(refused.append):
                result = self._one(getattr(self.crowd, method)(*arguments, **options))
            return result or refused[-1].refusal

        return call

    @staticmethod
    def _plain(value):
        return value.crowd if isinstance(value, Twins) else value

    def _one(self, result):
        if isinstance(result, Cooldown):
            return Cooldown(*map(self._one, result))
        if isinstance(result, np.ndarray):
            assert result[0] == result[2]
            assert not result[1] or np.isnan(result[1])
            return result[0].item()
        return result[0] if isinstance(result, list | Crowd) else result
