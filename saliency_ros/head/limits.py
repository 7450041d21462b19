"""The limits of position and speed, and the tolerances by which a real head is judged."""

from dataclasses import dataclass

import numpy as np

PERIOD = 0.02  # seconds between steps, and so between streamed positions
LATENCY = 0.07  # seconds that a command may take to reach the controller
STEADY_ERROR = 0.03  # radians that a servo may rest from its command
SERVO_LAG = 0.3  # seconds, the most that a servo trails; any more is its driver easing each move
FAR = 0.1  # radians, more than any servo leaves as its steady error


@dataclass(frozen=True, eq=False)
class Limits:
    """Radians and radians a second, for each joint of a command. `max_speed` binds all together."""

    lower: np.ndarray
    upper: np.ndarray
    speeds: np.ndarray
    max_speed: float

    @property
    def top_speeds(self) -> np.ndarray:
        """The speed at which each joint may move by itself."""
        return np.minimum(self.speeds, self.max_speed)

    def clipped(self, positions: np.ndarray) -> np.ndarray:
        """Return the nearest positions within the limits."""
        return np.clip(positions, self.lower, self.upper)

    def excess(self, positions: np.ndarray) -> np.ndarray:
        """Return how far each position lies outside the limits."""
        return np.abs(self.clipped(positions) - positions)

    def load(self, velocities: np.ndarray) -> float:
        """Return the largest share of the allowed speed that any of these velocities takes."""
        together = np.sqrt((velocities**2).sum(-1).max()) / self.max_speed
        return float(max(together, (np.abs(velocities) / self.speeds).max()))

    def seconds(self, way: np.ndarray) -> float:
        """Return the least time in which the joints may go this way."""
        return self.load(way)

    def capped(self, velocity: np.ndarray, share: float) -> np.ndarray:
        """Slow a velocity to a share of the allowed speed, or shorten a way to so many seconds."""
        load = self.load(velocity)
        return velocity if load <= share else velocity * (share / load)


def apart(one: np.ndarray, other: np.ndarray) -> float:
    """Return the largest difference of any one joint."""
    return float(np.abs(one - other).max())
