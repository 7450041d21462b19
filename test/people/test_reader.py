"""The reader, on a real face that is moved in ways other than those it was trained on."""

import math

import cv2
import numpy as np
import pytest
from skimage import data

from saliency_ros.people.direction import angles_of, direction_at
from saliency_ros.people.reader import Changes, picture_of, read

FACE = data.astronaut()[:256, 100:356, ::-1].copy()
CENTRE = np.array((125.0, 104))
HEIGHT = 150
FAINT = 0.2  # lips that keep moving this much do not yet count as speech
FRONT = direction_at(0, 0)
EYES = ((103, 101), (146, 103))
ROWS, COLUMNS = np.indices(FACE.shape[:2], np.float32)


def with_the_chin_pulled_down():
    pull = 4 * np.exp(-(((COLUMNS - 124) / 28) ** 2) - ((ROWS - 160) / 16) ** 2)
    return cv2.remap(FACE, COLUMNS, ROWS - pull, cv2.INTER_LINEAR)


def with_lids_painted_on():
    eyes = np.zeros(FACE.shape[:2], np.uint8)
    for centre in EYES:
        cv2.ellipse(eyes, centre, (11, 5), 0, 0, 360, 255, cv2.FILLED)
    closed = cv2.inpaint(FACE, eyes, 3, cv2.INPAINT_TELEA)
    for centre in EYES:
        cv2.ellipse(closed, centre, (9, 3), 0, 0, 180, (50, 60, 80), 1, cv2.LINE_AA)
    return closed


def shaken(bgr, random):
    turn, zoom, x, y = random.uniform(-1, 1, 4) * (1, 0.015, 4, 4)
    matrix = cv2.getRotationMatrix2D((128, 128), turn, 1 + zoom) + np.c_[np.zeros((2, 2)), (x, y)]
    moved = cv2.warpAffine(bgr, matrix, bgr.shape[:2], borderMode=cv2.BORDER_REFLECT)
    return cv2.blur(moved, (1 + 2 * round(abs(x) / 3), 1))


def in_bands(along):
    def lit(bgr, random):
        return bgr * (1 + 0.12 * np.sin(along / 20 + random.uniform(0, math.tau)))[..., None]

    return lit


CAMERAS = {
    "still": lambda bgr, _: bgr,
    "shaken": shaken,
    "bands": in_bands(ROWS),
    "bands, on its side": in_bands(COLUMNS),
    "dim": lambda bgr, _: bgr / 2,
}


def measured(after, camera):
    random = np.random.RandomState(0)

    def picture(bgr):
        filmed = np.clip(camera(bgr, random) + random.normal(0, 2, bgr.shape), 0, 255)
        return picture_of(
            filmed.astype(np.uint8), CENTRE + random.uniform(-3, 3, 2), HEIGHT, FRONT, 0
        )

    return Changes(*np.mean([read(picture(FACE), picture(after))[1] for _ in range(20)], 0))


@pytest.mark.parametrize("camera", CAMERAS)
def test_lips_and_lids_are_told_from_each_other_and_from_the_camera(camera):
    faces = FACE, with_the_chin_pulled_down(), with_lids_painted_on()
    still, opened, blinking = (measured(face, CAMERAS[camera]) for face in faces)
    assert still.lips < FAINT and still.lids < FAINT
    assert opened.lips > 0.4 and opened.lids < FAINT
    assert blinking.lids > 0.6 and blinking.lips < FAINT


def test_a_frontal_face_is_read_so_wherever_its_box_lies_and_in_a_mirror():
    random = np.random.RandomState(0)
    asymmetries = []
    for _ in range(20):
        centre = CENTRE + random.uniform(-8, 8, 2)
        grey = picture_of(FACE, centre, HEIGHT * random.uniform(0.9, 1.1), FRONT, 0)
        mirrored = grey[:, ::-1].copy()
        yaw, pitch = angles_of(read(grey, grey)[0])
        assert abs(yaw) < 0.2 and abs(pitch) < 0.35
        asymmetries.append(np.subtract(angles_of(read(mirrored, mirrored)[0]), (-yaw, pitch)))
    assert np.abs(asymmetries).mean(0).max() < 0.1


@pytest.mark.parametrize("yaw", [0, 1.2])
def test_a_camera_on_its_side_gives_the_same_picture(yaw):
    x, y = CENTRE
    direction = direction_at(yaw, yaw / 2)
    turned = picture_of(np.rot90(FACE).copy(), (y, len(FACE) - x), HEIGHT, direction, math.pi / 2)
    assert cv2.absdiff(turned, picture_of(FACE, CENTRE, HEIGHT, direction, 0)).mean() < 0.5


@pytest.mark.parametrize("level", [0, 128, 255])
def test_nothing_moves_in_a_blank_picture(level):
    blank = picture_of(np.full_like(FACE, level), (-500, 900), 80, FRONT, 0)
    assert max(read(blank, blank)[1]) < 0.2
