"""The game that the tests of saves play. `version-1.gas` was saved from it, so only add to it."""

import copy

import yaml

from gas import Ability, Definition, System, World
from gas.data import load
from gas.engine.columns import ENTITY
from gas.engine.timers import to_units
from gas.engine.vectors import to_ints
from gas.movement import CharacterMovementComponent
from gas.saving import command

DATA = yaml.safe_load("""
tags: [Mood.Calm, Event.Bell, Event.Horn]
attribute_sets:
  Life: {MaxHealth: 100, Health: {default: MaxHealth, min: 0, max: MaxHealth}}
  Magic: {Mana: {default: 50, min: 0, max: 50}, Power: 10, Ward: 0}
  Quiver: {Arrows: 7}
effects:
  Poison: {duration: 4, period: 1, modifiers: {attribute: Health, add: -2}, stacking: {limit: 5},
           granted_tags: State.Poisoned, cues: Cue.Poison}
  Bleed: {duration: 2, stacking: {duration: independent}, modifiers: {attribute: Ward, add: -1}}
  Scorch: {modifiers: {attribute: Health, add: {attribute: Power, of: source, coefficient: -3}}}
  Bond: {duration: 10,
         modifiers: {attribute: Ward, add: {attribute: Power, of: source, snapshot: false}}}
  Meditate: {duration: infinite, period: 0.5, active_while: Mood.Calm,
             modifiers: {attribute: Mana, add: {set_by_caller: Data.Rate}, per_second: true}}
  Hex: {duration: infinite, modifiers: {attribute: Power, add: -4}, granted_tags: State.Hexed}
  Lesson: {duration: 6, granted_abilities: Shove}
  Sturdy: {duration: infinite, modifiers: {attribute: MaxHealth, add: 20}}
  Luck: {chance: 0.5, modifiers: {attribute: Power, add: 1}}
  Mend: {modifiers: {attribute: Health, add: {set_by_caller: Data.Amount}}}
abilities:
  Fireball: {cost: {Mana: 20}, cooldown: 3, charges: 2}
  Curse: {}
  Pray: {cast_time: 1, self_effects: Mend, owned_tags: State.Praying}
  Shove: {cooldown: 0.5, input: Input.Shove, repeat: true, self_effects: Luck}
  Rally: {triggers: Event.Horn}
  Leap: {owned_tags: State.JumpRequested}
ability_sets:
  Bow: {attribute_sets: Quiver, effects: Sturdy, tags: Armed}
archetypes:
  Hero:
    attribute_sets: [Life, Magic]
    abilities: [Fireball, Curse, Pray, Rally, Leap]
    movement: {gravity: 1000}
    mail: {}
  Goblin: {attribute_sets: [Life, Magic], abilities: [Curse], mail: {}}
""")


class Fireball(Ability):
    windup: float = 0.5
    shot: object = None
    rolls: list[float] = []

    def activate(self):
        self.shot = self.owner.make_spec("Scorch")
        self.rolls.append(self.owner.random())
        self.wait(self.windup, then=self.release)

    def release(self):
        if self.has_target:
            self.target.apply(self.shot)


class Curse(Ability):
    victim: object = None
    mark: object = None

    def activate(self):
        self.victim = self.target
        self.mark = self.hold("Hex", on=self.target)
        self.hold_tag("State.Hexed")
        self.wait_event("Event.Bell", on=self.target, then=self.lift)

    def lift(self):
        self.world.data["lifted"] = (self.victim, self.mark.is_active)


class Rally(Ability):
    def activate(self):
        self.wait_attribute("Health", at_most=50, then=self.answer, timeout=9)

    def answer(self):
        self.owner.set_base("Power", self.event.magnitude)


class MailSettings(Definition):
    stamps: int = 3


class Mail(System):
    """A game's own system, with a column, a pool and a timer, and no code for saving them."""

    name = "mail"
    settings = MailSettings

    def __init__(self, world):
        super().__init__(world)
        self.stamps = self.ints("stamps")
        self.letters = self.pool("letters")
        self.to = self.letters.ints("to", ENTITY)
        self.effect = self.letters.ints("effect", "effects")
        self.arrival = self.timer("arrival", self.arrive, self.letters)

    def on_spawn(self, rows, settings, options):
        self.stamps.fill(rows, settings.stamps)

    @command
    def post(self, sender, to, effect, seconds):
        self.stamps.v[sender.row] -= 1
        slots = self.letters.add(to_ints([sender.row]))
        self.to.fill(slots, to.id)
        self.effect.fill(slots, self.engine.effect(effect).number)
        self.arrival.start(slots, self.engine.now, to_ints([to_units(seconds)]))

    def arrive(self, slots):
        self.letters.remove(slots)
        for slot in slots:
            name = self.world.library.effects.spellings[self.effect.v[slot] - 1]
            self.world.crowd([self.to.v[slot]]).apply(name)


def library(change=None, scripts=(Fireball, Curse, Rally), systems=(Mail,)):
    """`change` edits a copy of the data."""
    data = copy.deepcopy(DATA)
    if change:
        change(data)
    return load(data, scripts=scripts, systems=systems)


LIBRARY = library()
HERO, GOBLIN, WITCH = 1, 3, 4


def in_the_thick_of_it(definitions=LIBRARY):
    """A world 1.75 s old, in the middle of a cast, a jump, a poison and all the rest."""
    world = World(definitions, tick_rate=60, seed=11)
    hero = world.spawn("Hero", {"JumpVelocity": 400, "WalkSpeed": 200}, position=(10, 20))
    lost, goblin, witch = world.spawn_many("Goblin", 3)
    goblin.apply("Poison", hero, stacks=2, context={"from": hero, "at": (1.5, 2)})
    goblin.apply("Bleed")
    goblin.apply("Bond", hero)
    witch.apply("Bond", lost)
    world.despawn(lost)
    hero.add_tag("Mood.Calm")
    hero.add_tag("Mood.Calm")
    goblin.apply("Meditate", set_by_caller={"Data.Rate": 4})
    hero.apply(hero.make_spec("Lesson", granted_tags=["State.Praying"]))
    hero.equip("Bow")
    world.advance(1.5)
    goblin.apply("Bleed")
    witch.activate("Curse", target=goblin)
    hero.activate("Fireball", target=goblin)
    hero.apply("Meditate", set_by_caller={"Data.Rate": 2})
    hero.activate("Pray", set_by_caller={"Data.Amount": 5})
    hero.send_event("Event.Horn", 33, source=witch, data=["loud"])
    hero.activate("Leap")
    hero.press("Input.Shove")
    CharacterMovementComponent.of(hero).move(1, 0)
    CharacterMovementComponent.of(hero).scale("mud", 0.5)
    world.system(Mail).post(hero, witch, "Poison", 1)
    world.data.update(quest="the bell", seen={goblin}, seed=2**80)
    world.advance(0.255)
    return world
