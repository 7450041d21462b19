"""Photos as a robot would see them: off centre, side by side, rolled, dim, grey and blurred."""

import cv2
import numpy as np

from saliency_ros.maps.network import standardised
from training.photos import GAZE, OBJECTS, Photo

_WIDTH, _HEIGHT = 256, 192
# How often each set is drawn, and how much of a view's gaze its photos attract.
_SHARES = dict(osie=0.2, crowd=0.19, ecssd=0.15, asd=0.06, imagen=0.2, coco=0.1, room=0.1)  # noqa: C408
_ROOM_GAZE = 0.5


class Views:
    """Draws batches. A batch depends only on its seed, so that training can resume anywhere."""

    def __init__(self, photos: list[Photo]) -> None:
        self._sets = [[photo for photo in photos if photo.kind == kind] for kind in _SHARES]

    def batch(self, size: int, seed: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """Return images (N, 3, H, W) and labels (N, 3, H/4, W/4)."""
        random = np.random.default_rng(seed)
        images, labels = zip(*(self._view(random) for _ in range(size)), strict=True)
        return np.concatenate(images), np.stack(labels).transpose(0, 3, 1, 2)

    def _view(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Two photos side by side put subjects at the edges, where photographers never do."""
        if random.random() < 0.75:
            bgr, labels = self._crop(_WIDTH, _HEIGHT, random)
        else:
            cut = 4 * random.integers(_WIDTH // 16, 3 * _WIDTH // 16)
            tiles = [self._crop(width, _HEIGHT, random) for width in (cut, _WIDTH - cut)]
            bgr, labels = (np.hstack(parts) for parts in zip(*tiles, strict=True))
            labels[..., OBJECTS] = np.nan  # which of two subjects is the salient one is unknown
        return standardised(_degraded(bgr, random)), labels

    def _crop(
        self, width: int, height: int, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        photos = self._sets[random.choice(len(_SHARES), p=list(_SHARES.values()))]
        photo = photos[random.integers(len(photos))]
        size = np.array(photo.bgr.shape[1::-1])
        if width == _WIDTH and random.random() < 0.3:  # nearly all of it, squeezed to fit
            window = size * random.uniform(0.85, 1, 2)
        else:
            window = (width, height) * np.exp(random.uniform(-0.15, 0.15, 2))
            closest = 0.2 if photo.kind == "crowd" and random.random() < 0.4 else 0.55
            window *= (size / window).min() * random.uniform(closest, 1)
        centre = window / 2 + (size - window) * random.beta(0.6, 0.6, 2)
        angle = random.normal(0, 0.15) * (random.random() < 0.35)
        angle += np.pi / 2 * random.integers(1, 4) * (random.random() < 0.03)
        roll = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        axes = roll * window * (random.choice((-1, 1)), 1)

        def sampled(source: np.ndarray, stride: int) -> np.ndarray:
            scale, shape = len(source) / size[1], np.array([width, height]) // stride
            step = axes / shape * scale
            matrix = np.c_[step, centre * scale - 0.5 - step @ (shape - 1) / 2]
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(source, matrix, shape.tolist(), None, flags, cv2.BORDER_REFLECT)

        def halved(image: np.ndarray) -> np.ndarray:
            return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

        labels = halved(sampled(photo.labels, 2))
        if photo.kind == "room":
            labels[..., GAZE] *= _ROOM_GAZE
        if photo.kind in ("room", "crowd"):  # neither has one salient object
            labels[..., OBJECTS] = np.nan
        smooth = cv2.blur(photo.bgr, (3, 3)) if window[1] > 2.1 * height else photo.bgr
        return sampled(smooth, 1), labels


def _degraded(bgr: np.ndarray, random: np.random.Generator) -> np.ndarray:
    if random.random() < 0.12:
        bgr = cv2.cvtColor(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    if random.random() < 0.15:
        bgr = cv2.GaussianBlur(
            bgr, (0, 0), random.uniform(0.3, 1.8), None, random.uniform(0.3, 1.2)
        )
    if random.random() < 0.6:
        gain = random.uniform(0.08, 0.5) if random.random() < 0.2 else random.uniform(0.6, 1.3)
        curve = (np.arange(256) / 255) ** np.exp(random.normal(0, 0.25))
        table = 255 * gain * np.outer(curve, np.exp(random.normal(0, 0.05, 3)))
        bgr = cv2.LUT(bgr, table.clip(0, 255).round().astype(np.uint8)[None])
    if random.random() < 0.15:
        noise = random.standard_normal(bgr.shape, np.float32) * random.uniform(0, 0.12) * bgr.std()
        bgr = cv2.add(bgr, noise.astype(np.float32), dtype=cv2.CV_8U)
    return bgr
