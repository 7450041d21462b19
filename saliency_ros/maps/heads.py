"""From the network's map of heads, in which each is a hill, to one box a head."""

import cv2
import numpy as np

from saliency_ros.maps.network import probability

SURE = 0.35  # the score from which a head is believed
LIKELY = 0.12  # and down to which one that was believed is still followed
_HALF_HEIGHT = 0.75  # a hill is trained to be half as high at this share of the head's radius
_MAX_PEAKS = 64


def find_heads(logits: np.ndarray, least: float = LIKELY) -> np.ndarray:
    """Return rows of left, top, width, height and score, in cells of the network's grid."""
    hills = probability(logits)
    smooth = cv2.GaussianBlur(hills, (3, 3), 0)
    rows, columns = np.nonzero((smooth >= cv2.dilate(smooth, None)) & (hills >= least))  # type: ignore[call-overload]
    heads: list[tuple[float, ...]] = []
    for n in np.argsort(-smooth[rows, columns], kind="stable")[:_MAX_PEAKS].tolist():
        row, column = int(rows[n]), int(columns[n])
        if all(abs(column - x) > w / 2 or abs(row - y) > h / 2 for x, y, w, h, _ in heads):
            x, width = _extent(hills[row].tolist(), column)
            y, height = _extent(hills[:, round(x)].tolist(), row)
            heads.append((x, y, width, height, float(hills[row, column])))
    boxes = np.array(heads).reshape(-1, 5)
    boxes[:, :2] += 0.5 - boxes[:, 2:4] / 2
    return boxes


def _extent(profile: list[float], peak: int) -> tuple[float, float]:
    """Return the centre and size of a hill, which ends at half its height or in a valley."""
    top, ends = profile[peak], []
    for way in (-1, 1):
        at, lowest = peak, top
        while 0 <= at + way < len(profile) and top / 2 < profile[at + way] < lowest + 0.15:
            at, lowest = at + way, min(lowest, profile[at + way])
        beyond = profile[at + way] if 0 <= at + way < len(profile) else top
        part = (profile[at] - top / 2) / (profile[at] - beyond) if beyond < top / 2 else 0.5
        ends.append(at + way * part)
    return (ends[0] + ends[1]) / 2, (ends[1] - ends[0]) / _HALF_HEIGHT
