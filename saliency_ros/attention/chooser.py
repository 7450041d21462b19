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


class Chooser:
    """Favoured things take turns as long as their weights. The rest share what time is left."""

    def __init__(self) -> None:
        self.target: Track | None = None
        self.left: Track | None = None  # the favoured thing to come back to after a glance
        self._since = 0.0
        self._credit = 0.0  # seconds owed to ordinary things
        self._interrupted = False  # whether the glance cut a turn short

    def choose(
        self, seen: list[Track], now: float, step: float, settings: AttentionSettings
    ) -> tuple[Track | None, bool]:
        """Take the things in sight, strongest first; return the target and whether it is new."""
        target = self.target
        returning = target is not None and target is self.left and not target.strength
        if returning and now - self._since <= settings.dwell:
            return target, False
        current = target if target and target.strength else None
        rivals = [track for track in seen if track is not current]
        if seen and Kind.REQUEST in seen[0].marks:
            successor = None if seen[0] is current else seen[0]
        elif current and now - self._since + 1e-6 < min(_SHORTEST, settings.dwell):
            successor = None
        elif not settings.inhibition:
            successor = self._stronger(current, rivals, now, settings)
        else:
            successor = self._next_turn(current, rivals, now, step, settings)
        if self.left is target and not successor:
            self.left = None
        if not successor:
            return current, False
        if target:
            # One cut short, while the head was still turning to it, only goes to the queue's end.
            whole = now - self._since >= 0.75 * self._dwell(target, seen, settings)
            target.visited = now if whole else now - settings.inhibition
        if successor.favoured or (self.left is not successor and not (target and target.favoured)):
            self.left = self.left if successor is self.left else None
        self.target, self._since = successor, now
        return successor, True

    def _stronger(
        self, current: Track | None, rivals: list[Track], now: float, settings: AttentionSettings
    ) -> Track | None:
        if not current or not rivals:
            return rivals[0] if rivals else None
        lead = _STRONGER if now - self._since + 1e-6 >= settings.dwell else _MUCH_STRONGER
        wins = rivals[0].strength >= lead * current.strength and not rivals[0].passing(now)
        return rivals[0] if wins else None

    def _next_turn(
        self,
        current: Track | None,
        rivals: list[Track],
        now: float,
        step: float,
        settings: AttentionSettings,
    ) -> Track | None:
        seen, held = [*rivals, *filter(None, [current])], now - self._since + 1e-6
        long_ago = now - RECALL * settings.inhibition
        rivals.sort(key=lambda t: t.visited if t.favoured or t.visited > long_ago else -math.inf)
        favoured = [track for track in rivals if track.favoured]
        ordinary = [
            track
            for track in rivals
            if not track.favoured
            and self._dwell(track, seen, settings) >= min(_SHORTEST, settings.dwell)
        ]
        free = [
            t for t in ordinary if now - t.visited >= settings.inhibition and not t.passing(now)
        ]
        new = [track for track in free if track.visited <= long_ago]
        if current and current.favoured:
            top = max(track.weight for track in seen if track.favoured)
            earned = step * _REST * max((t.weight for t in ordinary), default=1.0) / top
            self._credit = min(self._credit + earned, settings.dwell)
            waiting = bool(favoured) and favoured[0].visited == -math.inf
            turn = (
                max(min(max(top, 1), _LONGEST) * current.weight / top, _SHORTEST) * settings.dwell
            )
            over = held >= turn * (_GREETING if waiting else 1)
            glance = self._glance(free, new, over and not waiting, now, settings)
            if glance:
                self.left, self._interrupted = current, not over
                self._credit -= settings.dwell
            return glance or (favoured[0] if favoured and over else None)
        left = self.left if self.left is not self.target else None
        if current and left and held < settings.dwell:
            return None
        if left and (self._interrupted or not favoured) and (left.favoured or not left.in_view):
            return left
        if favoured or not current:
            return next(iter(favoured or ordinary or rivals), None)
        for rival in new:
            news = self._since < rival.onset > now - _ONSET
            if rival.strength >= current.strength * (
                1 / _MUCH_STRONGER if news else _MUCH_STRONGER
            ):
                return rival
        if held < self._dwell(current, seen, settings):
            return None
        slighted = self._dwell(current, seen, settings) < min(_SHORTEST, settings.dwell)
        return next(iter(ordinary if slighted else free), None)

    def _glance(
        self,
        free: list[Track],
        new: list[Track],
        due: bool,
        now: float,
        settings: AttentionSettings,
    ) -> Track | None:
        """Something that starts to move or has just appeared may have its time in advance."""
        for track in new:
            if self._since < track.onset > now - _ONSET and self._credit > -settings.dwell:
                return track
            appeared = self._since < track.born > now - _ONSET
            if appeared and self._credit >= 0 and track.strength >= max(1, new[0].strength):
                return track
        return free[0] if free and due and self._credit >= settings.dwell else None

    @staticmethod
    def _dwell(track: Track, seen: list[Track], settings: AttentionSettings) -> float:
        """Return an ordinary thing's seconds, which a bias shortens where it prefers others."""
        top = max((other.weight for other in seen if not other.favoured), default=0.0)
        return settings.dwell * (track.weight / top if track.weight < top else 1.0)
