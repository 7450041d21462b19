"""Keeping the tests, the demo and the benchmarks away from a real robot."""

import os
import random
from functools import cache

from saliency_ros.nodes.ros.dds import CYCLONE_VARIABLE, USER_VARIABLES

_REACHING_OUT = (
    *USER_VARIABLES,
    "FASTDDS_ENVIRONMENT_FILE",
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_SUPER_CLIENT",
    "ROS2_EASY_MODE",  # Fast DDS then contacts another host, whatever the discovery range
    CYCLONE_VARIABLE,
    "ZENOH_CONFIG_OVERRIDE",
    "ZENOH_ROUTER_CONFIG_URI",
    "ZENOH_SESSION_CONFIG_URI",
)
_CONFINABLE = ("rmw_fastrtps", "rmw_cyclonedds")  # Zenoh's reach, for one, is its router's


def localhost_only() -> dict[str, str | None]:
    """Return the changes to the environment that keep ROS on this machine; None unsets."""
    changes: dict[str, str | None] = dict.fromkeys(_REACHING_OUT)
    changes["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    changes["SKIP_DEFAULT_XML_FILE"] = "1"
    if os.environ.get("ROS_DISTRO") == "humble":
        changes["ROS_LOCALHOST_ONLY"] = "1"
    if not os.environ.get("RMW_IMPLEMENTATION", "").startswith(_CONFINABLE):
        changes["RMW_IMPLEMENTATION"] = None
    return changes


def confine() -> None:
    """Keep this process and its children on this machine, and out of a robot's own domain."""
    for name, value in {**localhost_only(), "ROS_DOMAIN_ID": _domain()}.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


@cache  # rclpy keeps the domain that it started in, so later children must get the same
def _domain() -> str:
    taken = os.environ.get("ROS_DOMAIN_ID")
    return random.SystemRandom().choice([str(n) for n in range(60, 101) if str(n) != taken])
