attribute_sets:
  CasterAttributes:
    MaxEssence: 100
    Essence: {default: MaxEssence, min: 0, max: MaxEssence}

effects:
  StrikeDamage:
    executions: [{Damage: 15}]
  BoltDamage:
    executions: [{Damage: 12}]

abilities:
  Strike:
    description: A blow at arm's length.
    cooldown: 0.8
    targeting: {range: 150, who: enemies}
    target_effects: [StrikeDamage]
  Bolt:
    description: A hit from afar, after a short cast.
    cost: {Essence: 15}
    cooldown: 1
    cast_time: 0.2
    targeting: {range: 900, who: enemies}
    target_effects: [BoltDamage]

brains:
  Hunter:
    description: Runs its enemy down, and walks to get its breath back before it is exhausted.
    commitment: 0.5
    actions:
      Strike:
        weight: 3
        score: [{distance: target, below: 150}]
        steer: {move: seek, stop_at: 100}
        ability: Strike
      Chase:
        description: With the commitment, it starts above 55% of stamina and stops below 30%.
        score:
          - {attribute: Stamina, per: MaxStamina, ramp: [0.1, 0.7]}
          - {distance: target, above: 120}
        steer: {move: seek, stop_at: 100, separate: 70}
        sprint: true
      Stalk:
        weight: 0.5
        steer: {move: seek, stop_at: 100, separate: 70}
      Roam:
        weight: 0.05
        steer: {move: wander, speed: 0.6, leash: 2000}
  Prey:
    description: Grazes near home, edges away from an enemy, and runs from a close one.
    actions:
      Run:
        score: [{distance: target, ramp: [900, 500]}]
        steer: {move: flee, separate: 70}
        sprint: true
        hold: 1
      Retreat:
        weight: 0.5
        score: [{distance: target, ramp: [1500, 1000], shape: smooth}]
        steer: {move: flee, separate: 70}
      Graze:
        weight: 0.1
        steer: {move: wander, speed: 0.3, leash: 1000}
  Caster:
    description: Casts whenever it can, keeps its distance, and runs from whoever gets close.
    actions:
      Cast:
        weight: 3
        score: [{distance: target, below: 900}]
        steer: {move: keep_range, range: [600, 850]}
        ability: Bolt
      Escape:
        score: [{distance: target, ramp: [550, 350]}]
        steer: {move: flee, separate: 70}
        sprint: true
      Kite:
        weight: 0.5
        steer: {move: keep_range, range: [600, 850], separate: 70}
      Roam:
        weight: 0.05
        steer: {move: wander, speed: 0.6, leash: 2000}

archetypes:
  Hunter:
    description: A little faster than the others, with a short sprint.
    extends: Runner
    attributes: {WalkSpeed: 280, StaminaDrainRate: 12, StaminaRegenRate: 16}
    abilities: [Strike]
    combat: true
    brain: Hunter
  Prey:
    description: Unarmed, and soon out of breath.
    extends: Runner
    attributes: {MaxHealth: 45, Health: 45, StaminaDrainRate: 20, StaminaRegenRate: 8}
    combat: true
    brain: Prey
  Caster:
    description: Frail, and dangerous while its essence lasts.
    extends: Runner
    attribute_sets: [CasterAttributes]
    attributes: {MaxHealth: 70, Health: 70, StaminaDrainRate: 15, StaminaRegenRate: 10}
    abilities: [Bolt]
    combat: true
    regeneration: {Essence: {rate: 6, period: 0.5}}
    brain: Caster
