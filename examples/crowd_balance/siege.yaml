effects:
  Stab: {executions: [{Damage: 20}]}
  Claw: {executions: [{Damage: 10}]}
abilities:
  Stab: {cooldown: 1, targeting: {range: 150, who: enemies}, target_effects: [Stab]}
  Claw: {cooldown: 1, targeting: {range: 100, who: enemies}, target_effects: [Claw]}
brains:
  Guard:
    think_rate: 4
    actions:
      Close: {weight: 0.5, steer: {move: seek, stop_at: 120}}
      Attack: {ability: Stab}
  Ghoul:
    think_rate: 4
    actions:
      Close: {weight: 0.5, steer: {move: seek, stop_at: 80}}
      Attack: {ability: Claw}
archetypes:
  Guard: {movement: true, combat: true, abilities: [Stab], brain: Guard}
  Ghoul: {movement: true, combat: true, abilities: [Claw], brain: Ghoul, attributes: {MaxHealth: 40}}
scenarios:
  Siege:
    duration: 30
    tick_rate: 10
    measure: [Health]
    groups:
      Guards: {archetype: Guard, count: 1000, spread: 5000}
      Ghouls: {archetype: Ghoul, count: 4000, spread: 5000}
  Raid: # a hundredth of the Siege, at the same density
    extends: Siege
    groups:
      Guards: {archetype: Guard, count: 10, spread: 500}
      Ghouls: {archetype: Ghoul, count: 40, spread: 500}
