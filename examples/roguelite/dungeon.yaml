# Lengths are in pixels, and y points down.
attribute_sets:
  Might: {Strength: 10}
effects:
  Cut:
    executions: [{Damage: {amount: {attribute: Strength, of: source}}}]
  Sharp: {duration: infinite, modifiers: [{attribute: Strength, add: 15}]}
  Heavy:
    duration: infinite
    modifiers: [{attribute: Strength, add: 30}, {attribute: WalkSpeed, multiply: 0.8}]
  Plated:
    duration: infinite
    modifiers: [{attribute: Armor, add: 50}, {attribute: WalkSpeed, multiply: 0.9}]
abilities:
  Swing:
    cooldown: 0.4
    cast_time: 0.1
    targeting: {radius: 56, around: self, who: enemies}
    target_effects: [Cut]
  Bite:
    cooldown: 1
    targeting: {range: 36, who: enemies}
    target_effects: [Cut]
ability_sets:
  Sword: {slot: Slot.Hand, effects: [Sharp], tags: [Item.Sword]}
  Axe: {slot: Slot.Hand, effects: [Heavy], tags: [Item.Axe]}
  Mail: {slot: Slot.Body, effects: [Plated], tags: [Item.Mail]}
brains:
  Rat:
    sight: 200
    actions:
      Chase: {weight: 0.5, steer: {move: seek, stop_at: 26}}
      Bite: {ability: Bite}
archetypes:
  Hero:
    extends: Runner
    attribute_sets: [Might]
    attributes: {WalkSpeed: 140}
    movement: {radius: 10}
    abilities: [Swing]
    combat: true
    space: {team: 1}
  Rat:
    attribute_sets: [Might]
    attributes: {WalkSpeed: 90, MaxHealth: 40, Strength: 6}
    movement: {radius: 10}
    abilities: [Bite]
    combat: {despawn_after: 0.5}
    brain: Rat
    space: {team: 2}
