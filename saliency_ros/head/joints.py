"""What the joint states say about the head, and when they cannot be believed."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.head.chain import Chain
from saliency_ros.head.joint_history import JointHistory

_BEYOND = math.pi / 2  # a joint may stand outside the limits set here, but not by this much
_RECENT = 0.2  # seconds over which rest, drift and scatter are judged
_REST = 0.005  # radians, a few steps of a coarse encoder
_SLOPE = 0.03  # seconds over which velocity is measured


@dataclass(frozen=True, eq=False)
class Reading:
    """The latest state of the commanded joints. Under a `doubt`, only `claims` mean anything."""

    doubt: str
    claims: list[np.ndarray]  # for each joint, the positions that any publisher has lately given
    age: float  # seconds
    position: np.ndarray
    velocity: np.ndarray
    drift: np.ndarray  # the mean velocity over a longer time
    scatter: np.ndarray  # how far recent samples lie off a smooth path
    at_rest: bool

    @property
    def bounds(self) -> np.ndarray:
        """The lowest and the highest claims, as two rows."""
        return np.array([(claims.min(), claims.max()) for claims in self.claims]).T

    def nearest_claim(self, positions: np.ndarray) -> np.ndarray:
        """Return the claims that agree best with these positions, which a stray one does not."""
        pairs = zip(self.claims, positions, strict=True)
        return np.array([claims[np.abs(claims - ours).argmin()] for claims, ours in pairs])


class Joints:
    """The histories of the head's joints, by name."""

    def __init__(self) -> None:
        self._histories: dict[str, JointHistory] = defaultdict(JointHistory)

    def add(
        self,
        now: float,
        stamp: float,
        names: Sequence[str],
        positions: Sequence[float],
        wanted: Collection[str],
    ) -> None:
        """Take the `wanted` joints from a JointState, which may hold any of them or none."""
        for name, position in zip(names, positions, strict=False):
            if name in wanted:
                self._histories[name].add(now, stamp, position)

    def read(self, now: float, chain: Chain, timeout: float) -> Reading:
        """Return the state of the commanded joints."""
        histories = [self._histories[name] for name in chain.commanded]
        try:
            for place in range(len(histories)):
                self._check(now, chain, place, timeout)
        except InputError as error:
            unknown = np.full(len(histories), math.nan)
            return Reading(
                doubt=str(error),
                claims=[np.array(history.reported(timeout)) for history in histories],
                age=timeout,
                position=unknown,
                velocity=unknown,
                drift=unknown,
                scatter=unknown,
                at_rest=False,
            )
        velocity, drift, scatter, travel = np.array([_movement(each) for each in histories]).T
        return Reading(
            doubt="",
            claims=[np.array(history.reported(0)) for history in histories],
            age=max(now - min(history.stamp for history in histories), 0),
            position=np.array([history.position for history in histories]),
            velocity=velocity,
            drift=drift,
            scatter=scatter,
            at_rest=travel.max() < _REST,
        )

    def states(self, stamps: np.ndarray, chain: Chain) -> np.ndarray:
        """Interpolate the chain's state at each stamp. A joint that nobody reports is at rest."""
        states = np.tile(chain.rest, (len(stamps), 1))
        for place, name in enumerate(chain.commanded + chain.watched):
            if len(samples := self._histories[name].since(stamps.min())):
                states[:, place] = np.interp(stamps, *samples.T)
        return states

    def span(self, now: float, chain: Chain, timeout: float) -> tuple[float, float]:
        """Return the first and last stamp within `timeout` that the commanded joints all cover."""
        histories = [self._histories[name] for name in chain.commanded]
        first = max(history.since(now - timeout)[0, 0] for history in histories)
        return first, min(history.stamp for history in histories)

    def _check(self, now: float, chain: Chain, place: int, timeout: float) -> None:
        name = chain.commanded[place]
        history = self._histories[name]
        if history.stamp == -math.inf:
            raise InputError(f"joint_states has no position for '{name}'")
        check_age(f"joint state of '{name}'", history.stamp, now, timeout)
        if not abs(history.position) < 1e6:
            raise InputError(f"the position of '{name}' is {history.position:g}")
        if abs(now - history.jumped) < max(timeout, _RECENT):
            raise InputError(f"'{name}' jumps: has joint_states two publishers for it?")
        lower, upper = chain.limits.lower[place], chain.limits.upper[place]
        if not lower - _BEYOND <= history.position <= upper + _BEYOND:
            raise InputError(
                f"the position of '{name}' is {history.position:g}, far outside its limits of "
                f"{lower:g} to {upper:g}: check them, and that joint_states is in radians"
            )


def check_age(what: str, stamp: float, now: float, timeout: float) -> None:
    """Refuse an input whose stamp is more than `timeout` from now."""
    if abs(now - stamp) <= timeout:
        return
    if not stamp:
        raise InputError(f"the {what} has a zero stamp: its source must stamp its messages")
    raise InputError(
        f"the {what} is stale: its stamp is {now - stamp:.1f} s from this node's clock (check that "
        "its source runs, and use_sim_time; or raise `timeout` for a slow source)"
    )


def _movement(history: JointHistory) -> tuple[float, float, float, float]:
    """Return a joint's velocity, drift, scatter and recent travel."""
    stamps, positions = history.since(history.stamp - _RECENT).T
    lately, earlier = np.interp(stamps[-1] - np.array([_SLOPE, _RECENT]), stamps, positions)
    bends = np.abs(positions[2:] - 2 * positions[1:-1] + positions[:-2]) / 2
    return (
        (history.position - lately) / _SLOPE,
        (history.position - earlier) / _RECENT,
        bends.max(initial=0),
        positions.max() - positions.min(),
    )
