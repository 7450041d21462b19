"""demo.launch.py under launch_testing, in a built and sourced workspace."""

import unittest

import launch_testing.actions
import launch_testing.asserts
import pytest
from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool

from saliency_ros.bench.probe import Probe
from saliency_ros.nodes.ros.confinement import confine


@pytest.mark.launch_test
def generate_test_description():
    confine()
    source = f"{get_package_share_directory('saliency_ros')}/launch/demo.launch.py"
    arguments = {"seed": "3", "joint_trajectory": "/robot/head"}
    include = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(source), launch_arguments=arguments.items()
    )
    return LaunchDescription([include, launch_testing.actions.ReadyToTest()])


class TestRunning(unittest.TestCase):
    def test_the_head_looks_around_and_no_command_leaves_the_demo(self):
        with Probe("/demo") as probe:
            pans = [0.0]
            probe.listen(JointState, "joint_states", lambda state: pans.append(state.position[0]))
            probe.until(lambda: min(pans) < -0.2 and max(pans) > 0.2, 300, "a look to each side")
            self.assertEqual(probe.node.count_publishers("/robot/head"), 0)
            self.assertTrue(probe.call(SetBool, "gaze/enable", data=False).success)
            probe.until(lambda: probe.status.get("gaze", {}).get("enabled") == "False")


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_exit_codes(self, proc_info):
        self.assertEqual(len(proc_info.process_names()), 3)
        launch_testing.asserts.assertExitCodes(proc_info)
