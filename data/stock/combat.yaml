# Combat finds these attributes by name, so a game may define any of them in a set of its own.
attribute_sets:
  CombatStats:
    Armor: 0
    DamageReduction: {default: 0, max: 1}
    Shield: {default: 0, min: 0}
    Lifesteal: {default: 0, min: 0}
    Thorns: {default: 0, min: 0}

damage_types:
  Damage.True: {ignores: [armor, reduction]}
  Damage.Reflected: {ignores: [armor]}

effects:
  Stun:
    description: Cancels and blocks every ability but the passives, and holds the character still.
    duration: {set_by_caller: Data.Duration, default: 1}
    granted_tags: [State.Stunned]
    block_abilities: [Ability]
    cancel_abilities: [Ability]
  Death:
    description: Held by the dead until they respawn. Its source is the killer.
    duration: infinite
    granted_tags: [State.Dead]
    block_abilities: [Ability]
    cancel_abilities: [Ability]
