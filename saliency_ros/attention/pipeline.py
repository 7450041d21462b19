"""One frame and its stamp in, one result out. The node, `Attention` and `saliency run` call this.

It reads no clock and knows no ROS: the same frames and stamps always give the same results.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial

import cv2
import numpy as np

from saliency_ros.attention.choosing.chooser import Chooser
from saliency_ros.attention.choosing.follow import FollowPolicy
from saliency_ros.attention.choosing.situation import RECALL
from saliency_ros.attention.clock import FrameClock, Tick
from saliency_ros.attention.events import Event, Events
from saliency_ros.attention.interest.rating import Rater
from saliency_ros.attention.pace import Pace
from saliency_ros.attention.result import Result, to_mono8
from saliency_ros.attention.sensing.heads import Heads
from saliency_ros.attention.sensing.observations import Source
from saliency_ros.attention.sensing.ranges import ranges_of
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.sensing.schedule import Schedule
from saliency_ros.attention.sensing.senses import Senses
from saliency_ros.attention.sensing.shown import Shown
from saliency_ros.attention.sensing.steering import Steerer
from saliency_ros.attention.sensing.templates import check_thing, find_head
from saliency_ros.attention.sensing.things import report_regions
from saliency_ros.attention.targets import fixation_of
from saliency_ros.attention.tracking.tracker import Ids, Tracker
from saliency_ros.base.errors import InputError
from saliency_ros.frames.frame import Follow, Frame, Reach, Steering
from saliency_ros.frames.stereo import PAIR_NOTE, looks_like_a_pair
from saliency_ros.geometry.camera import Camera
from saliency_ros.maps import network
from saliency_ros.maps.compute import compute_map
from saliency_ros.motion.movement import Movement
from saliency_ros.parameters.settings import Settings

_PAIR_CHECKS = 0.5  # a second
_SLOW = 0.09  # seconds between frames, from which what a frame shows cannot wait for the next


class Pipeline:
    """The attention of one camera.

    It answers first: a step finds only the camera's turn and the attended head, and then chooses.
    All else that the frame shows is found by `idle`, and counts from the next frame.
    """

    def __init__(self) -> None:
        self._clock = FrameClock()
        self._ids = Ids()
        self._follow = FollowPolicy()
        self._events = Events()
        self._put_off: tuple[Scene, Senses] | None = None
        self._doubted_steering: list[Steering] = []  # what came with a frame whose stamp is doubted
        self._restart()

    def _restart(self) -> None:
        self._senses: Senses | None = None
        self._scene: Scene | None = None  # of the last frame
        self._schedule = Schedule()
        self._heads = Heads()
        self._shown = Shown()
        self._steerer = Steerer()
        self._tracker = Tracker(self._ids)
        self._rater = Rater()
        self._chooser = Chooser(self._ids, self._follow)
        self._lgoh = Pace()
        self._pair_check = Pace()
        self._paired = False  # whether the frames look like two eyes side by side

    @property
    def last_id(self) -> int:
        """The highest id that has been given."""
        return self._ids.last

    def step(self, frame: Frame, settings: Settings, steering: Iterable[Steering] = ()) -> Result:
        """Process the next frame, with the steering that has come since the last."""
        self.idle()
        frame.keep_one_eye(settings.camera.stereo)
        tick, steering = self._advance(frame, [frame.seen(item) for item in steering])
        height, width = frame.bgr.shape[:2]
        camera = frame.camera or Camera.from_fov(width, height, settings.camera.horizontal_fov)
        if self._senses is None or self._senses.view.camera.shape != camera.shape:
            self._senses = Senses(camera, self._senses)
        senses = self._senses

        scene = senses.glimpse(frame, camera, self._clock.now, tick.step, settings)
        self._steerer.note_turn(scene)
        if not Heads.are_wanted(settings):
            self._tracker.drop(Source.HEAD)
            senses.learned = None
        gone = self._predict(scene)
        if any(t.abandoned and t.place.in_view and not t.missed for t in self._tracker.tracks):
            self._schedule.hurry(scene.now)  # a region may take over from a box that has ended
        if gone or scene.span is None or scene.movement.seconds >= _SLOW:
            scene, flow = self._begin_survey(scene, senses)
            self._read_people(
                scene, senses, looking=self._heads.is_due(scene, self._tracker.tracks)
            )
            self._steer(frame, scene, steering)  # a box prefers a head, and hides a thing
            self._end_survey(scene, senses, flow, hurried=gone)
        else:
            self._steer(frame, scene, steering)
            self._put_off = scene, senses

        if self._paired and not frame.eye:
            frame.notes["camera.stereo"] = PAIR_NOTE

        tracks = self._tracker.tracks
        bias = self._steerer.weights(scene)
        in_range = self._chooser.in_range(scene, tracks)
        candidates = self._rater.rate(scene, in_range, bias, self._chooser.attended)
        blank = not senses.survey.priority.cues.saliency.salient
        decision = self._chooser.choose(scene, tracks, candidates, blank)
        slow_maps = {}
        if settings.lgoh.enabled and self._lgoh.is_due(scene.now, settings.lgoh.rate):
            lgoh = replace(settings, method="lgoh")
            slow_maps["lgoh"] = cache(partial(_map_image, frame, lgoh))
        return Result(
            frame=frame,
            fixation=decision and fixation_of(scene, candidates, decision),
            events=self._events.of(tracks, self._rater.engagement.scores),
            source=frame.bgr,
            following=self._follow.status,
            slow_maps=slow_maps,
            stamp_doubted=tick.doubted,
            _scene=scene,
            _survey=senses.survey,
            _tracks=tracks,
            _scores=dict(self._rater.engagement.scores),
            _faces=self._rater.engagement.faces,
            _candidates=candidates,
            _visits=self._chooser.visits,
        )

    def closing_events(self) -> list[Event]:
        """Let everyone leave, since no more frames will come."""
        return self._events.of((), {})

    def idle(self) -> None:
        """Do now what the next step would begin with. The results are the same either way."""
        if self._put_off is None:
            return
        scene, senses = self._put_off
        self._put_off = None
        attended = self._tracker.get(self._chooser.attended)
        pursuing = attended is not None and attended.restless(scene.now)
        looking = self._heads.is_due(scene, self._tracker.tracks)
        bias = self._steerer.weights(scene)
        # The network's map is carried along from this frame, so a moving camera must survey it.
        moving = scene.span is None or scene.span.changed is None
        if (looking and moving) or self._schedule.motion_is_due(scene, senses, bias, pursuing):
            scene, flow = self._begin_survey(scene, senses)
            self._read_people(scene, senses, looking)
            self._end_survey(scene, senses, flow)
        else:
            self._read_people(scene, senses, looking)

    def _advance(self, frame: Frame, steering: list[Steering]) -> tuple[Tick, list[Steering]]:
        """Move the clock on, and return the steering for this frame.

        A gap or a restart that shows a frame late would end that frame's steering, so it is
        taken again.
        """
        tick = self._clock.tick(frame.stamp, frame.after_pause)
        if self._clock.complaint:
            frame.notes["stamps"] = self._clock.complaint
        if tick.restarted:
            self._follow.stop("the stamps went back")
            self._restart()
        again = self._doubted_steering
        self._doubted_steering = steering if tick.doubted else []
        return tick, [*again, *steering]

    def _predict(self, scene: Scene) -> bool:
        """Move the tracks on and find the attended one. Tell whether there is none to go on."""
        last, self._scene = self._scene, scene
        attended = self._chooser.attended
        before = self._tracker.get(attended)
        self._tracker.predict(scene.now, scene.movement)
        track = self._tracker.get(attended)
        if track and track.abandoned and not track.missed:
            return True
        if not (last and before and track and track.in_sight) or scene.movement.seconds >= _SLOW:
            return attended is None and not (self._chooser.resting or scene.unchanged)
        if scene.unchanged and track.standing:
            return False
        ray, gone = None, False
        if track.source is Source.HEAD:
            ray = find_head(scene, track, self._tracker.tracks)
        elif track.source is Source.REGION and scene.steady:
            ray, gone = check_thing(scene, track, last, before)
        if ray is not None:
            self._tracker.pin(track, ray)
        return gone and not track.restless(scene.now)

    def _steer(self, frame: Frame, scene: Scene, steering: Iterable[Steering]) -> None:
        """Take what other nodes have sent. The frame's notes name what is refused."""
        for item in steering:
            try:
                if isinstance(item, Reach):
                    self._chooser.set_reach(item, scene.now)
                elif isinstance(item, Follow):
                    if item.id and not self._tracker.get(item.id):
                        raise InputError(f"cannot follow {item.id}: no person or thing has that id")
                    self._follow.start(item.id)
                else:
                    report = self._steerer.report(item, self._clock.age_of(item.stamp), scene)
                    self._tracker.update(report)
            except InputError as error:
                frame.notes[type(item).__name__.lower()] = str(error)

    def _begin_survey(self, scene: Scene, senses: Senses) -> tuple[Scene, Movement]:
        """Measure motion. Return the scene with its exact span, and the flow."""
        scene = senses.refined(scene)
        flow = senses.measure_motion(scene)
        self._shown.follow(flow)
        self._steerer.note_flow(flow, scene.settings.bias.timeout)
        return scene, flow

    def _read_people(self, scene: Scene, senses: Senses, looking: bool) -> None:
        """Keep up with the heads, and read their cues. The network runs if it is `looking`."""
        tracker = self._tracker
        if scene.movement.seconds < _SLOW:
            for head in tracker.vague_heads():
                if (ray := find_head(scene, head, tracker.tracks)) is not None:
                    tracker.pin(head, ray)
        if looking:
            heads, senses.learned = self._heads.look(scene, tracker.tracks, senses.motion)
            tracker.update(heads)
            self._measure_ranges(scene, Source.HEAD)
        self._rater.engagement.read(scene, tracker.tracks, senses.motion, looking)

    def _end_survey(
        self, scene: Scene, senses: Senses, flow: Movement, hurried: bool = False
    ) -> None:
        """Seek things if that is due, and prepare for the next frames."""
        tracker, schedule = self._tracker, self._schedule
        bias = self._steerer.weights(scene)
        bodies = scene.bodies(tracker.tracks)
        schedule.note_motion(scene, senses, bodies)
        if hurried or schedule.things_are_due(scene, bias):
            seconds = schedule.note_things(scene, bias)
            priority = senses.prioritise(scene, bias)
            tracker.update(self._shown.look(scene, priority.cues, tracker.tracks, seconds))
            regions, levels = report_regions(scene, priority, tracker.tracks, seconds)
            tracker.update(regions)
            self._measure_ranges(scene, Source.DETECTION, Source.BIAS, Source.REGION, Source.SHOWN)
            self._rater.note_survey(scene, tracker.tracks, priority, levels)
        else:
            senses.carry_priority(scene, flow)
            self._rater.priority = senses.survey.priority
        tracker.follow_flow(flow, scene.roll)
        tracker.forget(RECALL * scene.settings.attention.inhibition)
        senses.end_survey(scene, bodies)
        if self._pair_check.is_due(scene.now, _PAIR_CHECKS):
            self._paired = scene.settings.camera.stereo == "none" and looks_like_a_pair(scene.bgr)

    def _measure_ranges(self, scene: Scene, *sources: Source) -> None:
        if scene.sight.inverse_depth is None:
            return
        tracks = [t for t in self._tracker.tracks if t.in_sight and t.source in sources]
        rays = np.array([track.ray for track in tracks]).reshape(-1, 3)
        ranges = ranges_of(scene, rays, [track.last for track in tracks])
        pairs = zip(tracks, ranges, strict=True)
        self._tracker.set_ranges({track.id: metres for track, metres in pairs if metres > 0})


def _map_image(frame: Frame, settings: Settings) -> np.ndarray:
    return to_mono8(compute_map(frame.bgr, settings).values, frame)


def warm_up(settings: Settings) -> None:
    """Load the network, and compile or load the kernels that these settings need."""
    if settings.learned.model:
        network.load(settings.learned.model, settings.threads)
    scene = cv2.resize(np.random.RandomState(0).randint(0, 256, (8, 10, 3), np.uint8), (400, 300))
    pipeline = Pipeline()
    for stamp in (10**8, 2 * 10**8):
        scene = np.roll(scene, 1, 1)  # the camera turns, and a part of the scene moves by itself
        scene[100:200, 150:250] = 255 - scene[100:200, 150:250]
        frame = Frame(scene, stamp, depth=np.ones((1, 1)))
        result = pipeline.step(frame, settings)
        for make in result.slow_maps.values():
            make()
