"""The head's modes, and what leads from one to another. docs/architecture.md has the table."""

from dataclasses import dataclass
from enum import Enum

_RETRIAL = 30.0  # seconds after which a fault is put to the test again
_THAW = 2.0  # seconds that a frozen picture is left alone, even if it moves


class Mode(Enum):
    """What the head is doing, under the name that diagnostics show."""

    UNCONFIGURED = "unconfigured"
    DISABLED = "disabled"
    BLIND = "blind"
    SETTLING = "settling"
    FOLLOWING = "following"
    RETURNING = "returning"
    RESTING = "resting"
    TRIAL_PAUSE = "trial_pause"
    TRIAL_OUT = "trial_out"
    TRIAL_BACK = "trial_back"
    MISMOUNTED = "mismounted"
    FROZEN = "frozen"


UNREADY = (Mode.UNCONFIGURED, Mode.DISABLED, Mode.BLIND)
TRIAL = (Mode.TRIAL_PAUSE, Mode.TRIAL_OUT, Mode.TRIAL_BACK)
FREE = (Mode.SETTLING, Mode.FOLLOWING, Mode.RETURNING, Mode.RESTING)  # to go where attention says


@dataclass(frozen=True)
class Facts:
    """All that decides the mode."""

    configured: bool  # there is a chain, and the controller is the one that the settings name
    enabled: bool
    joints_believed: bool
    just_changed: bool  # a parameter, the description or the clock
    seconds_in_mode: float
    abandoned: bool  # no fixation has come for `patience`
    at_natural_posture: bool
    suspicious: bool
    leg_seen: bool  # this part of a trial is over, and the camera has seen its end
    mismounted: bool
    frozen: bool
    picture_moves: bool


def next_mode(mode: Mode, facts: Facts) -> Mode:
    """Return the mode that follows; the first case that applies wins."""
    if not facts.configured:
        return Mode.UNCONFIGURED
    if not facts.enabled:
        return Mode.DISABLED
    if not facts.joints_believed:
        return Mode.BLIND
    if facts.just_changed:
        return Mode.SETTLING
    if mode in TRIAL and not facts.abandoned:
        if not facts.leg_seen:
            return mode
        if mode is Mode.TRIAL_PAUSE and facts.suspicious:
            return Mode.TRIAL_OUT
        if mode is Mode.TRIAL_OUT:
            return Mode.TRIAL_BACK
    if facts.frozen or facts.mismounted:
        held = Mode.FROZEN if facts.frozen else Mode.MISMOUNTED
        wait = _THAW if facts.frozen and facts.picture_moves else _RETRIAL
        retry = mode is held and facts.seconds_in_mode > wait and not facts.abandoned
        return Mode.TRIAL_PAUSE if retry else held
    if not facts.abandoned:
        return Mode.TRIAL_PAUSE if facts.suspicious else Mode.FOLLOWING
    return Mode.RESTING if mode is Mode.RESTING or facts.at_natural_posture else Mode.RETURNING
