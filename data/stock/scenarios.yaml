scenarios:
  SprintTrial:
    description: Each stock character holds sprint for 45 seconds, tries a dash, and rests.
    terrain: null
    groups:
      Runner:
        archetype: Runner
        inputs: &trial
          - {at: 0, move: [1, 0]}
          - {at: 2, press: Input.Sprint}
          - {at: 40, tap: Input.Dash}
          - {at: 47, release: Input.Sprint}
          - {at: 50, move: [0, 0]}
          - {at: 55, tap: Input.Jump}
      Fighter: {archetype: Fighter, position: [0, 200], inputs: *trial}
      Scout: {archetype: Scout, position: [0, 400], inputs: *trial}
  Duel:
    description: A caster kites a hunter for as long as its stamina lasts.
    terrain: null
    groups:
      Hunter: {archetype: Hunter, position: [-600, 0], spread: 150, player: true}
      Caster:
        archetype: Caster
        position: [600, 0]
        spread: 150
        inputs: [{at: 3, every: 1.5, activate: Dash}]
  Skirmish:
    description: Four hunters rush five casters.
    terrain: null
    groups:
      Hunters: {archetype: Hunter, count: 4, position: [-500, 0], spread: 400}
      Casters: {archetype: Caster, count: 5, position: [500, 0], spread: 400}
  Arena:
    description: The learning environments' own. A caster must keep a hunter off and wear it down.
    duration: 30
    tick_rate: 10
    terrain: null
    groups:
      Caster: {archetype: Caster, spread: 600, player: true, choices: [Bolt, Dash]}
      Hunter: {archetype: Hunter, spread: 600, player: true, choices: [Strike, Dash]}
