"""The measures of whether everyone is found."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from saliency_ros import InputError
from saliency_ros.evaluation import finding
from saliency_ros.evaluation.datasets import Dataset
from saliency_ros.evaluation.splits import split_of
from saliency_ros.parameters.settings import Settings
from saliency_ros.simulation.head import Head
from saliency_ros.simulation.room import room_scene


def test_each_person_and_each_box_count_once():
    people = [SimpleNamespace(u=u, v=10) for u in (3, 9, 19, 90)]
    boxes = np.array([(0, 0, 20, 20), (12, 0, 20, 20), (50, 0, 20, 20)], float)
    assert finding.match(people, boxes).tolist() == [1, 2, -1]
    assert finding.match([], boxes).tolist() == [-1] * 3


def test_the_area_under_the_roc_counts_ties_half():
    assert finding.area_under_roc(np.array([1, 0.5]), np.array([0.5, 0])) == 0.875


def test_facing_is_read_where_the_table_has_it(tmp_path):
    (tmp_path / "images").mkdir()
    photo = tmp_path / "images/a.png"
    cv2.imwrite(str(photo), np.zeros((50, 50, 3), np.uint8))
    rows = ["a;1;1;9;9;Front", "a;900;1;9;9;front", "a;2;1;9;9;side", "a;3;1;9;9;"]
    for last, fronts in (("Facing", [1, -1, 0]), ("note", [0, 0, 0])):
        (tmp_path / "heads.csv").write_text("\n".join([f"image;x;y;width;height;{last}", *rows]))
        assert Dataset(tmp_path).heads_with_facing(photo)[:, 4].tolist() == fronts


def test_groups_are_scored_apart_and_only_on_held_out_faces(tmp_path):
    room = Head(room_scene()).look()
    (tmp_path / "fair_face").mkdir()
    cv2.imwrite(str(tmp_path / "room.png"), np.full((48, 64, 3), 170, np.uint8))
    lines = ["file,race"]
    for number in range(30):
        group, face = [("faces", room[165:240, 165:240]), ("walls", room[:75, :75])][number % 2]
        cv2.imwrite(str(tmp_path / f"fair_face/{number}.png"), face)
        lines.append(f"{number}.png,{group}")
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    figures = finding.score_groups(tmp_path / "labels.csv", [tmp_path / "room.png"], Settings())
    assert {group: row["found"] for group, row in figures.items()} == {"faces": 1, "walls": 0}
    held_out = sum(split_of(f"{number}.png") == "test" for number in range(30))
    assert sum(row["faces"] for row in figures.values()) == held_out
    with pytest.raises(InputError, match="columns file and race"):
        finding.score_groups(tmp_path / "room.png", [], Settings())


def test_held_out_crowds_are_found_about_as_the_figures_say(data):
    crowd = Dataset(data / "crowd", held_out=True)
    photos = ((cv2.imread(str(path)), crowd.heads_with_facing(path)) for path in crowd.images)
    figures = finding.score_crowds(photos, Settings())
    assert figures["found, 16 to 24 px"] >= 0.66
    assert figures["found, 24 to 40 px"] >= 0.78
    assert figures["precision"] >= 0.88
    assert figures["facing AUC"] >= 0.89
    assert min(figures[f"first on a head, {how}"] for how in ("on its side", "upside down")) >= 0.9
