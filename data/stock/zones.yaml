attribute_sets:
  ZoneAttributes:
    ZoneRadius: {default: 300, min: 0}
    ZoneRate: 5

auras:
  StaminaRecovery:
    description: Adds the bearer's ZoneRate to the stamina recovery of those inside.
    radius: ZoneRadius
    effects: [StaminaFlow]
    set_by_caller: {Data.Stamina.Rate: ZoneRate}

archetypes:
  Zone:
    description: A place that no query finds. Extend it, and give it an aura's tag.
    attribute_sets: [ZoneAttributes]
    movement: {gravity: 0}
    space: {findable: false}
  RecoveryZone:
    extends: Zone
    tags: [Aura.StaminaRecovery]
