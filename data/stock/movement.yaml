attribute_sets:
  DashAttributes:
    DashCost: {default: 25, min: 0}
  Carrying:
    CarriedWeight: {default: 0, min: 0}
    WeightLimit: {default: 100, min: 0}

effects:
  TagWindow:
    description: Carries whatever tags its spec adds, for a time.
    duration: {set_by_caller: Data.Duration}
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

  # Five feels to start from.
  ArenaShooter:
    description: Fast and snappy with no sprint; turning in the air gains speed.
    attributes: {WalkSpeed: 800, JumpVelocity: 680}
    abilities: [Jump, Crouch]
    movement:
      {acceleration: 10, friction: 5, stop_speed: 250, gravity: 2000, air_acceleration: 10,
       air_strafe_speed: 75, crouch_modifier: -400, facing: camera}
  CompetitiveShooter:
    description: Deliberate; it takes a moment to get going, and stops dead to shoot.
    extends: ArenaShooter
    attributes: {WalkSpeed: 560, JumpVelocity: 620}
    movement:
      {acceleration: 7, friction: 6, stop_speed: 220, air_acceleration: 6, crouch_modifier: -370}
  Surf:
    description: All air control; slides along any ramp of more than 35 degrees.
    extends: ArenaShooter
    attributes: {WalkSpeed: 650}
    movement: {friction: 4, air_acceleration: 100, max_slope: 35}
  TraversalAdventure:
    description: Some weight, a high jump, tall steps, and a body that swings round.
    extends: Runner
    attributes: {WalkSpeed: 350, JumpVelocity: 600}
    movement:
      {acceleration: 6, friction: 4, stop_speed: 150, gravity: 1400, air_acceleration: 3,
       step_height: 60, max_slope: 50, turn_rate: 540}
    sprint: {multiplier: 1.8, blend: 0.5}
  ActionRPG:
    description: Quick to start, stop and turn, with a low jump and little say in the air.
    extends: Fighter
    attributes: {WalkSpeed: 400}
    movement:
      {acceleration: 16, friction: 11, stop_speed: 300, gravity: 1600, air_acceleration: 1,
       turn_rate: 900}
    sprint: {multiplier: 1.6, blend: 0.2}
