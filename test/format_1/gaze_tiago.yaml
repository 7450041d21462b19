# PAL Robotics' TIAGo. Launch with joint_trajectory:=/head_controller/joint_trajectory.
/**:
  ros__parameters:
    pan.joint: head_1_joint
    pan.sign: 1
    pan.min: -1.3 # the joint ends at ±75°
    pan.max: 1.3
    tilt.joint: head_2_joint
    tilt.sign: -1 # positive looks up
    tilt.min: -1.04 # -60°
    tilt.max: 0.78 # 45°
    max_speed: 1.0
