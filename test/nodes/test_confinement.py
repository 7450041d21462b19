import os

from saliency_ros.nodes.ros.confinement import confine


def test_tests_are_confined():
    assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert os.environ["ROS_DOMAIN_ID"] != "0"


def test_nothing_in_a_robots_shell_reaches_out(monkeypatch):
    reaching = {
        "ROS_STATIC_PEERS": "robot.invalid",
        "ROS_DISCOVERY_SERVER": "robot.invalid:11811",
        "CYCLONEDDS_URI": "robot.xml",
        "FASTRTPS_DEFAULT_PROFILES_FILE": "robot.xml",
        "FASTDDS_ENVIRONMENT_FILE": "robot.json",
        "ROS2_EASY_MODE": "robot.invalid",
        "ROS_SUPER_CLIENT": "TRUE",
        "ZENOH_CONFIG_OVERRIDE": 'connect/endpoints=["tcp/robot.invalid:7447"]',
        "ZENOH_ROUTER_CONFIG_URI": "robot.json5",
        "ZENOH_SESSION_CONFIG_URI": "robot.json5",
        "RMW_IMPLEMENTATION": "rmw_zenoh_cpp",
    }
    domain = os.environ["ROS_DOMAIN_ID"]
    shell = {**reaching, "ROS_DOMAIN_ID": "7", "ROS_DISTRO": "humble"}
    monkeypatch.setattr(os, "environ", shell)
    confine()
    assert not set(reaching) & set(shell)
    assert (shell["ROS_AUTOMATIC_DISCOVERY_RANGE"], shell["ROS_LOCALHOST_ONLY"]) == (
        "LOCALHOST",
        "1",
    )
    assert shell["ROS_DOMAIN_ID"] == domain
