import csv

import cv2
import numpy as np
import pytest
from scenes import clutter, discs

from saliency_ros.evaluation.splits import split_of
from saliency_ros.simulation.head import Head, HeadSettings
from saliency_ros.simulation.scene import drawn_scene

PLACES = [(80, 60), (240, 100), (160, 180)]


def mask_at(place):
    return (discs(place, radius=30)[..., 0] < 100).astype(np.uint8)


@pytest.fixture
def dataset(tmp_path):
    for folder in ("images", "masks"):
        (tmp_path / "set" / folder).mkdir(parents=True)
    for n, place in enumerate(PLACES):
        cv2.imwrite(
            str(tmp_path / f"set/images/{n}.png"),
            discs(place, background=clutter(seed=n), radius=30),
        )
        cv2.imwrite(str(tmp_path / f"set/masks/{n}.png"), 255 * mask_at(place))
    return tmp_path / "set"


@pytest.fixture
def score(saliency, tmp_path):
    def figures(dataset, *arguments):
        code, figures.output = saliency(
            "eval", dataset, "--out", tmp_path / "out", "--overwrite", *arguments
        )
        assert code == 0, figures.output
        with (tmp_path / "out/scores.csv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        return {row.pop("method"): {k: float(v) for k, v in row.items() if v} for row in rows}

    return figures


RCS_ALONE = ("--method", "rcs", "--no-baselines")


def test_known_maps_get_known_scores(score, dataset, tmp_path):
    (tmp_path / "halves").mkdir()
    for n, (x, y) in enumerate(PLACES):
        half = mask_at((x, y)) * 255
        half[:, x:] = 0
        cv2.imwrite(str(tmp_path / f"halves/{n}.png"), half)
    maps = ("--maps", dataset / "masks", "--maps", tmp_path / "halves")
    perfect, half = score(dataset, *maps, "--no-baselines").values()
    assert (perfect["max F"], perfect["MAE"], perfect["ROC area"], perfect["pointing"]) == (
        1,
        0,
        1,
        1,
    )
    assert half["max F"] == half["adaptive F"] == pytest.approx(1.3 * 0.5 / 0.8, abs=0.01)
    assert (half["F1 intermeans"], half["ROC area"]) == pytest.approx((2 / 3, 0.75), abs=0.01)


@pytest.mark.slow
def test_baselines_studies_and_pictures(score, dataset, tmp_path):
    studies = [
        f"--study={name}" for name in ("noise", "delta", "distance", "sift", "local", "parts")
    ]
    figures = score(dataset, "--method", "rcs", "--every", 3, *studies)
    assert {"centre blob", "frequency-tuned", "Saliency Filters", "rcs, noise 0.4"} < set(figures)
    assert len(figures) >= 21
    for picture in ("scores", "curves", "contact_sheet"):
        assert cv2.imread(str(tmp_path / f"out/{picture}.png")).std() > 10


@pytest.mark.slow
@pytest.mark.parametrize(("suffix", "top"), [("BMP", 255), ("Png", 1), ("jpg", 255), ("JPEG", 255)])
def test_masks_as_people_save_them(score, dataset, suffix, top):
    expected = score(dataset, *RCS_ALONE)
    for n, place in enumerate(PLACES):
        (dataset / f"masks/{n}.png").unlink()
        mask = top * mask_at(place)
        mask[5, 5:9] = 40
        cv2.imwrite(str(dataset / f"masks/{n}.{suffix}"), mask)
    assert score(dataset, *RCS_ALONE) == expected


@pytest.mark.slow
def test_a_mask_may_be_white_on_transparent_but_not_class_labels(score, dataset):
    expected = score(dataset, *RCS_ALONE)
    mask = mask_at(PLACES[0])
    cv2.imwrite(str(dataset / "masks/0.png"), np.dstack([*[0 * mask + 255] * 3, 255 * mask]))
    assert score(dataset, *RCS_ALONE) == expected
    cv2.imwrite(str(dataset / "masks/0.png"), cv2.circle(15 * mask, PLACES[0], 31, 255, 2))
    score(dataset, *RCS_ALONE)
    assert "0.png: its mask holds class labels, such as 15" in score.output


@pytest.mark.slow
def test_unusable_masks_are_named_and_counted(score, dataset):
    for n in (3, 4, 5):
        cv2.imwrite(str(dataset / f"images/{n}.png"), clutter())
    cv2.imwrite(str(dataset / "masks/4.png"), np.zeros((240, 320), np.uint8))
    cv2.imwrite(str(dataset / "masks/5.png"), np.full((24, 32), 255, np.uint8))
    score(dataset, *RCS_ALONE)
    for line in ("3.png: it has no mask", "4.png: its mask is empty", "5.png: its mask is 32×24"):
        assert line in score.output
    assert "3 images scored, 3 skipped" in score.output


def test_fixations_as_people_save_them(score, saliency, dataset):
    (dataset / "masks").rename(dataset / "unused")
    lines = [
        "image,order,x,y",
        "0.png,0,5,5",
        *(f"{n}.png,1,{x}.5,{y}" for n, (x, y) in enumerate(PLACES)),
    ]
    table = dataset / "fixations.csv"
    table.write_text("\n".join(lines))
    expected = score(dataset, *RCS_ALONE)
    assert expected["rcs"]["NSS"] > 3
    saved = "\r\n".join(["My study", "", lines[0].upper(), *lines[2:], ""])
    table.write_text(saved.replace(",", ";").replace(".5", ",5"), "utf-8-sig")
    assert score(dataset, *RCS_ALONE) == expected
    table.write_text("\n".join([*lines, "1.png,1,12,5,40"]))
    assert "line 6" in saliency("eval", dataset, "--out", dataset / "out")[1]


def test_fixations_as_fractions_or_outside_the_image_are_named(score, dataset):
    (dataset / "masks").rename(dataset / "unused")
    rows = [(n, x + 0.5, y + 0.5) for n, (x, y) in enumerate(PLACES)] + [(1, 350, 9), (7, 9, 9)]
    figures = []
    for width, height in ((1, 1), (320, 240)):
        lines = [f"{n}.png,{x / width},{y / height}" for n, x, y in rows]
        (dataset / "fixations.csv").write_text("\n".join(["image,x,y", *lines]))
        figures.append(score(dataset, *RCS_ALONE))
        assert "1 of 4 fixations lie outside their image, first in 1.png" in score.output
        assert "such as 7.png" in score.output
        assert ("taken as fractions" in score.output) == (width > 1)
    assert figures[0] == figures[1]


# Just under what these subsets score, which is not what the whole sets do.
FLOORS = {
    "asd": {"rcs": 0.76, "lgoh": 0.81, "figure_ground": 0.89},
    "ecssd": {"figure_ground": 0.67},
    "osie": {"figure_ground": 1.2},
}


@pytest.mark.parametrize("name", FLOORS)
def test_accuracy_floors_on_every_fifth_image(score, data, name):
    methods = [f"--method={method}" for method in FLOORS[name]]
    figures = score(data / name, *methods, "--every", 5, "--no-baselines")
    for method, floor in FLOORS[name].items():
        assert figures[method]["NSS" if name == "osie" else "max F"] >= floor
    if name == "asd":
        assert figures["lgoh"]["MAE"] <= 0.13


def test_figure_ground_points_at_halved_objects_as_well_as_rcs(score, data):
    figures = score(
        data / "asd", *RCS_ALONE, "--method", "figure_ground", "--halve-objects", "--every", 3
    )
    assert figures["figure_ground"]["pointing"] >= figures["rcs"]["pointing"]


def test_attention_finds_the_moving_object(score, data):
    figures = score(data / "davis", *RCS_ALONE)
    assert figures["attention on rcs"]["pointing"] >= 0.78 > figures["rcs"]["pointing"]


def attention_figures(saliency, dataset, out, *arguments):
    code, output = saliency("eval", dataset, "--out", out, *arguments)
    assert code == 0, output
    rows = csv.DictReader((out / "attention.csv").read_text("utf-8").splitlines())
    return {row.pop("attention on"): {k: float(v) for k, v in row.items() if v} for row in rows}


@pytest.mark.slow
def test_head_boxes_are_scored(saliency, tmp_path):
    (tmp_path / "set/images").mkdir(parents=True)
    cv2.imwrite(str(tmp_path / "set/images/a.png"), discs((80, 60), (240, 180)))
    cv2.imwrite(str(tmp_path / "set/images/b.png"), discs((160, 120)))
    rows = ["Image;x;y;width;height", "a.png;60;40;40;40", "a.png;220;160;40;40", "b;10;10;20,5;20"]
    (tmp_path / "set/heads.csv").write_text("\r\n".join(rows), "utf-8-sig")
    figures = attention_figures(saliency, tmp_path / "set", tmp_path / "out")["set"]
    assert (figures["first on a head"], figures["near an edge"]) == (0.5, 0.5)
    assert (figures["time on heads"], figures["heads visited"]) == (1, 1)
    assert figures["jumps without a shift"] == 0 < figures["shifts a minute"]


def test_held_out_takes_only_the_test_split(score, dataset):
    for n in range(20):
        cv2.imwrite(str(dataset / f"images/more{n}.png"), discs(PLACES[0]))
        cv2.imwrite(str(dataset / f"masks/more{n}.png"), mask_at(PLACES[0]))
    count = sum(split_of(path.name) == "test" for path in (dataset / "images").iterdir())
    score(dataset, "--held-out", *RCS_ALONE)
    assert 0 < count < 8 and f"{count} images scored" in score.output


@pytest.mark.slow
def test_a_folder_of_videos_and_a_walk_are_scored(saliency, tmp_path):
    head, poses = Head(drawn_scene(0, np.inf), HeadSettings(walk=0.5)), []
    for name in ("walk/images", "walk/depth", "videos"):
        (tmp_path / name).mkdir(parents=True)
    video = cv2.VideoWriter(
        str(tmp_path / "videos/a.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 10, (640, 480)
    )
    for n in range(22):
        head.advance(n / 10)
        video.write(image := head.look())
        cv2.imwrite(str(tmp_path / f"walk/images/{n}.jpg"), image)
        cv2.imwrite(str(tmp_path / f"walk/depth/{n}.png"), (head.depth() * 1000).astype(np.uint16))
        poses.append(",".join(map(str, (1 + n / 10, *head.pose()[:3, 3], 0, 0, 0, 1))))
    video.release()
    (tmp_path / "walk/poses.csv").write_text("\n".join(["stamp,x,y,z,qx,qy,qz,qw", *poses]))
    (tmp_path / "walk/camera.csv").write_text("fx,fy,cx,cy\n554.3,554.3,319.5,239.5")
    walk = attention_figures(saliency, tmp_path / "walk", tmp_path / "one")["walk"]
    assert walk["within 15 cm"] == 1 and walk["°/s off, depth"] < 2
    footage = attention_figures(saliency, tmp_path / "videos", tmp_path / "two")["a.avi"]
    assert footage["frames with a head"] == 0 and 50 < footage["shifts a minute"] < 90
