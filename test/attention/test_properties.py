"""Seeded: whatever comes in gives a result or a named refusal."""

from types import SimpleNamespace

import numpy as np
import pytest
from scenes import camera_info, clutter, compressed, packed, raw, roi, settings, stamped

from saliency_ros import InputError
from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.frames.encodings import ENCODINGS, decode
from saliency_ros.frames.frame import Frame
from saliency_ros.frames.inbox import Inbox
from saliency_ros.results.overlay import Overlay

WILD = [0, -1, 1e-12, 1, 1e5, 1e300, np.nan, np.inf, -np.inf]
pytestmark = pytest.mark.parametrize("seed", range(3))


def check(result, overlay):
    height, width = shape = result.frame.bgr.shape[:2]
    overlay.follow(result)
    assert 0 <= result.values.min() <= result.values.max() <= 1
    assert np.isfinite(result.priority.grid).all()
    assert overlay.draw(result).shape[:2] == result.priority_image().shape == shape
    if fixation := result.fixation:
        assert 0 <= fixation.u < width and 0 <= fixation.v < height and 0 <= fixation.strength <= 1
        assert np.linalg.norm(fixation.ray) == pytest.approx(1)


def survive(messages, random):
    pipeline, overlay, outcomes = Pipeline(), Overlay(), []
    for message in messages:
        try:
            frame = Frame(decode(message), int(random.choice([0, 5, 10**9, -(10**9), 2**60])))
        except InputError as error:
            outcomes.append(str(error))
        else:
            chosen = settings(
                method=str(random.choice(["rcs", "lgoh", "figure_ground", "rcs_sampled"]))
            )
            check(pipeline.step(frame, chosen), overlay)
            outcomes.append("result")
    assert "result" in outcomes
    assert len(set(outcomes)) > 3


@pytest.mark.slow
def test_any_image(seed):
    random = np.random.RandomState(seed)

    def message():
        width, height = (int(random.choice([0, 1, 2, 3, 8, 30, 61, 2**32 - 1])) for _ in "wh")
        step = min(width, 99) * random.choice([0, 1, 2, 3, 8, 8]) + random.randint(2)
        data = random.bytes(int(step * min(height, 99) * random.choice([0.5, 1, 1.5, 3, 3])))
        return raw(
            random.choice([*ENCODINGS, "", "64FC4"]), data, width, height, int(step), seed % 2
        )

    survive([message() for _ in range(500)], random)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")  # Pillow's, on damaged TIFF headers
def test_any_compressed_image(seed):
    random = np.random.RandomState(seed)
    formats = [
        "",
        "jpeg",
        ";",
        "bayer_rggb8; png compressed ",
        "rgb8; png compressed rgb8",
        "32FC1",
    ]

    def message():
        image = clutter(random.randint(1, 40, 2).tolist())[..., : random.choice([1, 3])]
        data = bytearray(
            compressed("", image, random.choice([".jpg", ".png", ".bmp", ".tif"])).data
        )
        for at in random.randint(len(data), size=random.randint(3)):
            data[at] = random.randint(256)
        return SimpleNamespace(
            format=random.choice(formats), data=data[: random.choice([30, 300, 9999])]
        )

    survive([message() for _ in range(250)], random)


@pytest.mark.slow
def test_any_camera_info(seed):
    random = np.random.RandomState(seed)
    pipeline, overlay, scene, inbox = Pipeline(), Overlay(), clutter((130, 170)), Inbox()

    def spoilt(values):
        return [random.choice(WILD) if random.rand() < 0.08 else value for value in values]

    for n in range(120):
        info = camera_info(
            size=random.choice([0, 1, 160, 160, 2**32 - 1], 2).tolist(),
            f=random.choice([1, 20, 150, 1e6]),
            model=random.choice(["plumb_bob", "equidistant", "", "other"]),
            d=spoilt(random.randn(random.choice([0, 4, 5, 8, 14, 20]))),
            binning_x=int(random.choice([0, 1, 2, 2**32 - 1])),
            roi=roi(*random.choice([0, 0, 0, 50, 2**32 - 1], 4).tolist()),
        )
        info.k, info.p = spoilt(info.k), spoilt(info.p)
        for shift in (0, 3):
            inbox.add_info(stamped(info, 0))
            image = packed("bgr8", scene[shift : shift + 120, shift : shift + 160].copy())
            frame = inbox.frame(stamped(image, 0), n % 4 == 0)
            check(pipeline.step(frame, settings()), overlay)
