"""How much of a flow no still thing could make, while the camera travels.

Flow is measured against the usual thing in view, whose parallax is the vector `line`. A still thing
that is 1 + k times as near flows by k · line, give or take max(k, 1) · doubt, since an error in the
camera's travel grows with nearness too.
"""

import math

import numpy as np
from numpy import uint64 as u64

from saliency_ros.base.jit import helper, kernel
from saliency_ros.base.resize import resized
from saliency_ros.motion.depth import depth_limits
from saliency_ros.motion.movement import Movement

_NEAREST = 5.0  # without depth, still things may be this many times as near as the usual one
_ASKEW = 0.4  # the least doubt, as a share of the travel
_STRIDE = 1.0  # seconds over which the scatter of the travel is taken
_ACROSS = 3.0  # flow counts up to this many times its part across the outlines


class Parallax:
    """Follows one camera's travel.

    Without depth, a step aside looks much like a turn, so the travel of one comparison is rough.
    Its scatter over the last stride is taken as its doubt, which dies away once the camera stands.
    """

    def __init__(self) -> None:
        self._mean = np.zeros(3)  # of the velocity, in usual ranges a second
        self._scatter = 0.0  # the velocity's mean distance from that

    def follow(self, movement: Movement) -> None:
        """Take the movement of the next comparison."""
        camera = movement.camera
        guessed = 0.0 if camera.metric else camera.translation  # not measured by depth or a pose
        share = 1 - math.exp(-movement.seconds / _STRIDE)
        expected = camera.rotation @ self._mean
        surprise = guessed / movement.seconds - expected
        self._mean = expected + share * surprise
        self._scatter += share * (math.hypot(*surprise.tolist()) - self._scatter)

    def unexplained(
        self,
        movement: Movement,
        flow: np.ndarray,
        image: np.ndarray,
        inverse_depth: np.ndarray | None,
        wanted: np.ndarray,
    ) -> np.ndarray:
        """Return the cells by which each wanted flow of a grey image misses all parallax."""
        view, camera = movement.view, movement.camera
        travel = camera.parallax
        lines = np.zeros_like(flow)
        if travel:
            lines = resized(movement.own - view.flow(camera, 0), image.shape)
        doubt = _ASKEW * travel
        if camera.metric and inverse_depth is not None:
            limits = depth_limits(inverse_depth, (0, _NEAREST * camera.median_inverse_range))
            least, most = (
                limit * view.forward / np.float32(camera.median_inverse_range) for limit in limits
            )
        else:
            least, most = (np.full(image.shape, limit, np.float32) for limit in (0, _NEAREST))
            doubt = max(doubt, self._scatter * movement.seconds)
        found = np.zeros(image.shape, np.float32)
        misses(flow, lines, least, most, float(doubt / view.cell), image, wanted, found)
        return found


@kernel
def misses(
    flow: np.ndarray,
    lines: np.ndarray,
    least: np.ndarray,
    most: np.ndarray,
    doubt: float,
    image: np.ndarray,
    wanted: np.ndarray,
    found: np.ndarray,
) -> None:
    """Find how far each wanted flow lies from those of still things, `least` to `most` as near.

    Flow along a straight outline is guesswork, so a miss counts only as far as the slopes of the
    image around its cell can show it. The two outermost cells have no such slopes, and are skipped.
    """
    for row in range(2, found.shape[0] - 2):
        for column in range(2, found.shape[1] - 2):
            if not wanted[row, column]:
                continue
            x, y = flow[row, column, 0], flow[row, column, 1]
            u, v = lines[row, column, 0], lines[row, column, 1]
            low, high = least[row, column] - 1.0, most[row, column] - 1.0
            miss = _miss(x * x + y * y, x * u + y * v, u * u + v * v, low, high, doubt)
            if miss > 0:
                xx, xy, yy = _structure(image, row, column)
                flow_flow = xx * x * x + 2 * xy * x * y + yy * y * y
                flow_line = xx * x * u + xy * (x * v + y * u) + yy * y * v
                line_line = xx * u * u + 2 * xy * u * v + yy * v * v
                shown = _ACROSS * _miss(flow_flow, flow_line, line_line, low, high, doubt)
                found[row, column] = max(min(miss, shown), 0.0)


@helper
def _structure(image: np.ndarray, row: int, column: int) -> tuple[float, float, float]:
    """Return the structure tensor of 3×3 cells, scaled so that its larger eigenvalue is 1."""
    xx = xy = yy = np.int64(0)
    for i in range(row - 1, row + 2):
        for j in range(column - 1, column + 2):
            y, x = u64(i), u64(j)  # unsigned, so that no index is checked for its sign
            across = np.int64(image[y, u64(j + 1)]) - np.int64(image[y, u64(j - 1)])
            down = np.int64(image[u64(i + 1), x]) - np.int64(image[u64(i - 1), x])
            xx += across * across
            xy += across * down
            yy += down * down
    scale = 1 / ((xx + yy) / 2 + math.sqrt((xx - yy) * (xx - yy) / 4 + xy * xy) + 1e-3)
    return float(xx * scale), float(xy * scale), float(yy * scale)


@helper
def _miss(
    flow_flow: float, flow_line: float, line_line: float, low: float, high: float, doubt: float
) -> float:
    """Return the least |flow - k · line| - max(k, 1) · doubt, from the vectors' inner products."""
    line_line = abs(line_line) + 1e-12
    if line_line < 2e-12:  # no line, as from a camera that does not travel
        return math.sqrt(abs(flow_flow)) - max(high, 1.0) * doubt
    closest = flow_line / line_line
    across = abs(flow_flow - closest * flow_line)  # squared
    # Where the doubt grows with k, a larger k than the closest is better still.
    further = doubt * math.sqrt(across / (line_line * max(line_line - doubt * doubt, 1e-12)))
    least = math.inf
    for best in (closest, closest + further if doubt * doubt < line_line else high):
        k = min(max(best, low), high)
        gap = math.sqrt(across + (k - closest) * (k - closest) * line_line)
        least = min(least, gap - max(k, 1.0) * doubt)
    return least
