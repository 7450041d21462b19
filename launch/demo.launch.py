"""Close the loop on a simulated head, on this machine alone and in a namespace of its own."""

import os
from pathlib import Path

from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    IncludeLaunchDescription,
    SetEnvironmentVariable,
    UnsetEnvironmentVariable,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from saliency_ros.nodes.ros.confinement import localhost_only

NAMESPACE = "/demo"
# Fixed here, so that no argument can wire the demo to a real head.
WIRING = {
    "namespace": NAMESPACE,
    "image": "image",
    "gaze": "true",
    "joint_states": "joint_states",
    "joint_trajectory": "joint_trajectory",
}


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments. `rviz`, `method` and `params_file` of saliency.launch.py apply too."""
    confinement = [
        SetEnvironmentVariable(name, value) if value else UnsetEnvironmentVariable(name)
        for name, value in localhost_only().items()
        if value or name in os.environ
    ]
    head = {
        name: ParameterValue(LaunchConfiguration(name), value_type=kind)
        for name, kind in (("scene", str), ("seed", int), ("delay", float))
    }
    saliency = PythonLaunchDescriptionSource(str(Path(__file__).with_name("saliency.launch.py")))
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "scene", default_value="room", description="`room`, `visit`, `drawn` or a photo"
            ),
            DeclareLaunchArgument("seed", default_value="0", description="Which drawn scene"),
            DeclareLaunchArgument("delay", default_value="0.1", description="Camera delay, s"),
            *confinement,
            Node(
                package="saliency_ros",
                executable="sim_head_node",
                namespace=NAMESPACE,
                parameters=[head],
                output="screen",
            ),
            IncludeLaunchDescription(saliency, launch_arguments=WIRING.items()),
        ]
    )
