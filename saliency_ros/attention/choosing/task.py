"""The least share of the time that the robot's own work gets, whatever else goes on."""

from saliency_ros.attention.choosing.situation import Choice, Situation

_SPARE = 0.2  # of the time may go elsewhere,
_LONGEST = 1.2  # and so many seconds of it at once


class TaskPolicy:
    """Answers only while the spare time is used up. Until then the task has its fair share."""

    def __init__(self) -> None:
        self._spare = _LONGEST  # seconds
        self._catching_up = False

    def propose(self, situation: Situation) -> Choice | None:
        """Take attention back when no time is left, and keep it until a glance is earned."""
        task = situation.task
        if task is None:
            return None
        spent = task is not situation.current
        self._spare += situation.scene.movement.seconds * (_SPARE - spent)
        self._spare = min(max(self._spare, -_LONGEST), _LONGEST)
        self._catching_up = self._spare <= (_LONGEST / 3 if self._catching_up else 0)
        return situation.choose(task) if self._catching_up else None
