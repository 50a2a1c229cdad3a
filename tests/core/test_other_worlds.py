"""What belongs to one world is refused by another, where its ids would name somebody else."""

import pytest
from core_kit import listen, solo

from gas import Ability, GasError

EFFECTS = "Mark: {duration: 5}"
STRANGERS = {
    "entity": lambda other: other,
    "crowd": lambda other: other.world.entities(),
    "handle": lambda other: other.apply("Mark"),
    "spec": lambda other: other.make_spec("Mark"),
}


@pytest.fixture(params=STRANGERS)
def stranger(request):
    return {"deep": [STRANGERS[request.param](solo(effects=EFFECTS))]}


@pytest.mark.parametrize(
    "call",
    [
        lambda hero, data: hero.apply("Mark", context=data),
        lambda hero, data: hero.world.entities().apply("Mark", context=data),
        lambda hero, data: hero.make_spec("Mark", context=data),
        lambda hero, data: hero.preview("Mark", context=data),
        lambda hero, data: hero.send_event("Event.Ping", data=data),
    ],
)
def test_in_a_context_or_an_event(stranger, call):
    hero = solo(effects=EFFECTS)
    heard, before = listen(hero.world.signals.event, "data"), hero.world.checksum()
    with pytest.raises(GasError, match="belongs to another world"):
        call(hero, stranger)
    assert (heard, hero.world.checksum()) == ([], before)


def test_in_a_scripts_field(stranger):
    class Keep(Ability):
        kept: object = None

        def activate(self):
            self.kept = stranger
            self.wait(1)

    hero = solo(effects=EFFECTS, scripts=[Keep])
    with pytest.raises(GasError, match=r"Keep\.kept .* belongs to another world"):
        hero.activate("Keep")
    assert not hero.is_running("Keep")


def test_in_the_worlds_data(stranger, tmp_path):
    world = solo(effects=EFFECTS).world
    world.data.update(stranger)
    for call in (world.snapshot, world.checksum, lambda: world.save(tmp_path / "slot")):
        with pytest.raises(GasError, match=r"world\.data .* belongs to another world"):
            call()
