"""A game that uses every feature of the core at once, with hooks that meddle in mid-change."""

import yaml

from gas import Ability, Attribute, AttributeSet, Calculation, Execution, Library, Magnitude

DATA = yaml.safe_load("""
tags: [State.Wet, State.Dry, State.Dead, Event.Pong]
attribute_sets:
  Body:
    MaxHealth: {default: 100, min: 1}
    Health: {default: MaxHealth, min: 0, max: MaxHealth}
    Mana: {default: 40, min: 0, max: 50}
    Power: {default: 10, min: 0, max: 100, integer: true}
    Speed: {default: 100, min: 20, max: 400}
    Armour: {default: 5, filter: worst_penalty, derived: {attribute: Power, coefficient: 0.5}}
  Gun: {Ammo: {default: 3, min: 0, max: 6}}
effects:
  Hit: {modifiers: {attribute: Health, add: -7}, cues: Cue.Hit}
  Heal: {modifiers: [{attribute: Health, add: 15}, {attribute: Mana, add: 20}]}
  Smite: {modifiers: {attribute: Health, add: {attribute: Power, of: source, coefficient: -1,
                                               default: 1}}}
  Sap: {modifiers: [{attribute: Power, add: -1}, {attribute: MaxHealth, add: -3}]}
  Grow: {modifiers: [{attribute: Health, add: 9}, {attribute: MaxHealth, add: 5}]}
  Gamble: {chance: 0.5, modifiers: {attribute: Power, add: {curve: {1: 1, 3: 5}}}}
  Drain: {executions: Siphon, on_execute: Soak}
  Haste: {duration: 1, modifiers: {attribute: Speed, multiply: 1.5}, granted_tags: State.Fast,
          cues: Cue.Fast}
  Slow: {duration: 1.5, modifiers: [{attribute: Speed, add: -30}, {attribute: Armour, add: -2}],
         stacking: {limit: 3, on_expiry: remove_one, on_overflow: Stun}, asset_tags: Debuff}
  Gust: {duration: {curve: {1: 0.33, 3: 1.47}}, modifiers: {attribute: Speed, add: 1},
         granted_tags: Weather.Windy}
  Root: {duration: 0.5, modifiers: {attribute: Speed, override: 0}, active_while: {none: State.Wet},
         asset_tags: Debuff}
  Frail: {duration: 1, modifiers: {attribute: MaxHealth, multiply: 0.5}, on_expire: Heal,
          stacking: {by: source, limit: 2, duration: extend, deny_overflow: true}}
  Link: {duration: 2, stacking: {limit: 2},
         modifiers: {attribute: Armour,
                     add: {attribute: Power, of: source, snapshot: false, default: 0}}}
  Frenzy: {duration: infinite, modifiers: {attribute: Armour, add_final: {calculation: Missing}}}
  Poison: {duration: 1, period: 0.3, execute_on_application: true, asset_tags: Debuff,
           modifiers: {attribute: Health, add: -2}, granted_tags: State.Poisoned,
           stacking: {limit: 4, duration: independent}}
  Regen: {duration: infinite, period: 0.5, active_while: {none: State.Poisoned},
          on_resume: execute_and_reset_period, stacking: {limit: 1},
          modifiers: {attribute: Mana, per_second: true, add: {set_by_caller: Rate, default: 3}}}
  Burn: {duration: 1, period: 0.25, modifiers: {attribute: Health, add: -1}, remove_if: State.Wet,
         granted_tags: State.Burning, on_remove: Hit, on_apply: Haste}
  Soak: {duration: 0.7, granted_tags: State.Wet}
  Stun: {duration: 0.5, granted_tags: State.Stunned, block_abilities: Ability,
         cancel_abilities: Ability, asset_tags: Debuff}
  Ward: {duration: 1, immune_to: Debuff, stacking: {limit: 1}}
  Cleanse: {dispel: Debuff}
  Teach: {duration: 1, active_while: {none: State.Stunned},
          granted_abilities: [{ability: Beam, on_removal: finish}, Stoic]}
  Tough: {duration: infinite, modifiers: {attribute: MaxHealth, add: 20}, stacking: {limit: 1}}
  Stride: {duration: infinite, modifiers: {attribute: Speed, multiply_additive: 1.25}}
  Shared: {duration: 0.6, granted_tags: Cooldown.Shared}
abilities:
  Jab: {cost: {Mana: 3}, cooldown: 0.4, charges: 2, target_effects: [Sap, Smite],
        owned_tags: State.Wet, input: Input.A, input_buffer: 0.3}
  Bolt: {cooldown: Shared, cast_time: 0.3, target_effects: Burn, self_effects: Gamble,
         owned_tags: State.Casting, cancel_if: State.Poisoned, input: Input.A, repeat: true}
  Shove: {target_effects: [Slow, Hit], self_effects: Grow, target_tags: {none: State.Fast}}
  Beam: {duration: held, input: Input.B, input_buffer: 0.3, while_active: [Stride, Ward],
         cooldown: Shared, block_abilities: Ability.Jab}
  Shoot: {cost: {Ammo: 1}, self_effects: Hit, cancel_abilities: Ability.Beam, duration: 0.2,
          if_running: restart}
  Stoic: {passive: true, while_active: Tough, blocked_tags: State.Dead, cancel_if: State.Dead}
  Panic: {triggers: {tag_present: State.Burning}, while_active: Stride}
  Flinch: {triggers: [{tag_added: State.Stunned}, Event.Ping], self_effects: Gamble,
           blockable: false}
  Combo: {cost: {Mana: 2}, commit: manual, input: Input.B, self_effects: Haste}
  Stalk: {if_running: overlap}
ability_sets:
  Rifle: {abilities: [Shoot], attribute_sets: [Gun], effects: [Stride], tags: [Armed]}
  Charm: {abilities: [Stoic], effects: [Tough, Regen]}
archetypes:
  Plain: {attribute_sets: [Body], abilities: [Jab, Bolt, Shove, Beam, Panic, Flinch, Combo, Stalk]}
  Veteran: {extends: Plain, effects: [Regen], ability_sets: [Rifle], abilities: [Stoic]}
  Meddler: {extends: Plain, attribute_sets: [Meddling]}
""")


def neighbour_of(entity):
    others = [other for other in entity.world.entities() if other != entity]
    return others[entity.id % len(others)] if others else entity


class HookError(Exception):
    pass


def fail(entity):
    raise HookError


MISCHIEF = {
    "Hook.Remove": lambda entity: entity.remove({"tags": ["State", "Debuff"]}),
    "Hook.Apply": lambda entity: entity.apply("Poison", entity),
    "Hook.Spread": lambda entity: neighbour_of(entity).apply("Slow", entity),
    "Hook.Tag": lambda entity: entity.add_tag("State.Wet"),
    "Hook.Cancel": lambda entity: entity.cancel(),
    "Hook.Activate": lambda entity: entity.activate("Combo"),
    "Hook.Revoke": lambda entity: entity.revoke("Beam"),
    "Hook.Unequip": lambda entity: entity.unequip("Rifle"),
    "Hook.Respawn": lambda entity: entity.respawn(),
    "Hook.Vanish": lambda entity: entity.world.despawn(entity),
    "Hook.Kill": lambda entity: entity.world.despawn(neighbour_of(entity)),
    "Hook.Spawn": lambda entity: entity.world.spawn_many("Veteran", 2),
    "Hook.Raise": fail,
}
DATA["tags"] += MISCHIEF


def meddle(entity):
    """Do, once, whatever the entity's `Hook` tags ask for."""
    for tag, mischief in MISCHIEF.items():
        if entity.exists and entity.has_tag(tag):
            entity.set_tag(tag, False)
            mischief(entity)


class Meddling(AttributeSet):
    MaxHealth = Attribute(100, min=1)
    Health = Attribute(MaxHealth, min=0, max=MaxHealth)
    Mana = Attribute(40, min=0, max=50)
    Speed = Attribute(100, min=20, max=400)

    def pre_effect_execute(self, entity, change):
        if change.effect == "Smite":
            meddle(entity)
        return True

    def post_attribute_change(self, entity, attribute, old, new):
        meddle(entity)


class Missing(Calculation):
    health: Magnitude = {"attribute": "Health", "snapshot": False}

    def calculate(self, context):
        return (100 - context["health"]) / 10


class Siphon(Execution):
    def execute(self, context):
        meddle(context.target)
        return [("Mana", "add", -5), ("Health", "add", -1)]


class Combo(Ability):
    hits: list[float] = []

    def activate(self):
        self.hold_tag("State.Casting")
        self.wait_press(then=self.again, timeout=0.4, on_timeout=self.pay)
        self.wait_attribute("Health", at_most=80, then=self.cancel)

    def again(self):
        self.hits.append(self.owner.random())
        meddle(self.owner)
        if len(self.hits) < 3:
            self.wait_press(then=self.again, timeout=0.2, on_timeout=self.pay)

    def pay(self):
        self.commit()
        self.end()

    def on_end(self, cancelled):
        if cancelled:
            self.owner.apply("Hit")


class Stalk(Ability):
    mark: object = None

    def activate(self):
        meddle(self.owner)
        if self.has_target:
            self.mark = self.hold("Stride", on=self.target)
            self.wait_event("Event.Pong", on=self.target, then=self.end, timeout=1)
        self.wait_tag("State.Wet", then=self.rest, timeout=0.5)

    def rest(self):
        self.hold("Tough")
        self.wait(0.3)


LIBRARY = Library(
    DATA, scripts=[Combo, Stalk], attribute_sets=[Meddling], calculations=[Missing, Siphon]
)
