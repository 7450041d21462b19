"""saliency.launch.py under launch_testing, in a built and sourced workspace."""

import unittest

import cv2
import launch_testing.actions
import launch_testing.asserts
import numpy as np
import pytest
from ament_index_python.packages import get_package_share_directory
from geometry_msgs.msg import PointStamped
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from rcl_interfaces.srv import GetParameters
from sensor_msgs.msg import Image

from saliency_ros.bench.probe import Probe
from saliency_ros.nodes.ros.confinement import confine
from saliency_ros.nodes.ros.messages import image_message

DISC = cv2.circle(np.full((240, 320, 3), 150, np.uint8), (160, 120), 20, (0, 0, 255), cv2.FILLED)


@pytest.mark.launch_test
def generate_test_description():
    confine()
    share = get_package_share_directory("saliency_ros")
    source = f"{share}/launch/saliency.launch.py"
    arguments = {"image": "/left/image_raw,/right/image_raw", "gaze": "true"}
    arguments["params_file"] = f"{share}/config/gaze_tiago.yaml"
    include = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(source), launch_arguments=arguments.items()
    )
    return LaunchDescription([include, launch_testing.actions.ReadyToTest()])


def distance(probe, camera, points):
    """Send frames until one that was sent from now on is answered."""
    probe.wait(0.3)
    points.clear()

    def answered():
        camera.publish(image_message(DISC, probe.header()))
        probe.wait(0.1)
        return points

    probe.until(answered, 300, "a fixation")
    return points[-1].point.z


class TestRunning(unittest.TestCase):
    def test_each_camera_has_its_own_node(self):
        for namespace, metres in (("/left", 2), ("/right", 3)):
            with Probe(namespace) as probe:
                camera, points = probe.publisher(Image, "image_raw"), []
                probe.listen(PointStamped, "saliency/fixation", points.append)
                self.assertAlmostEqual(distance(probe, camera, points), 1, 2)
                self.assertTrue(probe.set_parameters({"fixation.distance": metres}).successful)
                self.assertAlmostEqual(distance(probe, camera, points), metres, 2)

    def test_the_gaze_node_reads_params_file_too(self):
        with Probe("/left") as probe:
            answer = probe.call(GetParameters, "gaze/get_parameters", names=["pan.joint"])
            self.assertEqual(answer.values[0].string_value, "head_1_joint")


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_exit_codes(self, proc_info):
        self.assertEqual(len(proc_info.process_names()), 3)
        launch_testing.asserts.assertExitCodes(proc_info)
