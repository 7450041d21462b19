"""Evening out the brightness of rows. A rolling shutter exposes each at another time."""

import numpy as np

from saliency_ros.base.jit import kernel

_SAMPLES = 15  # along a row


def level_rows(image: np.ndarray, model: np.ndarray) -> np.ndarray:
    """Shift each row and channel of an 8-bit image, in place, by its median step to `model`."""
    rows = len(image)
    channels, steps = image.size // (rows * image.shape[1]), np.empty(_SAMPLES, np.int64)
    _level(image.reshape(rows, -1), model.reshape(rows, -1), channels, steps)
    return image


@kernel
def _level(image: np.ndarray, model: np.ndarray, channels: int, steps: np.ndarray) -> None:
    width = image.shape[1] // channels
    for y in range(len(image)):
        for channel in range(channels):
            for n in range(len(steps)):
                x = (2 * n + 1) * width // (2 * _SAMPLES) * channels + channel
                step, at = np.int64(model[y, x]) - np.int64(image[y, x]), n
                while at and steps[at - 1] > step:
                    steps[at], at = steps[at - 1], at - 1
                steps[at] = step
            offset = steps[len(steps) // 2]
            for x in range(channel, image.shape[1] if offset else 0, channels):
                level = image[y, np.uint64(x)] + offset
                image[y, np.uint64(x)] = 0 if level < 0 else 255 if level > 255 else level
