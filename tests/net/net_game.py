"""A small game, and a server with clients on a link."""

from gas import Ability, World
from gas.data import load
from gas.movement import CharacterMovementComponent
from gas.net import Client, Link, Server

TICK = 1 / 60


class Summon(Ability):
    imps: int = 0

    def activate(self):
        assert self.world.has_authority
        self.wait(0.5, then=self.summon)

    def summon(self):
        assert self.world.has_authority
        self.world.spawn("Imp", position=position(self.owner))
        self.imps += 1
        self.wait(1)

    def on_end(self, cancelled):
        assert self.world.has_authority


class Meddle(Ability):
    """Every kind of write to somebody else."""

    def activate(self):
        other, mover = self.target, CharacterMovementComponent.of(self.target)
        other.apply("Hit", source=self.owner)
        self.hold("Burn", on=other)
        other.set_base("Mana", 1)
        other.add_tag("State.Marked")
        other.set_tag("State.Swift")
        other.grant("Fire")
        other.equip("Ring")
        other.press("Input.Jump")
        mover.teleport((900, 900))
        mover.move(0, 1)
        mover.scale("meddling", 0.5)
        self.world.despawn(self.world.spawn("Imp"))


GAME = {
    "tags": ["State.Marked"],
    "attribute_sets": {
        "Magic": {
            "Mana": 50,
            "Gold": {"default": 7, "private": True},
            "Speed": {"default": 600, "min": 150, "max": 1000},
            "MaxEnergy": 100,
            "Energy": {"default": 100, "min": 0, "max": "MaxEnergy"},
        },
        "Charmed": {"Luck": 3},
    },
    "effects": {
        "Hit": {"modifiers": [{"attribute": "Health", "add": -10}], "cues": ["Cue.Hit"]},
        "Flash": {"modifiers": [{"attribute": "Mana", "add": 0}], "cues": ["Cue.Flash"]},
        "Burn": {"duration": 3, "granted_tags": ["State.Burning"], "cues": ["Cue.Burn"]},
        "Haste": {"duration": "infinite", "modifiers": [{"attribute": "Speed", "add": 700}]},
        "Charge": {
            "duration": 10,
            "period": 1,
            "modifiers": [{"attribute": "Energy", "add": 5}],
        },
        "Blur": {"duration": 1, "granted_tags": ["State.Invulnerable"], "cues": ["Cue.Blur"]},
    },
    "abilities": {
        "Dash": {"extends": "Dash", "cooldown": 2, "self_effects": ["Blur"]},
        "Fire": {"input": "Input.Fire", "cooldown": 0.5, "repeat": True, "self_effects": ["Flash"]},
        "Punch": {"input": "Input.Punch", "target_effects": ["Hit"]},
        "Nova": {"input": "Input.Nova", "cooldown": 5, "cost": {"Energy": 25}},
        "Tap": {"input": "Input.Tap"},
        "Meddle": {"input": "Input.Meddle"},
        "Summon": {
            "input": "Input.Summon",
            "network": "unpredicted",
            "cost": {"Mana": 5},
            "owned_tags": ["State.Summoning"],
        },
        "Smite": {"input": "Input.Smite", "network": "server_only", "self_effects": ["Haste"]},
        "Fly": {"input": "Input.Fly", "self_effects": ["Haste"]},
    },
    "ability_sets": {"Ring": {"attribute_sets": ["Charmed"]}},
    "terrains": {"Yard": {"cell_size": 100, "map": "...#\n...#"}},
    "archetypes": {
        "Player": {
            "extends": "Runner",
            "attribute_sets": ["Vitals", "Magic"],
            "abilities": ["Fire", "Punch", "Nova", "Tap", "Meddle", "Summon", "Smite"],
            "combat": {"respawn_after": 1},
        },
        "Imp": {"extends": "Player", "replication": "minimal"},
        "Boss": {"extends": "Player", "replication": "full"},
        "Spy": {"extends": "Player", "replication": "none"},
        "Score": {"attribute_sets": ["Magic"]},
    },
}
SCRIPTS = [Summon, Meddle]
LIBRARY = load(GAME, scripts=SCRIPTS)


def position(entity):
    return CharacterMovementComponent.of(entity).position


def record(signal, **narrowing):
    events = []
    signal.connect(events.append, **narrowing)
    return events


class Match:
    def __init__(
        self, players=1, link=None, spawn="Player", tick_rate=60, library=LIBRARY, **settings
    ):
        self.world = World(library, tick_rate)
        self.server = Server(self.world, spawn, **settings)
        self.link = self.server.attach(link or Link(0.2))
        self.clients = []
        for _ in range(players):
            self.join()

    def connect(self, library=None, token=None, end=None, **options):
        options.setdefault("tick_rate", self.world.tick_rate)
        library = library or self.world.library
        client = Client(library, end or self.link.connect(), token or self.server.token, **options)
        self.clients.append(client)
        return client

    def join(self, **options):
        client = self.connect(**options)
        self.until(lambda: client.is_playing or client.closed)
        return client

    def real(self, client):
        return self.world.entity(client.character.id)

    def play(self, seconds, frame=TICK):
        for _ in range(round(seconds / frame)):
            for side in (self.server, *self.clients):
                side.advance(frame)

    def until(self, condition, seconds=10):
        for _ in range(round(seconds / TICK) * 2):
            if condition():
                return
            self.play(TICK / 2, TICK / 2)  # so that no client runs two ticks unseen
        raise AssertionError("it never happened")

    def catch_up(self, client):
        """Bring the server to the client's tick, so that the two can be compared."""
        self.server.step(client.world.tick - self.world.tick)
