"""What real cameras and light do to a view."""

import cv2
import numpy as np


def degraded(bgr: np.ndarray, random: np.random.Generator, zoom: float = 1) -> np.ndarray:
    """Return the view, perhaps infrared, badly lit, blurred, dim, noisy or compressed.

    `zoom` is the size of a pixel of the camera in pixels of the view.
    """
    if random.random() < 0.12:
        bgr = _backlit(bgr, random)
    elif random.random() < 0.12:
        bgr = _shaded(bgr, random)
    elif random.random() < 0.1:
        bgr = _crushed(bgr, random)
    infrared = random.random() < 0.07
    if infrared or random.random() < 0.08:
        grey = cv2.transform(bgr, random.dirichlet((1, 2, 3))[None])
        bgr = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    if random.random() < 0.15:
        across, down = random.uniform(0.3, 1.8), random.uniform(0.3, 1.2)
        bgr = cv2.GaussianBlur(bgr, (0, 0), sigmaX=across, sigmaY=down)
    elif random.random() < 0.1:
        bgr = _shaken(bgr, random)
    if infrared:
        return _dotted(bgr, random, zoom)
    if random.random() < 0.6:
        gain = random.uniform(0.08, 0.5) if random.random() < 0.2 else random.uniform(0.6, 1.3)
        curve = (np.arange(256) / 255) ** np.exp(random.normal(0.05, 0.3))
        table = 255 * gain * np.outer(curve, np.exp(random.normal(0, 0.06, 3)))
        bgr = cv2.LUT(bgr, table.clip(0, 255).round().astype(np.uint8)[None])
    if random.random() < 0.12:
        deviation = np.float32(random.uniform(0, 0.12) * bgr[::4, ::4].std())
        bgr = cv2.add(
            bgr, random.standard_normal(bgr.shape, np.float32) * deviation, dtype=cv2.CV_8U
        )
    return compressed(bgr, random) if random.random() < 0.1 else bgr


def compressed(bgr: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return the view as a poor JPEG."""
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(25, 80))]
    return cv2.imdecode(cv2.imencode(".jpg", bgr, quality)[1], cv2.IMREAD_COLOR)


def _shaken(bgr: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Smear the view along a line, as the steps of a walking robot do."""
    end = random.integers(-3, 4, 2)
    streak = cv2.line(np.zeros((7, 7), np.float32), (3 - end).tolist(), (3 + end).tolist(), 1)
    return cv2.filter2D(bgr, -1, streak / streak.sum())


def _backlit(bgr: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Sink what is dark, burn out what is bright, and add the veil of a window."""
    shades = np.arange(256) / 255
    knee = 1 / (1 + np.exp((random.uniform(0.55, 0.85) - shades) / 0.06))
    curve = random.uniform(0.15, 0.5) * shades * (1 - knee) + knee
    veil = random.uniform(0, 0.2)
    return cv2.LUT(bgr, (255 * (veil + (1 - veil) * curve)).astype(np.uint8))


def _shaded(bgr: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Leave parts of the view in deep shade, as a hall with skylights does."""
    light = random.uniform(0.15, 1, (3, 3, 1)).repeat(3, 2).astype(np.float32)
    light = cv2.resize(light / light.max(), bgr.shape[1::-1])
    return cv2.multiply(bgr, light, dtype=cv2.CV_8U)


def _crushed(bgr: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Raise the contrast until dark hair and clothes are a flat black."""
    black, white = np.array([random.uniform(0.3, 0.9), random.uniform(1.5, 2.5)]) * bgr.mean()
    table = np.interp(np.arange(256), (black, min(white, 255) + 1), (0, 255))
    return cv2.LUT(bgr, table.astype(np.uint8))


def _dotted(bgr: np.ndarray, random: np.random.Generator, zoom: float) -> np.ndarray:
    """Add the dots of a depth camera's projector, which are brighter on what is bright."""
    sigma = max(random.uniform(0.4, 1.3) * zoom, 0.4)
    density = random.uniform(0.004, 0.025) / sigma**2
    draw = random.random(bgr.shape[:2], np.float32)
    seeds = np.where(draw < density, 0.4 + 0.6 * draw / density, 0).astype(np.float32)
    dots = np.minimum(cv2.GaussianBlur(seeds, (0, 0), sigma) * (8 * sigma**2), 1)
    grey = bgr[..., 0].astype(np.float32)
    lit = grey * random.uniform(0.25, 0.8) + dots * (grey + 50) * random.uniform(0.3, 1.1)
    return cv2.cvtColor(cv2.convertScaleAbs(lit), cv2.COLOR_GRAY2BGR)
