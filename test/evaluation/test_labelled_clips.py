"""Videos with a table beside them: ids in a crowd, and the watched face of a conversation."""

import csv

import cv2
import numpy as np
import pytest
from scenes import discs

from saliency_ros.evaluation.identity import Identities, small_heads_found

BODIES = np.array([[0.0, 0, 40, 100], [200, 0, 40, 100]])
HEADS = np.array([[20.0, 8], [220, 8]])


def identity_figures(frames, heads=HEADS):
    identities = Identities()
    for ids in frames:
        identities.add(ids, heads[: len(ids)], ["a", "b"], BODIES)
    figures = identities.figures()
    return figures["IDF1"], figures["purity"]


def test_a_new_id_costs_idf1_and_a_swap_also_costs_purity():
    assert identity_figures([[1, 2]] * 4) == (1, 1)
    assert identity_figures([[1, 2]] * 3 + [[3, 4]]) == (0.75, 1)
    assert identity_figures([[1, 2]] * 3 + [[2, 1]]) == (0.75, 0.75)
    assert identity_figures([[1]] * 4) == (pytest.approx(2 / 3), 1)
    assert identity_figures([[]]) == (0, 0)
    assert identity_figures([[1, 2]], HEADS + np.array([[13, 0], [15, 0]]))[0] == 0.5


def test_a_small_head_counts_only_where_it_can_be_seen():
    found, missed, near = (100, 50, 50, 150), (200, 50, 50, 150), (300, 0, 150, 450)
    hidden, outside = (350, 50, 50, 150), (-40, 50, 50, 150)
    bodies = np.array([found, missed, near, hidden, outside], float)
    assert small_heads_found(np.array([(125, 62)]), bodies, (480, 640)) == [True, False]


@pytest.fixture
def evaluate(saliency, tmp_path):
    """Score a video of one disc at (80, 60) with these lines as its table."""
    (tmp_path / "clips").mkdir()
    codec = cv2.VideoWriter_fourcc(*"MJPG")
    video = cv2.VideoWriter(str(tmp_path / "clips/a.avi"), codec, 10, (320, 240))
    for _ in range(4):
        video.write(discs((80, 60)))
    video.release()

    def run(*lines, options=()):
        (tmp_path / "clips/a.csv").write_text("\n".join(lines))
        return saliency("eval", tmp_path / "clips", "--out", tmp_path / "out", *options)

    return run


def last_row(out):
    row = list(csv.DictReader((out / "attention.csv").read_text("utf-8").splitlines()))[-1]
    return {name: float(value) for name, value in row.items() if name != "attention on"}


@pytest.mark.parametrize("scale", [(1, 1), (320, 240)])
def test_only_frames_with_viewers_count(evaluate, tmp_path, scale):
    rows = [
        f"{frame},{face},{u / scale[0]},{v / scale[1]},{40 / scale[0]},{viewers}"
        for frame, watching in enumerate([(0, 0), (9, 1), (5, 5), (2, 8)])
        for face, (u, v), viewers in zip("ab", [(80, 60), (240, 180)], watching, strict=True)
    ]
    assert evaluate("frame,face,u,v,size,viewers", *rows)[0] == 0
    figures = last_row(tmp_path / "out")
    assert figures["on the watched face"] == figures["on the watched face, turning"] == 0.667


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["frame,id,x,y,width,height", "4,1,5,5,20,60"], "labels frame 4, but a.avi has only 4"),
        (["frame,id,x,y,width,height", "0,1,5,5,20,60", "0,1,9,5,20,60"], "the id 1 twice"),
        (["frame,id,x,y,width,height", "0.04,1,5,5,20,60"], "counted from 0"),
        (["frame,id,x,y,width,height", "0,1,5,5,20,0"], "no width or no height"),
        (["0,1,5,5,20,60"], "needs a header line"),
    ],
)
def test_a_table_that_does_not_fit_its_video_is_refused(evaluate, lines, cause):
    code, output = evaluate(*lines)
    assert code == 2 and cause in output


def test_a_face_that_is_not_found_counts_as_silent(evaluate, tmp_path):
    rows = [f"{frame},a,80,60,40,{frame % 2},3" for frame in range(4)]
    assert evaluate("frame,face,u,v,size,speaking,viewers", *rows)[0] == 0
    figures = last_row(tmp_path / "out")
    assert (figures["speaking AUC"], figures["speakers with speech"]) == (0.5, 0)


def test_stills_need_a_long_silence(evaluate):
    code, output = evaluate("frame,face,u,v,size,speaking", "3,a,80,60,40,0", options=["--stills"])
    assert code == 2 and "is silent for 4 s" in output


def test_frozen_faces_never_speak_and_mostly_fade_and_still_listeners_live(
    saliency, data, tmp_path
):
    assert saliency("eval", data / "conversations", "--stills", "--out", tmp_path)[0] == 0
    mean = last_row(tmp_path)
    assert max(mean[f"speech, {name}"] for name in ("bands", "stripes", "aliasing")) <= 0.02
    assert mean["alive, sitting still"] >= 0.9 and mean["alive, poster, walking"] < 0.5


@pytest.mark.parametrize(
    ("clip", "purity"), [("mall", 0.95), ("walkers/arcade.mp4", 0.95), ("walkers/square.mp4", 0.93)]
)
def test_ids_stay_on_one_person(saliency, data, tmp_path, clip, purity):
    assert saliency("eval", data / clip, "--out", tmp_path)[0] == 0
    figures = last_row(tmp_path)
    assert figures["IDF1"] >= 0.6 and figures["purity"] >= purity


def test_attention_is_on_the_speaker_also_while_the_camera_turns(saliency, data, tmp_path):
    assert saliency("eval", data / "conversations", "--out", tmp_path)[0] == 0
    mean = last_row(tmp_path)
    for camera in ("", ", turning"):
        assert mean[f"on the watched face{camera}"] >= (0.75 if camera else 0.77)
        assert mean[f"shifts a minute{camera}"] <= 35
    assert mean["speaking AUC"] >= 0.89


def test_nine_in_ten_shown_things_get_their_look(saliency, data, tmp_path):
    arguments = (data / "conversations", "--shown", data / "asd", "--out", tmp_path)
    assert saliency("eval", *arguments)[0] == 0
    mean = last_row(tmp_path)
    assert mean["looked at within 1 s"] >= 0.9 and mean["within 1 s, of all"] >= 0.8
    assert min(mean["time on the thing"], mean["time on people"]) >= 0.3
