"""Where the fixated target is and will be, in a frame that stands still while the body turns."""

import math

import numpy as np

from saliency_ros.head.attitude import Attitude
from saliency_ros.head.chain import Chain
from saliency_ros.head.forecast import Forecast
from saliency_ros.head.joints import Joints
from saliency_ros.head.linkage import direction, roll_matrix, turn_nearest
from saliency_ros.head.sightings import DELAYS, Sightings
from saliency_ros.head.stamp_delay import StampDelay

_MEMORY = 1.6  # seconds of fixations that are kept
_FEWEST = 6  # fixations that are kept, however old
_LONGEST_GAP = 2.5  # seconds between two fixations on one target
_SPACING = 0.015  # seconds; of faster fixations, only some are kept
_TIMING = 0.03  # seconds by which blur or a rolling shutter may put a fixation off in time
_JUMP = 0.04  # radians by which a fixation may move on one object
_FASTEST = 1.5  # radians a second at which a target may move


class TargetCourse:
    """Follows the fixations since the last shift."""

    def __init__(
        self, chain: Chain, joints: Joints, attitude: Attitude, measures_delay: bool
    ) -> None:
        self.sightings: Sightings | None = None
        self.number = 0  # counts the targets
        self._chain = chain
        self._joints = joints
        self._attitude = attitude
        self._origin = chain.aimed.poses(chain.rest)[:3, 3]
        self._shift = -math.inf
        self._delay = StampDelay()
        self._measures_delay = measures_delay
        self._forecast = Forecast(0, np.zeros(2), 0)
        self._distance = 1.0

    @property
    def delay(self) -> float:
        """Seconds by which the frames' stamps seem to be late."""
        return float(DELAYS[self._delay.index])

    @property
    def is_timed(self) -> bool:
        """Whether the delay is known well enough to trust what is seen while the head moves."""
        return self._delay.known or not self._measures_delay

    def forget(self) -> None:
        """Drop the target."""
        self.sightings = None
        self._shift = -math.inf

    def shift(self, stamp: float) -> None:
        """Note that the fixation with this stamp, which may come before or after, is a new one."""
        self._shift = stamp

    def add(self, stamp: float, point: np.ndarray) -> Sightings:
        """Take a point in the camera's optical frame, and return the sightings of its target."""
        basis = self.number, self.delay
        seen = self._placed(stamp, point)
        if (old := self.sightings) is not None and _continues(old, seen):
            crowded = len(old) > 1 and old.stamps[-1] - old.stamps[-2] < _SPACING
            seen = (old[:-1] if crowded else old) + seen
        else:
            self.number += 1
        if seen.stamps[0] < self._shift <= stamp:
            seen = seen.since(self._shift)
            self.number += 1
        self.sightings = seen = seen.since(stamp - _MEMORY, _FEWEST)
        if self._measures_delay:
            self._delay.measure(seen, self._joints.noise(self._chain))
        self._foresee(seen, afresh=basis != (self.number, self.delay))
        place = seen[-1:].places(self._delay.index)[0]
        self._distance = math.hypot(*place)
        exposed = stamp - self.delay
        in_root = self._attitude.at(exposed).T @ place / self._distance
        self._attitude.gyro.compare(self.number, exposed, in_root)
        return seen

    def foreseen(self, time: float) -> tuple[np.ndarray, np.ndarray]:
        """Return where the target will be, and which way will be up, in the root's frame."""
        attitude = self._attitude.at(time)
        ray = direction(*self._forecast.at(time + self.delay))
        return self._origin + self._distance * ray @ attitude, attitude[2]

    def _placed(self, stamp: float, point: np.ndarray) -> Sightings:
        chain = self._chain
        times = stamp - DELAYS
        poses = chain.camera.poses(self._joints.states(times, chain)).copy()
        poses[:, :3, 3] -= self._origin
        poses[:, :3] = np.array([self._attitude.at(time) for time in times]) @ poses[:, :3]
        upright = roll_matrix(chain.roll) @ point
        return Sightings(stamps=np.array([stamp]), points=upright[None], poses=poses[:, None])

    def _foresee(self, seen: Sightings, afresh: bool) -> None:
        news = seen if afresh else seen[-1:]
        path = news.paths(self._delay.index)
        blurs = _TIMING * news.speeds(self._delay.index)
        rows = list(zip(news.stamps, path, blurs, strict=True))
        if afresh:
            self._forecast = Forecast(*rows.pop(0))
        for stamp, bearings, blur in rows:
            self._forecast.add(stamp, turn_nearest(bearings, self._forecast.last), blur)


def _continues(old: Sightings, new: Sightings) -> bool:
    """Tell whether a fixation can be on the same target, since a shift may be lost or not sent."""
    seconds = new.stamps[0] - old.stamps[-1]
    turned = np.linalg.norm(new.axes[:, 0] - old.axes[:, -1], axis=-1).max()
    moved = math.dist(new.rays[0], old[-1:].rays[0])
    return 0 < seconds <= _LONGEST_GAP and moved <= _JUMP + turned + _FASTEST * seconds
