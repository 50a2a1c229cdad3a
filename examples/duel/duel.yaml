# The world ticks once a turn, so every duration and cooldown here is a number of turns.
attribute_sets:
  Duelist:
    Power: 10
    MaxFocus: 6
    Focus: {default: MaxFocus, min: 0, max: MaxFocus}

damage_types:
  Damage.Poison: {ignores: [armor, shields]}

effects:
  Slash:
    executions: [{Damage: {amount: {attribute: Power, of: source, coefficient: 1.5}}}]
  Bash:
    executions: [{Damage: 8}]
  Flame:
    executions: [{Damage: {amount: 32, type: Damage.Fire}}]
  Venom:
    duration: 4
    period: 1
    executions: [{Damage: {amount: 4, type: Damage.Poison}}]
  Ward:
    duration: 4
    modifiers: [{attribute: Shield, add: 20}]

abilities:
  Slash: {target_effects: [Slash]}
  ShieldBash:
    cost: {Focus: 4}
    cooldown: 6
    target_effects: [Bash, Stun]
    set_by_caller: {Data.Duration: 2}
  Flame: {cost: {Focus: 3}, cooldown: 4, target_effects: [Flame]}
  Venom: {cost: {Focus: 1}, cooldown: 6, target_effects: [Venom]}
  Ward: {cost: {Focus: 2}, cooldown: 8, self_effects: [Ward]}

archetypes:
  Duelist:
    attribute_sets: [Duelist]
    combat: true
    regeneration: {Focus: {rate: 0.5, period: 2}}
  # Each lists its abilities from the most to the least wanted.
  Knight:
    extends: Duelist
    attributes: {Armor: 50, Thorns: 2, Power: 14}
    abilities: [ShieldBash, Slash]
  Witch:
    extends: Duelist
    attributes: {Lifesteal: 0.25}
    abilities: [Ward, Venom, Flame, Slash]
