attribute_sets:
  Magic:
    MaxMana: 100
    Mana: {default: 100, min: 0, max: MaxMana, private: true}   # other players are not told it

effects:
  Zapped:
    modifiers: [{attribute: Health, add: -15}]
    cues: [Cue.Zap]

abilities:
  Zap:
    input: Input.Fire
    cost: {Mana: 10}
    cooldown: 0.5
    repeat: true
    target_effects: [Zapped]

archetypes:
  Player:
    extends: Runner
    attribute_sets: [Vitals, Magic]
    abilities: [Zap]
    combat: {respawn_after: 2}
