"""When saliency.launch.py starts a node again."""

import signal

from saliency_ros.nodes import watchdog

_DELIBERATE = (0, 2, -signal.SIGINT, -signal.SIGTERM)  # 2 is a refused parameter or argument
_SHORT = 120.0  # seconds; longer than the first start takes
_TRIES = 3


class Restarts:
    """A node that hangs always starts again. So does one that crashes, unless it keeps doing so."""

    def __init__(self) -> None:
        self._short_lives = 0

    def is_due(self, exit_code: int, lifetime: float) -> bool:
        """Note how the node has ended, after this many seconds."""
        crashed_soon = exit_code != watchdog.EXIT_CODE and lifetime < _SHORT
        self._short_lives = self._short_lives + 1 if crashed_soon else 0
        return exit_code not in _DELIBERATE and self._short_lives <= _TRIES
