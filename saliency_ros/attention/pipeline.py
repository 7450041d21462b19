"""One frame and its stamp in, one result out. The node, `Attention` and `saliency run` call this.

It reads no clock and knows no ROS: the same frames and stamps always give the same results.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial

import cv2
import numpy as np

from saliency_ros.attention.chooser import RECALL, Chooser
from saliency_ros.attention.clock import NOMINAL_STEP, FrameClock
from saliency_ros.attention.following import follow_head
from saliency_ros.attention.learned import LearnedCue
from saliency_ros.attention.marks import Kind
from saliency_ros.attention.memory import Memory
from saliency_ros.attention.observing import observe
from saliency_ros.attention.pace import Pace
from saliency_ros.attention.priority import Cues, prioritise
from saliency_ros.attention.result import Fixation, Result, Target, to_mono8
from saliency_ros.attention.senses import Senses
from saliency_ros.attention.steering import Steerer
from saliency_ros.attention.track import Track, towards
from saliency_ros.base.resize import resized
from saliency_ros.frames.frame import Frame, Steering
from saliency_ros.geometry.camera import Camera
from saliency_ros.maps import network
from saliency_ros.maps.compute import compute_map
from saliency_ros.motion.depth import object_depths
from saliency_ros.motion.view import View
from saliency_ros.parameters.settings import Settings

_MAX_JUMP = math.radians(6)  # by which the fixation moves in one frame without a shift
_MISSED = 0.3  # seconds for which a head counts after the network should have found it again
_REMEMBERED = 12.0  # seconds for which things out of sight keep their ids, at the least


class Pipeline:
    """The attention of one camera."""

    def __init__(self) -> None:
        self._clock, self._memory = FrameClock(), Memory()
        self._put_off: Callable[[], None] | None = None
        self._restart()

    def _restart(self) -> None:
        self._memory, self._chooser = Memory(self._memory.ids), Chooser()
        self._steerer, self._learned, self._lgoh = Steerer(), LearnedCue(), Pace()
        self._senses: Senses | None = None
        self._ray: np.ndarray = np.zeros(3)

    def step(self, frame: Frame, settings: Settings, steering: Iterable[Steering] = ()) -> Result:
        """Process the next frame, with the steering that has come since the last."""
        self.idle()
        height, width = frame.bgr.shape[:2]
        camera = frame.camera or Camera.from_fov(width, height, settings.camera.horizontal_fov)
        step = self._clock.tick(frame.stamp)
        if step is None:  # a bag has looped
            self._restart()
        if self._senses is None or self._senses.view.camera.shape != camera.shape:
            self._senses = Senses(camera)
        memory, chooser = self._memory, self._chooser
        now, step = self._clock.now, step or NOMINAL_STEP

        saliency, whole, sight, movement, motion = self._senses.sense(frame, camera, step, settings)
        view, grid = movement.view, motion.shape
        memory.advance(now, movement)
        if heads := self._learned.update(frame.bgr, movement, motion, now, step, settings):
            memory.mark(Kind.HEAD, heads, now + max(1 / settings.learned.rate, step) + _MISSED)
        if (held := chooser.target) and min(held.marks, default=None) is Kind.HEAD:
            follow_head(held, frame.bgr, camera)
        self._steerer.follow(frame.stamp, movement)
        for item in steering:
            self._steerer.take(item, frame, camera, memory, settings)
        weights = self._steerer.weights(grid, now, settings.bias.timeout)
        if sight.usable is not None:
            weights = sight.usable if weights is None else weights * sight.usable

        cues = Cues(saliency, resized(sight.bgr, grid), motion, self._learned.interest, weights)
        priority = prioritise(cues, settings)
        seen = observe(memory, priority, view, step, chooser.target, settings)
        chosen, shift = chooser.choose(seen, now, step, settings.attention)
        inhibition = settings.attention.inhibition
        memory.forget(max(RECALL * inhibition, _REMEMBERED), {chooser.target, chooser.left})

        listed = seen if chosen is None or chosen.strength else [*seen, chosen]
        if chosen:
            free = shift or Kind.REQUEST in chosen.marks
            last = movement.camera.rotation @ self._ray
            self._ray = chosen.ray if free else towards(last, chosen.ray, 1, _MAX_JUMP)
        rays = np.array([self._ray if track is chosen else track.ray for track in listed])
        targets, fixation = _targets(listed, rays.reshape(-1, 3), view, sight.inverse_depth), None
        if chosen:
            target = targets[listed.index(chosen)]
            fixation = Fixation(*target[:4], shift, *target[4:])
        inhibited = [t.region for t in seen if t is not chosen and now - t.visited < inhibition]

        self._put_off = partial(self._senses.digest, sight, movement, step, priority.labels, seen)
        slow = {}
        if settings.lgoh.enabled and self._lgoh.is_due(now, settings.lgoh.rate):
            slow["lgoh"] = cache(partial(_map_image, frame.bgr, replace(settings, method="lgoh")))
        return Result(
            *(frame, now, fixation, targets, camera),
            rotation=movement.camera.rotation.copy(),  # these two are the caller's to change
            motion=motion.copy(),
            priority=priority,
            inhibited=[region for region in inhibited if region >= 0],
            source=frame.bgr,
            settings=settings,
            made_map=saliency if whole else None,
            slow_maps=slow,
        )

    def idle(self) -> None:
        """Do now what the next step would begin with. The results are the same either way."""
        if self._put_off:
            work, self._put_off = self._put_off, None
            work()
        self._learned.run()


def _targets(
    tracks: list[Track], rays: np.ndarray, view: View, inverse_depth: np.ndarray | None
) -> list[Target]:
    """Describe tracks for users, and with depth, measure and remember their ranges."""
    camera = view.camera
    if inverse_depth is not None:
        radii = np.array([2 * min(track.extent) / view.cell for track in tracks])
        depths = object_depths(inverse_depth, view.small.pixels(rays), radii) * rays[:, 2]
        for track, nearness in zip(tracks, depths.tolist(), strict=True):
            if nearness > 0 and track.in_view and Kind.REQUEST not in track.marks:
                track.range = 1 / nearness
    pixels = camera.pixels(rays).clip(0, (camera.width - 1, camera.height - 1)).tolist()
    return [
        Target(
            *(u, v, ray, min(track.strength, 1.0), track.id, track.person),
            range=track.range if inverse_depth is not None and track.range > 0 else None,
        )
        for track, ray, (u, v) in zip(tracks, rays, pixels, strict=True)
    ]


def _map_image(bgr: np.ndarray, settings: Settings) -> np.ndarray:
    return to_mono8(compute_map(bgr, settings).values, bgr.shape)


def warm_up(settings: Settings) -> None:
    """Load the network, and compile or load the kernels that these settings need."""
    if settings.learned.model:
        network.load(settings.learned.model, settings.threads)
    scene = cv2.resize(np.random.RandomState(0).randint(0, 256, (8, 10, 3), np.uint8), (60, 48))
    pipeline = Pipeline()
    for stamp in (10**8, 2 * 10**8):
        frame = Frame(np.roll(scene, stamp // 10**8, 1), stamp, depth=np.ones((1, 1)))
        result = pipeline.step(frame, settings)
        for make in result.slow_maps.values():
            make()
