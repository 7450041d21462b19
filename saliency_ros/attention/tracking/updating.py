"""How an observation changes the track that it continues."""

import math

import numpy as np

from saliency_ros.attention.sensing.observations import Observation, Source
from saliency_ros.attention.tracking.track import CALM, Track
from saliency_ros.people.finder import SURE

_STEERING = 0.2  # seconds in which a head's velocity follows its steps
_MISLEADING = 0.25  # head sizes of drift, at which a step counts half
_SMOOTHING = 0.4  # seconds in which a head's size, colours and direction follow the network's
_RECOLOURING = 0.25  # the most that one sight changes colours, which may be those of a passer-by
_VANISHING = 0.6  # seconds in which a head passes behind something
_EASING = 0.25  # seconds in which the point on a still thing follows its region's centre
_HURRY = 4.0  # it follows twice as fast once it trails by its radius divided by this


def continued(track: Track, source: Source, seen: Observation, now: float) -> Track:
    """Return a track after an observation from the source that says where it is."""
    seconds = max(now - track.seen, 1e-3)
    if source is Source.HEAD:
        track = _as_head(track, seen, seconds, now)
    elif source is Source.REGION:
        track = _as_region(track, seen, seconds, now)
    elif source is Source.HINT:  # a streamed bearing jitters
        ray = towards(track.ray, seen.ray, share=_share(seconds, _SMOOTHING))
        track = track._replace(place=track.place._replace(ray=ray))
    else:
        metres = seen.range if seen.range > 0 else track.place.range
        place = track.place._replace(ray=seen.ray, range=metres)
        track = track._replace(place=place, last=seen._replace(appearance=None))
    return track._replace(source=source, seen=now, missed=0.0, drift=0.0)


def steered(track: Track, ray: np.ndarray, seconds: float, now: float) -> Track:
    """Return a track that was found on `ray`, `seconds` after it was last found.

    A young track's velocity is the mean of all its steps. The further the camera has turned
    during a step, the more of it is the error of that turn, and the less it counts.
    """
    share = max(_share(seconds, _STEERING), seconds / max(now - track.born, seconds))
    share /= 1 + (track.drift / (_MISLEADING * track.last.size + 1e-9)) ** 4
    velocity = track.velocity + share * (ray - track.ray) / seconds
    return track._replace(place=track.place._replace(ray=ray), velocity=velocity, found=now)


def _as_head(track: Track, seen: Observation, seconds: float, now: float) -> Track:
    last = track.last
    share = _share(seconds, _SMOOTHING)
    smoothed = seen._replace(
        extent=(
            _mix(last.extent[0], seen.extent[0], share),
            _mix(last.extent[1], seen.extent[1], share),
        ),
        appearance=_mixed_colours(last.appearance, seen.appearance, min(share, _RECOLOURING)),
        direction=[_mix(*pair, share) for pair in zip(last.direction, seen.direction, strict=True)],
        solid=_mix(last.solid, seen.solid, share),
    )
    track = steered(track, seen.ray, seconds, now)._replace(last=smoothed)
    return track._replace(sure=now, course=track.velocity) if seen.score >= SURE else track


def missed(track: Track, seconds: float) -> Track:
    """Return a track that has been looked for in vain for some more seconds.

    The last steps of a head that vanishes were bent by whatever hides it, so they are taken back.
    """
    sudden = not track.missed and track.seen - track.sure <= _VANISHING
    if track.source is Source.HEAD and track.confirmed and sudden:
        track = track._replace(velocity=track.course)
    return track._replace(missed=track.missed + seconds)


def _as_region(track: Track, seen: Observation, seconds: float, now: float) -> Track:
    ray = seen.ray
    if not (seen.moving or seen.changed or track.lost):
        # The further it trails, the faster it follows, so that a slow mover is kept up with.
        hurry = 1 + (_HURRY * math.dist(track.ray, ray) / seen.extent[0]) ** 2
        ray = towards(track.ray, ray, share=_share(seconds * hurry, _EASING))
    if seen.at_frame_edge and track.last.appearance is not None:  # the edge cuts its colours off
        seen = seen._replace(appearance=track.last.appearance)
    elif track.last.appearance is not None:  # one outline may take in what is around it
        share = min(_share(seconds, _SMOOTHING), _RECOLOURING)
        colours = _mixed_colours(track.last.appearance, seen.appearance, share)
        seen = seen._replace(appearance=colours)
    began = seen.exciting and now - track.excited >= CALM
    return track._replace(
        place=track.place._replace(ray=ray),
        last=seen,
        onset=now if began else track.onset,
        excited=now if seen.exciting else track.excited,
        moved=now if seen.moving else track.moved,
    )


def _share(seconds: float, time_constant: float) -> float:
    return 1 - math.exp(-seconds / time_constant)


def _mix(old: float, new: float, share: float) -> float:
    return new if math.isnan(old) else old + share * (new - old)


def _mixed_colours(old: np.ndarray | None, new: np.ndarray | None, share: float) -> np.ndarray:
    """Colours that only one of the two has seen are taken from that one."""
    assert old is not None and new is not None
    mixed = old + share * (new - old)
    return np.where(np.isnan(mixed), np.fmax(old, new), mixed)


def towards(
    ray: np.ndarray, goal: np.ndarray, share: float = 1.0, limit: float = 2.0
) -> np.ndarray:
    """Return the unit ray that lies a share of the way to `goal`, and within `limit` radians."""
    x, y, z = ray.tolist()
    u, v, w = goal.tolist()
    share = min(share, limit / (math.hypot(u - x, v - y, w - z) + 1e-12))
    x, y, z = x + share * (u - x), y + share * (v - y), z + share * (w - z)
    length = math.hypot(x, y, z)
    return np.array((x / length, y / length, z / length)) if length else goal
