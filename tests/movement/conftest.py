import pytest

from gas import World
from gas.data import load
from gas.movement import CharacterMovementComponent


@pytest.fixture(scope="session")
def stock():
    return load()


@pytest.fixture
def spawn(stock):
    """Makes (world, entity, mover), of a stock archetype or of one that extends it with `keys`."""

    def make(archetype="Runner", *, data=None, tick_rate=60, code=None, **keys):
        library = stock
        if keys or data or code:
            subject = {"Subject": {"extends": archetype, **keys}}
            library, archetype = load({"archetypes": subject}, data or {}, **code or {}), "Subject"
        world = World(library, tick_rate=tick_rate)
        entity = world.spawn(archetype)
        return world, entity, CharacterMovementComponent.of(entity)

    return make
