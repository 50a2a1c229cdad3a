terrains:
  Lair:
    default: true
    map: |
      ........................
      ........................
      ........................
      ..........##............
      ..........##............
      ..........##............
      ..........##............
      ........................
      ........................
      ........................

effects:
  Swiped: {executions: [{Damage: 25}]}
  Stomped: {executions: [{Damage: 20}]}
  Fury:
    duration: infinite
    granted_tags: [State.Enraged]
    modifiers: [{attribute: WalkSpeed, multiply: 2}, {attribute: Armor, add: 50}]

abilities:
  Swipe:
    cooldown: 1.5
    cast_time: 0.3
    targeting: {range: 180, who: enemies}
    target_effects: [Swiped]
  Stomp:
    cooldown: 6
    cast_time: 1
    targeting: {radius: 350, around: self, who: enemies}
    target_effects: [Stomped, Stun]
  Roar:
    blocked_tags: [State.Enraged]
    cast_time: 1
    self_effects: [Fury]

archetypes:
  Ogre:
    movement: {radius: 40}
    attributes: {MaxHealth: 900, Health: 900, WalkSpeed: 220}
    abilities: [Swipe, Stomp, Roar]
    combat: true
