"""Black bars, fisheye corners and rectification borders, found in a single frame."""

from collections.abc import Iterable

import cv2
import numpy as np

_BLACK = 20  # a little above video's black level of 16
_WHOLE = 0.85  # share of a side that a bar blackens
_LONE = 0.2  # a bar on one side only is no thicker than this share; more is a dark room
_DOOR = 0.4  # a dark thing that touches a border is narrower than this share of the side
_BULGE = 3  # pixels by which the crest of a curved border stands out
_PICTURE = 0.25  # a picture fills this share of the frame; less is a thing on black


def find_borders(bgr: np.ndarray) -> np.ndarray | None:
    """Return a mask of the pixels that lie outside the picture, or None if none do."""
    height, width = bgr.shape[:2]
    probes = bgr[:: (height - 1) // 2, :: (width - 1) // 2].reshape(-1, 3).tolist()
    if min(map(max, probes)) > _BLACK:
        return None
    black = cv2.inRange(bgr, (0,) * 3, (_BLACK,) * 3) > 0  # type: ignore[call-overload]
    outside = np.zeros_like(black)
    shares = [np.count_nonzero(side[0]) / side.shape[1] for side in _sides(black)]
    for n, (side, mask) in enumerate(zip(_sides(black), _sides(outside), strict=True)):
        if shares[n] >= _WHOLE or min(shares) > 0:
            depths = _depths(side)
            if shares[n ^ 1] or depths.mean() <= _LONE * len(side):
                mask |= np.arange(len(side))[:, None] < depths
    lit = np.count_nonzero(~(black | outside))
    inside = outside.size - np.count_nonzero(outside)
    return (
        outside if outside.size > inside and lit >= max(_PICTURE * black.size, inside / 2) else None
    )


def painted_over(borders: np.ndarray | None, bgr: np.ndarray) -> np.ndarray:
    """Paint borders over, and the outermost pixels too, where a thinner one would lie."""
    bgr = cv2.copyMakeBorder(bgr[1:-1, 1:-1], 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    if borders is not None:
        grown = cv2.dilate(borders.view(np.uint8), np.ones((3, 3), np.uint8))
        bgr[grown > 0] = cv2.mean(bgr, 1 - grown)[:3]
    return bgr


def usable_cells(masks: Iterable[np.ndarray | None], shape: tuple[int, ...]) -> np.ndarray | None:
    """Return a grid that is 0 at and beside what any mask covers and else 1, if there is a mask.

    What is left out grows by a cell, or its blurred rim would draw the eye.
    """
    levels = [(mask > 0) * np.uint8(255) for mask in masks if mask is not None]
    if not levels:
        return None
    cells = [cv2.resize(each, shape[::-1], interpolation=cv2.INTER_AREA) for each in levels]
    return cv2.erode(np.all(np.equal(cells, 0), 0).astype(np.float32), np.ones((3, 3), np.uint8))


def _sides(mask: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return views that have the top, bottom, left and right side as their first row."""
    return mask, mask[::-1], mask.T, mask.T[::-1]


def _depths(black: np.ndarray) -> np.ndarray:
    """Return how far the border reaches down each column, without what only touches it."""
    depths = np.where(black.all(0), len(black), black.argmin(0)).astype(np.uint8)
    reach = round(_DOOR * len(depths) / 2)
    padded = cv2.copyMakeBorder(depths[None], 0, 0, reach, reach, cv2.BORDER_REPLICATE)
    opened = cv2.morphologyEx(padded, cv2.MORPH_OPEN, np.ones((1, 2 * reach + 1), np.uint8))
    ends = depths[: reach // 4], depths[-(reach // 4) :]
    straight = (np.r_[ends] == depths[0]).all() and depths[0] < len(black) / 2
    curved = np.minimum(depths, opened[0, reach:-reach] + _BULGE)
    return np.maximum(curved, depths[0] * straight)  # text may stand in a bar
