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
