"""What all controllers share: the goal, the stop, and the one way out through the limiter."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from saliency_ros.head.chain import Chain
from saliency_ros.head.controllers.stop import Stop
from saliency_ros.head.joints import Reading
from saliency_ros.head.limiter import Limiter
from saliency_ros.head.limits import FAR, PERIOD, SERVO_LAG, STEADY_ERROR, Limits, apart
from saliency_ros.head.planning import BRAKE, CRUISE, State
from saliency_ros.head.trajectory import Trajectory
from saliency_ros.parameters.gaze_settings import GazeSettings

_SETTLING = 2.0  # seconds past a move's end, after which any movement is someone else's
_RETRIES = 2
_RUN_ON = 0.3  # of the way that the joints trail, by which a driver that eases passes a stop
_IGNORED = 1.5  # seconds of standing still under command, after which the head does not follow


class Controller(ABC):
    """A subclass only proposes commands. `plan` is the path that it expects from `began` on."""

    interval = 0.06  # the least seconds between two plans
    restart_slip = 0.0  # seconds of the head's movement that a new plan costs
    stops_when_blind = True

    def __init__(self, chain: Chain, settings: GazeSettings) -> None:
        self.chain = chain
        self.settings = settings
        self.goal: State | None = None  # as of `began`
        self.plan: Trajectory | None = None
        self.began = -math.inf
        self.busy_until = -math.inf  # no new plan should come before
        self.moving = False  # whether a command of ours may still be moving the head
        self._limiter = Limiter(chain.limits, settings.servo_lag)
        self._is_held = ~np.isin(np.arange(len(chain.commanded)), chain.moved)
        self._held: np.ndarray = np.full(len(chain.commanded), math.inf)
        self._unplanned = False  # whether the goal is new
        self._retries = 0
        self._stop: Stop | None = None
        self._end = -math.inf  # when the commands so far have run out
        self._stood: tuple[float, np.ndarray] | None = None  # since when it is commanded, and where

    @staticmethod
    def fitted(chain: Chain) -> Chain:
        """Narrow a chain's limits to what this kind of controller can do."""
        return chain

    @property
    def limits(self) -> Limits:
        """Those that the limiter keeps."""
        return self._limiter.limits

    @property
    def lag(self) -> float:
        """Seconds by which the joints trail a goal that moves."""
        return self.settings.servo_lag

    @property
    def stopping(self) -> bool:
        """Whether a stop has begun, and has neither been sent often enough nor seen to work."""
        return self._stop is not None and self._stop.pending

    @property
    def arrival(self) -> float:
        """When the joints should have reached the goal."""
        duration = self.plan.duration if self.plan else 0
        return math.inf if self._unplanned else self.began + duration + self.settings.servo_lag

    def is_ignored(self, now: float) -> bool:
        """Tell whether the head has stood still for long, although it was told to move."""
        since = self._stood[0] if self._stood else math.inf
        return now - since > _IGNORED + 2 * self.settings.servo_lag

    def why_unstopped(self, head: Reading) -> str:
        """Say why a head that was told to stop may still be moving, if it may."""
        if not self.stopping:
            return ""
        if head.doubt:
            return f"a stop was sent, but cannot be confirmed: {head.doubt}"
        if self.limits.excess(head.position).max() > FAR:
            return "it is outside its limits, and stops at the nearest"
        run_on = _RUN_ON * self.lag * np.linalg.norm(head.velocity)
        if self.lag > SERVO_LAG and run_on > STEADY_ERROR / 3:
            return "its controller eases out of a move, so it passes the stop and comes back to it"
        return ""

    def misses(self, now: float, goal: State, head: Reading, same_target: bool) -> bool:
        """Tell whether the plan no longer leads to this goal. A new one costs speed."""
        dead_band = self.settings.dead_band
        if self.plan is None or self.goal is None:
            return math.dist(self._holding(goal.position), head.position) > dead_band
        plan = self.plan
        elapsed = now - self.began
        pursuing = self.goal.velocity.any()
        if pursuing and elapsed > plan.duration - BRAKE - 0.1:
            return True
        joined = plan.duration - (CRUISE + BRAKE if pursuing else 0)
        ahead = max(joined - elapsed, 0.1)
        planned = plan.position(elapsed + ahead)
        error = math.dist(self._holding(self.limits.clipped(goal.after(ahead))), planned)
        if not same_target:
            return error > dead_band
        # The faster the head, the more a restart slows it; a saccade is best seen through.
        remaining = math.dist(planned, plan.position(elapsed))
        velocity = self.goal.velocity if pursuing else 2 * plan.velocity(elapsed)
        return error > dead_band + 0.3 * remaining + self.restart_slip * math.hypot(*velocity)

    def move(self, goal: State) -> None:
        """Go to a goal, and along with it if it moves."""
        self.goal = goal
        self._unplanned = True
        self._retries = 0

    def stop(self, now: float, head: Reading) -> None:
        """Give up the goal, and begin to stop the head if it may be moving."""
        if self.moving and not self._stop and (expected := self._expected(now)) is not None:
            self._stop = Stop(self._whereabouts(expected, head))
            self._end = max(self._end, now)
        self.goal = self.plan = self._stood = None
        self._unplanned = False

    def retune(self, chain: Chain, settings: GazeSettings) -> None:
        """Take new limits for the same joints, within which a running stop then ends."""
        self.chain = chain
        self.settings = settings
        self._limiter.limits = chain.limits
        self._limiter.servo_lag = settings.servo_lag
        if self._stop:
            self._stop = Stop(self.limits.clipped(self._stop.goal))

    def shift_clock(self, seconds: float) -> None:
        """Keep up with a clock that has jumped."""
        self.began += seconds
        self.busy_until += seconds
        self._end += seconds
        self._limiter.shift_clock(seconds)
        if self._stop:
            self._stop.checked += seconds

    def command(self, now: float, head: Reading) -> Trajectory | None:
        """Return the first proposal that the limiter lets through, if any."""
        if not head.doubt:
            self._observe(head)
            if self._was_lost(now, head):
                self._unplanned = True
                self._retries += 1
        proposals = self._proposals(now, head)
        admitted = (self._limiter.admit(now, proposal, head) for proposal in proposals)
        command = next(filter(None, admitted), None)
        if command:
            self._note(now, command, head)
        rests = head.at_rest and not self.stopping
        if now > self._end + (0.2 + head.age if rests else _SETTLING):
            self.moving = False
            self._stop = None
        return command

    @abstractmethod
    def _proposals(self, now: float, head: Reading) -> Iterator[Trajectory]:
        """Offer what could be sent now, the best first."""

    @abstractmethod
    def _note(self, now: float, command: Trajectory, head: Reading) -> None:
        """Learn what was sent."""

    def _expected(self, now: float) -> np.ndarray | None:
        """Return where the commands so far should have put the head, if any was sent."""
        return self._limiter.setpoint

    def _observe(self, head: Reading) -> None:
        # A held joint keeps the same number while it stays, or it would creep by its steady error.
        strayed = np.abs(np.clip(self._held, *head.bounds) - self._held) > STEADY_ERROR
        self._held = np.where(strayed, head.position, self._held)
        if self._stood and apart(head.position, self._stood[1]) > STEADY_ERROR:
            self._stood = None

    def _was_lost(self, now: float, head: Reading) -> bool:
        """Tell whether a small move was lost. A steady error is left, or the head would twitch."""
        if self.plan is None or self.moving or self._unplanned or self._retries >= _RETRIES:
            return False
        if now < self.arrival + 2 * self.settings.servo_lag + 0.2 + head.age or not head.at_rest:
            return False
        error = apart(self.plan.goal, head.position)
        unmoved = apart(head.position, self.plan.positions[0]) < error / 4
        return error > max(self.settings.dead_band, 0 if unmoved else STEADY_ERROR)

    def _holding(self, positions: np.ndarray) -> np.ndarray:
        """Put the joints that it may not move where they are."""
        return np.where(self._is_held, self._held, positions)

    def _present_goal(self, now: float) -> State:
        assert self.goal is not None
        elapsed = 0 if self._unplanned else min(now - self.began, 0.5)
        return State(self._holding(self.goal.after(elapsed)), self.goal.velocity)

    def _adopt(self, now: float, goal: State, plan: Trajectory, head: Reading) -> None:
        self.goal = goal
        self.plan = plan
        self.began = now
        self.busy_until = now + self.interval
        self.moving = True
        self._unplanned = False
        self._stop = None
        self._end = max(self._end, now + plan.duration)
        if self._stood is None and apart(plan.goal, head.position) > FAR:
            # A slow move takes a while to show.
            shows = np.abs(plan.positions - head.position).max(1) > 2 * STEADY_ERROR
            self._stood = now + plan.times[shows.argmax()], head.position

    def _planned_state(self, now: float) -> State | None:
        if self.plan is None:
            return None
        time = now - self.began
        velocity = self.plan.velocity(time)
        acceleration = (self.plan.velocity(time + PERIOD / 2) - velocity) / (PERIOD / 2)
        return State(self.plan.position(time), velocity, acceleration)

    def _is_trailing(self, commanded: np.ndarray, joints: np.ndarray, age: float) -> bool:
        """Tell whether joints are no farther from a command than those that follow it would be."""
        way = np.maximum(np.abs(commanded - joints) - STEADY_ERROR, 0)
        return self.limits.seconds(way) <= self.lag + age

    def _whereabouts(self, expected: np.ndarray, head: Reading) -> np.ndarray:
        """Return the place within the limits at which to stop."""
        found = head.nearest_claim(expected)
        if head.doubt and not self._is_trailing(expected, found, 0):
            found = expected
        return self.limits.clipped(self._holding(found))
