"""Which thing has attention: turns, glances, inhibition of return, and interruptions."""

import math

from saliency_ros.attention.marks import Kind
from saliency_ros.attention.track import Track
from saliency_ros.parameters.settings import AttentionSettings

RECALL = 4  # visits are remembered for this many inhibition times, to take turns fairly
_MUCH_STRONGER = 1.6  # a newcomer this many times as strong interrupts the dwell
_STRONGER = 1.15  # without inhibition, a rival must lead by this once the dwell is over
_ONSET = 0.3  # seconds for which the start of a movement is news
_SHORTEST = 0.15  # seconds that any target is held, however strong its rivals
_LONGEST = 4.0  # dwells in a favoured thing's turn
_GREETING = 2 / 3  # a turn shrinks to this share while someone has not been looked at yet
_REST = 0.5  # the weight of all ordinary things together, against a person's 3


class _Queue:
    """The things in sight that could be next, longest unvisited first and then strongest."""

    def __init__(
        self, seen: list[Track], current: Track | None, now: float, settings: AttentionSettings
    ) -> None:
        self._dwell, long_ago = settings.dwell, now - RECALL * settings.inhibition
        self._top = max((track.weight for track in seen if not track.favoured), default=0.0)
        self.rivals = sorted(
            (track for track in seen if track is not current),
            key=lambda t: t.visited if t.favoured or t.visited > long_ago else -math.inf,
        )
        self.favoured = [track for track in self.rivals if track.favoured]
        self.ordinary = [t for t in self.rivals if not t.favoured and self.deserves_a_turn(t)]
        self.free = [
            track
            for track in self.ordinary
            if now - track.visited >= settings.inhibition and not track.passing(now)
        ]
        self.new = [track for track in self.free if track.visited <= long_ago]

    def dwell(self, track: Track) -> float:
        """Return an ordinary thing's seconds, which a bias shortens where it prefers others."""
        return self._dwell * (track.weight / self._top if track.weight < self._top else 1.0)

    def deserves_a_turn(self, track: Track) -> bool:
        return self.dwell(track) >= min(_SHORTEST, self._dwell)


class Chooser:
    """Favoured things take turns as long as their weights. The rest share what time is left."""

    def __init__(self) -> None:
        self.target: Track | None = None
        self.left: Track | None = None  # the favoured thing to come back to after a glance
        self._now = self._since = 0.0
        self._credit = 0.0  # seconds owed to ordinary things
        self._interrupted = False  # whether the glance cut a turn short
        self._returning = False  # to a thing that the glance has left out of view

    def choose(
        self, seen: list[Track], now: float, step: float, settings: AttentionSettings
    ) -> tuple[Track | None, bool]:
        """Take the things in sight, strongest first; return the target and whether it is new."""
        self._now, last = now, self.target
        self._returning &= bool(last and not last.strength and self._held < settings.dwell)
        current = last if last and (last.strength or self._returning) else None
        queue = _Queue(seen, current, now, settings)
        if seen and Kind.REQUEST in seen[0].marks:
            successor = None if seen[0] is current else seen[0]
        elif current and (self._returning or self._held < min(_SHORTEST, settings.dwell)):
            successor = None
        elif not settings.inhibition:
            successor = self._stronger(current, seen, settings.dwell)
        elif current and current.favoured:
            successor = self._after_favoured(current, queue, step, settings.dwell)
        else:
            successor = self._after_ordinary(current, queue, settings.dwell)
        if not successor:
            return current, False
        if last:
            # One cut short, while the head was still turning to it, only goes to the queue's end.
            whole = self._held >= 0.75 * queue.dwell(last)
            last.visited = now if whole else now - settings.inhibition
        self.left = last if current and current.favoured and not successor.favoured else None
        self.target, self._since, self._returning = successor, now, not successor.strength
        return successor, True

    @property
    def _held(self) -> float:
        return self._now - self._since + 1e-6

    def _is_news(self, time: float) -> bool:
        return time > max(self._since, self._now - _ONSET)

    def _stronger(self, current: Track | None, seen: list[Track], dwell: float) -> Track | None:
        if not current:
            return next(iter(seen), None)
        lead = _STRONGER if self._held >= dwell else _MUCH_STRONGER
        wins = seen[0].strength >= lead * current.strength and not seen[0].passing(self._now)
        return seen[0] if wins else None

    def _after_favoured(
        self, current: Track, queue: _Queue, step: float, dwell: float
    ) -> Track | None:
        top = max(track.weight for track in (current, *queue.favoured))
        rest = _REST * max((track.weight for track in queue.ordinary), default=1.0)
        self._credit = min(self._credit + step * rest / top, dwell)
        waiting = bool(queue.favoured) and queue.favoured[0].visited == -math.inf
        turn = dwell * min(max(top, 1), _LONGEST) * current.weight / top
        over = self._held >= turn * (_GREETING if waiting else 1)
        new = [] if waiting and self._credit < 0 else queue.new
        glance = next((track for track in new if self._cannot_wait(track, dwell)), None)
        if not glance and over and not waiting and self._credit >= dwell:
            glance = next(iter(queue.free), None)
        if glance:
            self._interrupted, self._credit = not over, self._credit - dwell
        return glance or (queue.favoured[0] if queue.favoured and over else None)

    def _cannot_wait(self, track: Track, dwell: float) -> bool:
        """Something that starts to move or has just appeared may have its time in advance."""
        if self._is_news(track.onset):
            return self._credit > -dwell
        return self._is_news(track.born) and track.strength >= 1 and self._credit >= 0

    def _after_ordinary(self, current: Track | None, queue: _Queue, dwell: float) -> Track | None:
        if left := self.left:
            if current and self._held < dwell:
                return None
            if (self._interrupted or not queue.favoured) and (left.favoured or not left.in_view):
                return left
        if queue.favoured or not current or not queue.deserves_a_turn(current):
            return next(iter(queue.favoured or queue.ordinary or queue.rivals), None)
        for rival in queue.new:
            lead = 1 / _MUCH_STRONGER if self._is_news(rival.onset) else _MUCH_STRONGER
            if rival.strength >= lead * current.strength:
                return rival
        return next(iter(queue.free), None) if self._held >= queue.dwell(current) else None
