"""Keeping the tests, the demo and the benchmarks away from a real robot."""

import os
import random
from functools import cache

from saliency_ros.nodes.ros.dds import USER_VARIABLES

_REACHING_OUT = (
    *USER_VARIABLES,
    "FASTDDS_ENVIRONMENT_FILE",
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "CYCLONEDDS_URI",
)


def localhost_only() -> dict[str, str | None]:
    """Return the changes to the environment that keep ROS on this machine; None unsets."""
    changes: dict[str, str | None] = dict.fromkeys(_REACHING_OUT)
    changes["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    changes["SKIP_DEFAULT_XML_FILE"] = "1"
    if os.environ.get("ROS_DISTRO") == "humble":
        changes["ROS_LOCALHOST_ONLY"] = "1"
    if "zenoh" in os.environ.get("RMW_IMPLEMENTATION", ""):  # its router decides the reach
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
