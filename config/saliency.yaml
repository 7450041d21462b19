/**:
  ros__parameters:
    # Whether it works on frames; `~/enable` sets this too (true, false)
    enabled: true
    # Makes the map and drives the fixation (rcs, rcs_sampled, lgoh, figure_ground, learned_gaze, learned_objects)
    method: rcs
    # Larger frames are reduced to this longer side; 0 never reduces (0 to 8192)
    max_side: 640
    # The most cores one map may use (1 to 16)
    threads: 1
    # Read `image`, or its child of this name (raw, compressed, zstd)
    image_transport: raw
    # Such as `odom`: take the camera's pose in it from tf (any name)
    fixed_frame: ''
    # Metres to the published point without depth (0.01 to 100)
    fixation.distance: 1.0
    # Lab contrast below which nothing is salient (0 to 100)
    fixation.min_contrast: 8.0
    # Seconds on a target before attention moves on (0 to 60)
    attention.dwell: 0.8
    # Seconds a visited target stays inhibited; 0 stays on the most salient (0 to 600)
    attention.inhibition: 3.0
    # Weight of motion against the map's 1; 0 turns it off (0 to 10)
    motion.weight: 2.0
    # Weight of the network's maps against the method's 1 (0 to 10)
    learned.weight: 2.0
    # Hz at which the network runs (0.01 to 1000)
    learned.rate: 5.0
    # Path of another ONNX model with the same inputs and outputs (any name)
    learned.model: ''
    # Weight of a head; with this and `learned.weight` at 0 the network never runs (0 to 10)
    people.weight: 3.0
    # CPU for closer looks, which find far heads; 0 takes none (0 to 8)
    people.effort: 1.0
    # Seconds in which an idle head looks over its reach; 0 never searches (0 to 3600)
    search.period: 15.0
    # Seconds that a request or a task holds (0.01 to 3600)
    look_at.timeout: 1.2
    # Seconds after which a bias or detection expires (0.01 to 3600)
    bias.timeout: 1.0
    # Radians; used without a CameraInfo (0.01 to 3)
    camera.horizontal_fov: 1.047
    # Radians about the optical axis; at 1.5708 the image's top is the robot's right (-6.28319 to 6.28319)
    camera.roll: 0.0
    # Its optical frame, where the images are stamped with another (any name)
    camera.frame: ''
    # The half that is used, where a frame holds both eyes side by side (none, left, right)
    camera.stereo: none
    # Metres for each unit; 0 follows REP 118 (0 to 1000)
    depth.scale: 0.0
    # Width of the detector's input, if boxes are in it (0 to 16384)
    detections.width: 0
    # Height of the detector's input, likewise (0 to 16384)
    detections.height: 0
    # Whether the image was padded to fit that input (true, false)
    detections.letterbox: false
    # Only these classes count, with commas; empty for all (a list, or text with commas)
    detections.classes: ''
    # Also run LGOH beside the main method (true, false)
    lgoh.enabled: false
    # Hz at which LGOH runs beside the main method (0.01 to 100)
    lgoh.rate: 2.0
    # N: rings around each pixel (1 to 6)
    lgoh.rings: 3
    # M: histograms on each ring (2 to 16)
    lgoh.points: 8
    # K: orientations in each histogram (2 to 16)
    lgoh.bins: 8
    # Radius of the outer ring in pixels (4 to 64)
    lgoh.radius: 15.0
    # Weight of the local term; 0 leaves it out (0 to 4)
    lgoh.local_weight: 1.0
    # Δ1: receptors drawn, as a share of the pixels (0.0001 to 1)
    rcs_sampled.delta1: 0.03
    # Δ2: pixels drawn per receptor, likewise (0.0001 to 1)
    rcs_sampled.delta2: 0.03
    # Side of the first blur in pixels (1, 3, 5, 7, 9)
    rcs_sampled.gaussian: 3
    # Side of the median filter in pixels (1, 3, 5, 7, 9)
    rcs_sampled.median: 5
    # Where receptors lie (uniform, sift)
    rcs_sampled.receptors: uniform
    # Divide each difference by its distance (true, false)
    rcs_sampled.distance_weighting: true
    # Seed of the random draws (0 to 2147483647)
    rcs_sampled.seed: 0
