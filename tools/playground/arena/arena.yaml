# Edit this while `gas play` is running on its folder, and save: the change is in play at once.
attribute_sets:
  Tally:
    Score: {persist: true}

effects:
  Scored:
    modifiers: [{attribute: Score, add: 1}, {attribute: Health, add: 15}]
  SparkHit:
    executions: [{Damage: {amount: {set_by_caller: Data.Falloff, coefficient: 24}}}]
    on_apply: [Chilled]
  Chilled:
    duration: 2
    modifiers: [{attribute: WalkSpeed, multiply: 0.8}]
    granted_tags: [State.Chilled]
    stacking: {limit: 3}
  MeteorHit:
    executions: [{Damage: 45}]
    on_apply: [Stun]
  Warded:
    duration: 5
    modifiers: [{attribute: Shield, add: 60}]
    granted_tags: [State.Warded]

abilities:
  Spark:
    description: Jumps from enemy to enemy, and slows each.
    input: Input.Spark
    cooldown: 0.45
    targeting: {range: 900, who: enemies, chain: {jumps: 2, range: 400}, falloff: 0.25}
    target_effects: [SparkHit]
    input_buffer: 0.2
  Meteor:
    description: Falls where you aimed, after a moment.
    input: Input.Meteor
    cost: {Stamina: 20}
    cooldown: 4
    charges: 2
    cast_time: 0.6
    targeting: {range: 1500, radius: 280, who: enemies}
    target_effects: [MeteorHit]
  Ward:
    description: Absorbs damage for a while.
    input: Input.Ward
    cooldown: 9
    self_effects: [Warded]
  Triumph:
    description: Each kill scores, and heals a little.
    triggers: [Event.Kill]
    self_effects: [Scored]

archetypes:
  Player:
    extends: Runner
    attribute_sets: [Tally]
    attributes:
      {WalkSpeed: 340, MaxHealth: 220, Health: 220, Armor: 120, StaminaDrainRate: 16,
       StaminaRegenRate: 22}
    abilities: [Spark, Meteor, Ward, Triumph]
    movement: {radius: 30, dash_speed: 1700}
    sprint: {multiplier: 2, blend: 0.2, latch_seconds: 0.25}
    combat: {respawn_after: 3}
    regeneration: {Health: {rate: 14, delay: 3}}
    distance_matching: true
  Wolf:
    extends: Hunter
    attributes: {MaxHealth: 70, Health: 70}
    movement: {radius: 30}
    combat: {respawn_after: 12}
  Witch: {extends: Caster, movement: {radius: 30}, combat: {respawn_after: 15}}
  Deer: {extends: Prey, movement: {radius: 30}, combat: {respawn_after: 10}}

terrains:
  Courtyard:
    default: true
    cell_size: 125
    legend: {"~": {friction: 0.08, grip: 0.2}}
    map: |
      ####################################
      #..................................#
      #..................................#
      #....###................###........#
      #....#....................#........#
      #....#........~~~~~~......#........#
      #...........~~~~~~~~~~.............#
      #..........~~~~~~~~~~~~........##..#
      #..........~~~~~~~~~~~~........##..#
      #............~~~~~~~~~.............#
      #..................................#
      #.......##..............##.........#
      #.......##..............##.........#
      #..................................#
      #...............####...............#
      #..................................#
      #..###........................#....#
      #.............................#....#
      #..........................####....#
      #..................................#
      ####################################

scenarios:
  Courtyard:
    description: A mage holds a courtyard against wolves and witches.
    duration: 120
    groups:
      Hero: {archetype: Player, player: true, team: 1, position: [1600, 1500]}
      Spring:
        archetype: RecoveryZone
        position: [1100, 1950]
        attributes: {ZoneRadius: 230, ZoneRate: 40}
      Wolves: {archetype: Wolf, count: 4, team: 2, position: [3300, 1200], spread: 500}
      Witches: {archetype: Witch, count: 2, team: 2, position: [3700, 500], spread: 250}
      Deer: {archetype: Deer, count: 4, team: 3, position: [2300, 2250], spread: 300}
