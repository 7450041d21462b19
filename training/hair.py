"""Painted hair, since few photos show from behind a head whose hair hides its neck."""

import cv2
import numpy as np

# In BGR: black, dark brown, auburn, blond and grey.
_COLOURS = np.array([(14, 12, 12), (28, 36, 52), (35, 62, 115), (105, 150, 185), (160, 160, 162)])
_SHARES = (0.45, 0.27, 0.1, 0.12, 0.06)


def paint_hair(bgr: np.ndarray, head: np.ndarray, random: np.random.Generator) -> None:
    """Cover a head (left, top, width, height) with hair that falls to the chin or below."""
    rows, columns = np.indices(bgr.shape[:2], np.float32)
    y = (rows - head[1]) / head[3] - 0.5
    x = (columns - head[0]) / head[2] - 0.5 - random.normal(0, 0.08) * np.maximum(y, 0)
    half_width = random.uniform(0.52, 0.6) + random.uniform(-0.08, 0.18) * np.maximum(y, 0)
    across = x / half_width
    strands = np.interp(across, np.linspace(-1, 1, 24), random.normal(0, 1, 24))
    length = random.uniform(0.5, 1.5) * (1 + 0.05 * strands)
    crown = np.hypot(across, np.minimum(y, 0) / 0.54)
    tips = (across**4 + (np.maximum(y, 0) / length) ** 4) ** 0.25
    opacity = (14 * (1 - np.maximum(crown, tips)) + 0.5).clip(0, 1).astype(np.float32)

    sheen = np.exp(-((across - random.normal(0, 0.4)) ** 2) / 0.4 - (y + 0.2) ** 2 / 0.06)
    light = 1 + random.uniform(0, 0.25) * strands + random.uniform(0, 0.8) * (sheen - crown**2 / 2)
    colour = _COLOURS[random.choice(len(_COLOURS), p=_SHARES)] * random.uniform(0.5, 1.3)
    hair = cv2.convertScaleAbs(light[..., None] * colour)
    bgr[:] = cv2.blendLinear(hair, bgr, opacity, 1 - opacity)
