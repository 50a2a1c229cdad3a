attribute_sets:
  DashAttributes:
    DashCost: {default: 25, min: 0}

effects:
  StaminaFlow:
    description: Moves stamina at a rate. A character has one; a recovery zone adds another.
    duration: infinite
    period: 0.1
    modifiers: [{attribute: Stamina, add: {set_by_caller: Data.Stamina.Rate}, per_second: true}]
  SprintBoost:
    description: A sprint that shows in WalkSpeed.
    duration: infinite
    modifiers: [{attribute: WalkSpeed, add: {set_by_caller: Data.Sprint.Speed}}]
  StaminaPotion:
    description: Restores half of the pool at once.
    modifiers: [{attribute: Stamina, add: {attribute: MaxStamina, of: target, coefficient: 0.5}}]
  StaminaSnack:
    description: Restores half of the pool over ten seconds.
    duration: 10
    period: 0.1
    modifiers:
      - attribute: Stamina
        add: {attribute: MaxStamina, of: target, coefficient: 0.05}
        per_second: true

abilities:
  Sprint:
    description: Asks for a sprint while it is held or latched.
    input: Input.Sprint
  Dash:
    description: A burst along the stick, or along the facing from rest.
    input: Input.Dash
    cost: {Stamina: {attribute: DashCost, of: target, default: 25}}
    duration: 0.2
    if_running: restart
    owned_tags: [State.Dashing]
  Jump:
    description: Leaves the ground at JumpVelocity.
    input: Input.Jump
    blocked_tags: [State.Airborne]
    owned_tags: [State.JumpRequested]
  Crouch:
    description: Changes the speed by the crouch modifier while it is held.
    input: Input.Crouch
    duration: held
    owned_tags: [State.Crouching]

archetypes:
  Runner:
    description: Long sprints, slow recovery, and a lock-out when it runs dry.
    attribute_sets: [MotionAttributeSet]
    attributes: {WalkSpeed: 250, MaxStamina: 100, StaminaDrainRate: 3, StaminaRegenRate: 2}
    abilities: [Sprint, Dash, Jump, Crouch]
    movement: {}
    sprint: {multiplier: 2.4}
    stamina: {walking_recovery: 0.5, resume_at: 10}
  Fighter:
    description: Short, eased sprints that a tap latches, and slows by tag.
    extends: Runner
    attributes: {StaminaDrainRate: 10, StaminaRegenRate: 15}
    movement:
      tag_scales:
        State.Staggered: 0.2
        State.Blocking: 0.4
        State.Swift: 1.05
        State.Encumbered: 0.85
        State.HeavilyEncumbered: 0
        State.Overburdened: 0
    sprint:
      blend: 0.35
      latch_seconds: 0.25
      blocked_tags: [State.Blocking, State.Encumbered, State.Overburdened]
    stamina: {walking_recovery: 1, recovery_delay: 1.5, start_at: 10}
  Scout:
    description: MotionAttributeSet's own defaults, and a sprint that is an effect on WalkSpeed.
    attribute_sets: [MotionAttributeSet, DashAttributes]
    attributes: {DashCost: 1.25}
    abilities: [Sprint, Dash, Jump, Crouch]
    movement: {crouch_modifier: -300, dash_speed: 1800}
    sprint: {effect: SprintBoost, bonus: 300}
    stamina: {resume_at: 1}
