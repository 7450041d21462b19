"""NAOqi's setAngles, which goes to each position at a fraction of the joints' rated speed."""

import numpy as np

from saliency_ros.head.chain import Chain

_FASTEST = 9.3  # radians a second; no head joint of NAO or Pepper is rated higher


def speed_fraction(chain: Chain) -> float:
    """Return the fraction at which no joint passes `max_speed`, even after a lost message.

    It gets the same stream as any other controller, and this is a second guard on the robot.
    """
    return float(np.clip(chain.limits.top_speeds.max() / _FASTEST, 0.001, 1))
