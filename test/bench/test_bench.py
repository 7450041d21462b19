"""The benchmark's tables. Their figures are only checked for being figures."""

import cv2
import pytest
from scenes import discs

from saliency_ros.bench import speed
from saliency_ros.parameters.methods import LIVE_METHODS, METHODS


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setattr(speed, "SIZES", ((48, 64), (96, 128)))
    monkeypatch.setattr(speed, "_ROUNDS", 1)


def rows(output):
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in output.splitlines()]
    return {row[0]: row[1:] for row in cells if row}


@pytest.mark.parametrize(("part", "methods"), [("maps", METHODS), ("memory", LIVE_METHODS)])
def test_every_method_has_a_figure_at_every_size(saliency, part, methods):
    code, output = saliency("bench", "--only", part)
    assert code == 0, output
    for method in methods:
        assert [float(cell) > 0 for cell in rows(output)[method]] == [True, True]


def test_accuracy_against_time(saliency, tmp_path):
    photo = discs((80, 60), radius=30)
    mask = (photo[..., 0] < 100) * 255
    for folder, image in (("images", photo), ("masks", mask.astype("uint8"))):
        (tmp_path / "set" / folder).mkdir(parents=True)
        cv2.imwrite(str(tmp_path / "set" / folder / "disc.png"), image)
    code, output = saliency("bench", "--accuracy", tmp_path / "set", "--out", tmp_path / "out")
    assert code == 0, output
    assert float(rows(output)["rcs, max_side 640"][1]) > 0.9 > float(rows(output)["centre blob"][1])
    assert cv2.imread(str(tmp_path / "out/accuracy_against_time.png")).std() > 10


def test_saliency_run_is_timed(saliency):
    code, output = saliency("bench", "--only", "run", "--seconds", 1)
    assert code == 0, output
    assert all(float(cell) > 0 for cell in rows(output)["4 s of H.264, with the overlay video"][:3])
