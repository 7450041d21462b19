"""A camera that turns and travels, with and without depth and poses."""

from itertools import islice

import cv2
import numpy as np
import pytest
from scenes import BLUE, RED, clutter, discs, near, panning, play, stream, wall

from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.evaluation.behaviour import played
from saliency_ros.evaluation.walking import Walk, score_walk
from saliency_ros.frames.frame import Frame
from saliency_ros.geometry.rotations import head_rotation
from saliency_ros.motion.egomotion import angle
from saliency_ros.parameters.settings import Settings
from saliency_ros.simulation.head import Head, HeadSettings
from saliency_ros.simulation.scene import Diorama, Thing, drawn_scene, photo_scene


def walking(scene, speed, count, rate=30):
    head = Head(scene, HeadSettings(walk=speed))
    for n in range(count):
        head.advance(n / rate)
        yield head.look(), head.depth(), head.pose()


@pytest.fixture(scope="module")
def walk():
    return list(walking(photo_scene(clutter((600, 800))), 0.8, 40))


@pytest.mark.slow
@pytest.mark.parametrize("flicker", [0, 0.25])
def test_panning_blur_and_exposure_are_not_motion(flicker):
    views = panning(photo_scene(clutter((600, 800))), [(4, 2), (-22, -8), (10, 5)], 14)
    exposed = [
        cv2.convertScaleAbs(image, alpha=1 - flicker * (n % 3 == 0))
        for n, (_, image) in enumerate(views)
    ]
    assert max(result.motion.max() for result in play(exposed)) < 0.2


def test_a_panned_real_photo_yields_no_motion_target(data):
    failed = []
    for path in sorted(data.glob("osie*/images/*")):
        views = panning(photo_scene(cv2.imread(str(path))), [(4, 2), (-16, -8)], 9)
        results = play([image for _, image in views], learned__weight=0, people__weight=0)
        failed += [path.name] * any(r.moving for item in results for r in item.priority.regions)
    assert not failed


@pytest.mark.parametrize("depth", [False, True])
def test_parallax_is_not_motion_but_a_thing_that_crosses_is(walk, depth):
    def known(n):
        return {"depth": walk[n][1]} if depth else {}

    images = [image.copy() for image, *_ in walk]
    for n, image in enumerate(images[25:]):
        image[170:330, 100 + 12 * n : 180 + 12 * n] = clutter((160, 80), 1, 60)
    results = stream(images, 30, known)
    assert max(result.motion.max() for result in results[:25]) < 0.25
    assert near(results[34].fixation, (140 + 12 * 9, 250), 80)


def test_depth_tells_travel_from_turning(walk):
    results = stream([image for image, *_ in walk], 30, lambda n: {"depth": walk[n][1]})
    turned = np.linalg.multi_dot([result.rotation for result in results[30::-1]])
    assert np.degrees(angle(turned)) < 1


@pytest.mark.slow
def test_the_same_turn_is_found_at_any_frame_rate():
    views = list(panning(photo_scene(clutter((600, 800))), [(15, 5)], 40))
    for rate in (30, 200):
        results = stream([image for _, image in views], rate)
        turned = np.linalg.multi_dot([result.rotation for result in results[::-1]])
        assert np.degrees(angle(head_rotation(*views[-1][0]) @ turned)) < 1


@pytest.mark.parametrize("kind", [np.uint16, np.float32, np.float64])
@pytest.mark.parametrize("fault", ["none", "hole", "beside"])
def test_the_range_is_the_things_own(kind, fault):
    image = discs((240, 60), radius=14)
    depth = np.where(image[..., 0] < 100, 1.5, 4.0)
    if fault == "hole":
        depth[52:68, 232:248] = 0 if kind == np.uint16 else np.nan
    depth = np.roll(depth, 13 * (fault == "beside"), 1)[::2, ::2]
    depth = (depth * (1000 if kind == np.uint16 else 1)).astype(kind)
    fixation = stream([image], steer=lambda n: {"depth": depth})[0].fixation
    assert fixation.range * fixation.ray[2] == pytest.approx(1.5, 0.01)


@pytest.mark.parametrize("value", [0, np.nan, np.inf, -1])
def test_without_a_reading_there_is_no_range(value):
    results = stream([discs((240, 60))] * 2, steer=lambda n: {"depth": np.full((3, 4), value, "f")})
    assert results[1].fixation.range is None
    assert stream([discs((240, 60))])[0].fixation.range is None


def test_depth_from_the_frame_before_is_carried_along():
    backdrop = photo_scene(clutter((1000, 1000), depth=4))._backdrop
    views = [
        image for _, image in panning(Diorama(backdrop, (Thing(0, 0, 1, RED, 48),)), [(20, 0)], 12)
    ]
    pipeline, depths = Pipeline(), [np.where(image[..., 0] < 80, 1.0, 3.0) for image in views]
    for n in range(1, 12):
        frame = Frame(views[n], (n + 60) * 10**8 // 3, depth=depths[n - 1])
        frame.depth_stamp = (n + 59) * 10**8 // 3
        assert pipeline.step(frame, Settings()).fixation.range < 1.2 or n == 1


def test_poses_keep_the_memory_through_a_turn_that_cannot_be_seen():
    image, turned = discs((80, 100), (240, 100, BLUE)), np.eye(4)
    turned[:3, :3] = head_rotation(1.5, 0)
    images, poses = [image] * 15 + [wall()] * 60 + [image] * 2, [np.eye(4), turned, np.eye(4)]
    results = stream(images, 30, lambda n: {"pose": poses[(n >= 15) + (n >= 75)]})
    assert {t.id for t in results[14].targets} == {t.id for t in results[-1].targets}
    assert results[15].rotation == pytest.approx(turned[:3, :3].T)
    assert max(result.motion.max() for result in results) < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("knows", [("depth",), ("depth", "pose")])
def test_a_thing_that_was_walked_past_is_known_again(knows):
    scene = Diorama(drawn_scene()._backdrop, (Thing(18, 0, 3, RED, 48), Thing(-15, 0, 3, BLUE, 48)))
    steps = list(walking(scene, 1.2, 56, 15))
    given = [{"depth": depth, "pose": pose} for _, depth, pose in steps]
    results = stream([s[0] for s in steps], 15, lambda n: {k: given[n][k] for k in knows})
    assert len(results[28].targets) == 1
    assert {t.id for t in results[0].targets} == {t.id for t in results[-1].targets}


def test_the_real_walk(data):
    figures = score_walk(Walk(data / "rgbd/kitchen_0"), Settings())
    assert figures["frames with motion"] <= 0.03
    assert figures["frames with a head"] <= 0.02
    assert figures["°/s off, depth"] < 1.5
    assert figures["within 15 cm"] >= 0.9
    assert figures["walker in 0.3 s"] >= 0.8


@pytest.mark.slow
@pytest.mark.parametrize("every", [-1, 2, -2])
def test_the_kitchen_is_still_backwards_and_at_half_the_rate(data, every):
    frames = list(Walk(data / "rgbd/kitchen_0").frames())[::every]
    for n, frame in enumerate(frames):
        frame.stamp = 10**9 + abs(every) * n * 10**9 // 30
    assert np.mean([result.motion.max() > 0.25 for result in played(frames, Settings())]) < 0.03


def test_slow_and_fast_cameras_shift_alike(data):
    walk = Walk(data / "rgbd/kitchen_0")
    slow, fast = (
        sum(r.fixation.shift for r in played(islice(walk.frames(), 0, None, every), Settings()))
        for every in (4, 1)
    )
    assert 0.65 < slow / fast < 1.5
