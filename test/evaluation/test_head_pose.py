"""The photos of Pointing'04, and the scores of `head_yaw` and `head_pitch` on them."""

import csv
import math

import cv2
import pytest
from skimage import data

from saliency_ros.evaluation.pointing import poses_in


@pytest.fixture
def folder(tmp_path):
    """One frontal portrait under four names."""
    for name in ("person01100+0+0", "person09100+0+0", "person09101+0-90", "person09102-60+15"):
        path = tmp_path / "set" / name[:8].title() / f"{name}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(path), data.astronaut()[:288, 32:416, ::-1])
        path.with_suffix(".txt").write_text(f"{path.name}\n\nFace\n193\n125\n90\n95\n")
    return tmp_path / "set"


def test_names_give_the_person_and_the_pose(folder):
    poses = poses_in(folder)
    assert [(pose.person, pose.held_out) for pose in poses] == [(1, False), *[(9, True)] * 3]
    assert (poses[-1].yaw, poses[-1].pitch) == (math.radians(15), math.radians(60))
    assert poses[-1].face() == (193, 125, 90, 95)


def test_only_held_out_people_and_small_tilts_are_scored(saliency, folder, tmp_path):
    assert saliency("eval", folder, "--held-out", "--out", tmp_path / "out")[0] == 0
    (row,) = csv.DictReader((tmp_path / "out/attention.csv").read_text("utf-8").splitlines())
    assert (row["attention on"], float(row["found"])) == ("person 9", 1)
    assert float(row["yaw error, °"]) == pytest.approx(45, abs=10)  # right once, and once 90° off
    assert row["facing in profile"] == row["facing from the front"]


def test_a_photo_without_its_face_box_is_refused(saliency, folder, tmp_path):
    (folder / "Person01/person01100+0+0.txt").write_text("Face")
    code, output = saliency("eval", folder, "--out", tmp_path / "out")
    assert code == 2 and "must end in a face's centre" in output
