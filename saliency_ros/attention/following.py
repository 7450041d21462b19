"""Finding a head again in the frames between two runs of the network.

A head is often smaller than the patches of the optical flow, which then leaves it behind.
"""

import cv2
import numpy as np

from saliency_ros.attention.track import Track
from saliency_ros.geometry.camera import Camera

_SIDE = 12  # pixels to which a head is reduced
_REACH = 10  # of those pixels that are searched each way
_ALIKE = 0.6  # correlation from which a place looks like the head


def follow_head(track: Track, bgr: np.ndarray, camera: Camera) -> None:
    """Turn a track to the place nearby that looks most like its head did, if one does."""
    if track.look is None or not track.look.size or track.ray[2] <= 0:
        return
    pixel = 2 * np.multiply(track.extent, camera.intrinsics[:2]) / _SIDE
    centre, side = camera.pixels(track.ray)[0], _SIDE + 2 * _REACH
    # Sampled twice as finely and then averaged, as the look was.
    matrix = np.c_[np.diag(pixel / 2), centre - pixel * (side - 0.5) / 2]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    around = cv2.warpAffine(bgr, matrix, (2 * side, 2 * side), None, flags, cv2.BORDER_REPLICATE)
    around, look = (
        cv2.cvtColor(cv2.resize(image, (n, n), interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2GRAY)
        for image, n in ((around, side), (track.look, _SIDE))
    )
    likeness = cv2.matchTemplate(around, look, cv2.TM_CCOEFF_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(likeness)
    if best >= _ALIKE:
        track.ray = camera.rays(centre + pixel * (x - _REACH, y - _REACH))[0]
