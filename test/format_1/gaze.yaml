/**:
  ros__parameters:
    # Name of the pan joint (any name)
    pan.joint: head_pan_joint
    # 1 if positive turns left, -1 if right (1, -1)
    pan.sign: 1
    # Position at which it faces forward, in radians (-6.28319 to 6.28319)
    pan.centre: 0.0
    # Lowest position to command, in radians (-6.28319 to 6.28319)
    pan.min: -1.0
    # Highest position to command, in radians (-6.28319 to 6.28319)
    pan.max: 1.0
    # Name of the tilt joint (any name)
    tilt.joint: head_tilt_joint
    # 1 if positive looks down, -1 if up (1, -1)
    tilt.sign: 1
    # Position at which it looks level, in radians (-6.28319 to 6.28319)
    tilt.centre: 0.0
    # Lowest position to command, in radians (-6.28319 to 6.28319)
    tilt.min: -0.5
    # Highest position to command, in radians (-6.28319 to 6.28319)
    tilt.max: 0.5
    # Whether it commands the head; `~/enable` sets this too (true, false)
    enabled: true
    # Radians a second, for both joints together (0.01 to 20)
    max_speed: 1.5
    # Radians of error that start no move (0 to 0.5)
    dead_band: 0.008
    # Seconds after which an input is stale (0.01 to 5)
    timeout: 0.5
    # Seconds at a limit before the head turns back (0.1 to 3600)
    patience: 3.0
