attribute_sets:
  HeroStats:
    Power: 10
    MaxMana: 100
    Mana: {default: MaxMana, min: 0, max: MaxMana}
    Ammo: {default: 30, min: 0, integer: true}

damage_types:
  Damage.Lightning: {ignores: [armor]}

effects:
  BulletWound:
    executions: [{Damage: {amount: {attribute: Power, of: source}, thorns: false}}]
  Aiming:
    duration: infinite
    modifiers: [{attribute: WalkSpeed, multiply: 0.5}, {attribute: Power, multiply: 1.5}]

  Hardening: {duration: infinite, period: 1, on_execute: [ArmorStack]}
  ArmorStack:
    duration: infinite
    stacking: {limit: 4}
    modifiers: [{attribute: Armor, add: 25}]
  Shattered: {dispel: [{effects: [ArmorStack]}]}

  Impact:
    executions: [{Damage: {amount: 40, type: Damage.Fire}}]
  Shock:
    executions:
      - Damage: {amount: {set_by_caller: Data.Falloff, coefficient: 20}, type: Damage.Lightning}

  # Each swing leaves a tag that only the next one accepts, and that lapses if the player is slow.
  Swing: {duration: 0.3, granted_tags: [Cooldown.Swing]}
  AfterJab: {duration: 0.8, granted_tags: [Combo.Jab]}
  AfterCross: {duration: 0.8, granted_tags: [Combo.Cross], dispel: [{tags: [Combo]}]}
  AfterUppercut: {dispel: [{tags: [Combo]}]}
  Punch:
    executions: [{Damage: {amount: {set_by_caller: Data.Damage}}}]

  Bloodlust:
    duration: 5
    modifiers: [{attribute: Lifesteal, add: 0.5}]
  Barrier:
    duration: 6
    modifiers: [{attribute: Shield, add: 40}]
  Inspired:
    duration: infinite
    modifiers: [{attribute: WalkSpeed, multiply: 1.2}]

auras:
  Banner: {radius: 400, who: allies, include_self: false, effects: [Inspired]}

abilities:
  Gun:
    input: Input.Fire
    network: unpredicted  # only a server can spawn the bullet
    repeat: true
    cost: {Ammo: 1}
    cooldown: 0.25
    # A run lasts as long as its bullet flies, and a stun does not stop that.
    if_running: overlap
    cancellable: false
    params: {effect: BulletWound, range: 1500}
  AimDownSights:
    input: Input.Aim
    duration: held
    while_active: [Aiming]
    block_abilities: [Ability.Sprint]
    cancel_abilities: [Ability.Sprint]
  Harden: {passive: true, while_active: [Hardening]}
  Shatter: {triggers: [Event.Damage.Taken], self_effects: [Shattered], blockable: false}
  Meteor:
    cost: {Mana: 40}
    cooldown: 8
    cast_time: 1
    targeting: {range: 1200, radius: 250, who: enemies}
    target_effects: [Impact, Stun]
    set_by_caller: {Data.Duration: 2}
  ChainLightning:
    cost: {Mana: 25}
    cooldown: 3
    targeting: {range: 900, who: enemies, seek: true, chain: {jumps: 2, range: 400}, falloff: 0.5}
    target_effects: [Shock]
  Melee:
    input: Input.Melee
    input_buffer: 0.2
    cooldown: Swing
    targeting: {range: 150, angle: 120, who: enemies}
    target_effects: [Punch]
  Jab:
    extends: Melee
    blocked_tags: [Combo]
    self_effects: [AfterJab]
    set_by_caller: {Data.Damage: 8}
  Cross:
    extends: Melee
    required_tags: [Combo.Jab]
    self_effects: [AfterCross]
    set_by_caller: {Data.Damage: 12}
  Uppercut:
    extends: Melee
    required_tags: [Combo.Cross]
    self_effects: [AfterUppercut]
    set_by_caller: {Data.Damage: 30}
  Bloodlust: {cost: {Mana: 10}, cooldown: 12, self_effects: [Bloodlust]}
  Barrier: {cost: {Mana: 15}, cooldown: 10, self_effects: [Barrier]}
  RaiseBanner: {duration: 5, cooldown: 20, owned_tags: [Aura.Banner]}
  Club:
    targeting: {range: 150, who: enemies}
    target_effects: [Punch]
    set_by_caller: {Data.Damage: 60}

archetypes:
  Hero:
    extends: Runner
    attribute_sets: [HeroStats]
    abilities:
      [Gun, AimDownSights, Harden, Shatter, Meteor, ChainLightning, Jab, Cross, Uppercut,
       Bloodlust, Barrier, RaiseBanner]
    space: {team: 1}
    combat: {respawn_after: 5}
    regeneration: {Mana: {rate: 5, delay: 1}}
  Squire: {extends: Runner, space: {team: 1}, combat: true}
  Ogre:
    extends: Runner
    attributes: {MaxHealth: 150, Health: 150}
    abilities: [Club]
    space: {team: 2}
    combat: {despawn_after: 3}
  Bullet:
    attributes: {WalkSpeed: 3000}
    movement: true
    space: {findable: false}
