"""Boxes in a detector's own units, and its classes."""

import numpy as np
import pytest
from messages import detection, detection_array
from scenes import packed, settings, stamped

from saliency_ros.frames.inbox import Inbox


def read(*detections, size=(640, 360), **parameters):
    """Return the boxes, or None if the message is refused, and all the notes as one text."""
    inbox = Inbox()
    inbox.add_detections(detection_array(*detections))
    image = stamped(packed("mono8", np.zeros(size[::-1], np.uint8)), 1)
    chosen = settings(**{f"detections.{name}": value for name, value in parameters.items()})
    frame = inbox.frame(image, False, chosen)
    found = [item.boxes for item in inbox.steering(frame)]
    return found[0] if found else None, " ".join(frame.notes.values())


@pytest.mark.parametrize("size", [(640, 360), (300, 400)])
@pytest.mark.parametrize("fractions", [False, True])
@pytest.mark.parametrize(
    ("own", "letterbox"),
    [(None, False), ((416, 416), False), ((640, 640), True), ((512, 320), True)],
)
def test_boxes_come_back_to_the_images_pixels(size, fractions, own, letterbox):
    centres = np.random.RandomState(0).rand(20, 2) * size
    sides = np.full((20, 2), (60, 40))
    own_size = np.array(own or size)
    zoom = min(own_size / size) if letterbox else own_size / size
    unit = own_size if fractions else 1
    sent = np.hstack([(centres - np.divide(size, 2)) * zoom + own_size / 2, sides * zoom])
    parameters = {"width": own[0], "height": own[1], "letterbox": letterbox} if own else {}
    rows = sent / np.resize(unit, 4)
    boxes, notes = read(*(detection(*row) for row in rows), size=size, **parameters)
    np.testing.assert_allclose(boxes[:, :4], np.hstack([centres - sides / 2, sides]), atol=1e-9)
    assert not notes


def test_a_tiny_box_in_the_corner_is_in_pixels_if_its_neighbours_are():
    boxes, _ = read(detection(0.5, 0.5, 1, 1), detection(50, 50, 10, 10))
    assert boxes[:, :4].tolist() == [[0, 0, 1, 1], [45, 45, 10, 10]]


@pytest.mark.parametrize("centre", [(480, 440), (900, 100)])
def test_a_box_of_a_larger_image_puts_its_whole_message_in_doubt(centre):
    boxes, notes = read(detection(50, 50, 10, 10), detection(*centre, 60, 60))
    assert boxes is None and f"{centre} lies outside the 640×360 image" in notes
    assert all(f"detections.{name}" in notes for name in ("width", "height", "letterbox"))


def test_a_box_in_the_padding_is_named_and_left_out_alone():
    inside, padding = detection(320, 320, 10, 10), detection(320, 600, 10, 10)
    boxes, notes = read(inside, padding, width=640, height=640, letterbox=True)
    assert boxes[:, :2].tolist() == [[315, 175]] and "(320, 600) lies outside" in notes


@pytest.mark.parametrize("parameters", [{"width": 416}, {"height": 416}, {"letterbox": True}])
def test_half_a_size_is_named(parameters):
    boxes, notes = read(detection(50, 50, 10, 10), **parameters)
    assert boxes is None and "needs both detections.width and detections.height" in notes


@pytest.mark.parametrize("layout", ["humble", "galactic", "noetic"])
@pytest.mark.parametrize(
    ("classes", "kept"),
    [("", [0, 1, 2, 3]), ("cup", [0]), (" Wine Glass, cup,", [0, 1]), ("41", [2]), ("dog", [])],
)
def test_only_the_wanted_classes_count_and_a_box_is_of_its_best(layout, classes, kept):
    guesses = [("Cup", "bowl"), ("wine glass", "cup"), (41, "cup")]
    sent = [
        detection(10 + n, 50, 20, 20, 0.8, 0.1, classes=names, layout=layout)
        for n, names in enumerate(guesses)
    ]
    boxes, notes = read(*sent, detection(13, 50, 20, 20, layout=layout), classes=classes)
    assert boxes[:, 0].tolist() == kept and not notes


def test_a_wanted_box_is_not_crowded_out():
    crowd = [detection(9, 9, 4, 4, 0.9, classes=["person"])] * 200
    boxes, _ = read(*crowd, detection(9, 9, 4, 4, 0.3, classes=["cup"]), classes="cup")
    assert boxes[:, 4].tolist() == [0.3]


@pytest.mark.parametrize(
    ("wanted", "given", "kind"),
    [("cup", "41", "numbers"), ("41", "cup", "names"), ("cup", "", "no classes")],
)
def test_classes_that_the_detector_can_never_give_are_named(wanted, given, kind):
    boxes, notes = read(detection(9, 9, 4, 4, 0.9, classes=[given]), classes=wanted)
    assert not len(boxes) and f"the detector gives {kind}" in notes
