"""Small drawn inputs, and messages as plain objects."""

import gzip
import struct
from types import SimpleNamespace

import cv2
import numpy as np

from saliency_ros import Attention
from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.frames.frame import Frame
from saliency_ros.head.trajectory import Move
from saliency_ros.parameters.definitions import updated
from saliency_ros.parameters.settings import Settings
from saliency_ros.simulation.head import Head

RED, GREEN, BLUE = (40, 40, 210), (60, 170, 40), (210, 90, 30)


def wall(shape=(240, 320), level=150):
    return np.full((*shape, 3), level, np.uint8)


def discs(*things, background=None, radius=16):
    """Each thing is (x, y) or (x, y, colour)."""
    image = wall() if background is None else background.copy()
    for x, y, *colour in things:
        centre = (round(16 * x), round(16 * y))
        cv2.circle(image, centre, 16 * radius, colour[0] if colour else RED, -1, cv2.LINE_AA, 4)
    return image


def noisy(image, seed=0, sigma=4):
    noise = np.random.RandomState(seed).normal(0, sigma, image.shape)
    return np.clip(image + noise, 0, 255).astype(np.uint8)


def clutter(shape=(240, 320), seed=0, depth=35):
    """Coloured blobs at several scales, as a stand-in for a photo."""
    random, total = np.random.RandomState(seed), np.full((*shape, 3), 128.0)
    for side in (80, 24, 8):
        cells = random.normal(
            0, depth * (side / 80) ** 0.5, (shape[0] // side + 2, shape[1] // side + 2, 3)
        )
        total += cv2.resize(cells, shape[::-1], interpolation=cv2.INTER_CUBIC)
    return np.clip(total, 0, 255).astype(np.uint8)


def settings(**changes):
    """Double underscores stand for dots."""
    return updated(Settings(), {name.replace("__", "."): value for name, value in changes.items()})


def play(images, stamps=None, steering=(), **changes):
    """Return the results for images at 30 Hz."""
    pipeline, chosen = Pipeline(), settings(**changes)
    stamps = stamps or [10**11 + n * 10**9 // 30 for n in range(len(images))]
    steering = iter(steering)  # all of it comes with the first frame
    return [
        pipeline.step(Frame(*frame), chosen, steering) for frame in zip(images, stamps, strict=True)
    ]


def stream(images, rate=30, steer=lambda n: {}, **changes):
    """Return the results of the Python API; `steer` gives frame n's further arguments."""
    attention = Attention(**{name.replace("__", "."): value for name, value in changes.items()})
    return [attention.step(image, 1 + n / rate, **steer(n)) for n, image in enumerate(images)]


def still(image, count):
    frames = [noisy(image, seed) for seed in range(min(count, 7))]
    return [frames[n % 7] for n in range(count)]


def shifts(results):
    return [n for n, result in enumerate(results) if result.fixation and result.fixation.shift]


def share(results, *points, pixels=12):
    return np.mean([any(near(r.fixation, point, pixels) for point in points) for r in results])


def panning(scene, goals, frames):
    head = Head(scene)
    for goal in goals:
        head.command(Move(np.radians(goal), 0.6 * frames / 30))
        for _ in range(frames):
            head.advance(head.time + 1 / 30)
            yield head.joints, head.look()


def near(fixation, point, pixels=6):
    return fixation is not None and np.hypot(fixation.u - point[0], fixation.v - point[1]) <= pixels


def raw(encoding, data, width, height, step, big_endian=False):
    data = data.tobytes() if isinstance(data, np.ndarray) else bytes(data)
    return SimpleNamespace(
        encoding=encoding, data=data, width=width, height=height, step=step, is_bigendian=big_endian
    )


def stamped(message, stamp, frame_id="eye"):
    """Give a message a header; the stamp is in nanoseconds."""
    time = SimpleNamespace(sec=stamp // 10**9, nanosec=stamp % 10**9)
    message.header = SimpleNamespace(stamp=time, frame_id=frame_id)
    return message


def packed(encoding, array):
    return raw(encoding, array, array.shape[1], array.shape[0], array[0].nbytes)


def compressed(described, array, suffix=".png"):
    return SimpleNamespace(format=described, data=cv2.imencode(suffix, array)[1].tobytes())


def zstd(image, compress=gzip.compress):
    """Pack a raw image as image_transport's `zstd` does."""
    fields = (image.height, image.width, image.is_bigendian, image.step, len(image.encoding))
    head = struct.pack("<IIBII", *fields) + image.encoding.encode()
    return SimpleNamespace(format="zstd", data=head + compress(image.data))


def camera_info(size=(640, 480), f=500.0, centre=None, model="plumb_bob", d=(), **changes):
    cx, cy = centre or (size[0] / 2, size[1] / 2)
    fields = {
        "width": size[0],
        "height": size[1],
        "k": [f, 0, cx, 0, f, cy, 0, 0, 1],
        "p": [f, 0, cx, 0, 0, f, cy, 0, 0, 0, 1, 0],
        "d": d,
        "distortion_model": model,
        "binning_x": 0,
        "binning_y": 0,
        "roi": roi(),
    }
    return SimpleNamespace(**{**fields, **changes})


def roi(x_offset=0, y_offset=0, width=0, height=0):
    return SimpleNamespace(x_offset=x_offset, y_offset=y_offset, width=width, height=height)
