"""Pairing a camera's images with what comes beside them."""

import numpy as np
import pytest
from scenes import camera_info, discs, packed, stamped

from saliency_ros import InputError
from saliency_ros.frames.frame import Frame
from saliency_ros.frames.inbox import Inbox
from saliency_ros.geometry.camera import Camera

IMAGE = discs((80, 100))


def frame_of(inbox, stamp=1, frame_id="eye"):
    return inbox.frame(stamped(packed("bgr8", IMAGE), stamp, frame_id), False)


def inbox_with(*infos):
    inbox = Inbox()
    for focal, stamp, frame_id in infos:
        inbox.add_info(stamped(camera_info((320, 240), focal), stamp, frame_id))
    return inbox


def test_a_frame_takes_the_calibration_of_its_own_stamp_and_frame_id():
    inbox = inbox_with((100, 1, "eye"), (200, 2, "eye"), (300, 1, "other"))
    assert [frame_of(inbox, n).camera.intrinsics[0] for n in (1, 2, 3)] == [100, 200, 200]


def test_a_misnamed_calibration_serves_unless_it_is_another_cameras():
    inbox = inbox_with((100, 1, "link"))
    assert frame_of(inbox).camera.intrinsics[0] == 100
    frame_of(inbox, 2, "link")
    assert frame_of(inbox, 3).camera is None


@pytest.mark.parametrize("focal", [0, 1, np.nan])
def test_an_empty_calibration_falls_back_to_the_field_of_view_and_says_so(focal):
    frame = frame_of(inbox_with((focal, 1, "eye")))
    assert frame.camera is None and "horizontal_fov" in frame.notes["camera"]


def test_a_frame_is_checked_when_made():
    assert Frame(np.zeros((4, 5, 4), np.uint8)).bgr.shape == (4, 5, 3)
    with pytest.raises(InputError, match="camera"):
        Frame(IMAGE, 0, Camera.from_fov(10, 10, 1))


def test_of_two_cameras_on_one_topic_one_is_followed_until_it_dies():
    inbox = Inbox()

    def taken(frame_id):
        try:
            return frame_of(inbox, 0, frame_id).frame_id
        except InputError as error:
            assert "two cameras" in str(error)
            return "-"

    assert "".join(map(taken, "aabbcclrlrlr")) == "aabbcclrl-l-"
    assert "".join(map(taken, "r" * 31)) == "-" * 28 + "rrr"
