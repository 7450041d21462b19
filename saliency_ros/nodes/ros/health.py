"""What the saliency node counts, and what it concludes from the counts."""

import statistics
import threading
import time
from collections import Counter

from saliency_ros.nodes.ros.diagnostics import Trouble

_COUNTS = ("received", "processed", "fixations", "dropped", "lost", "refused", "failures", "lgoh")
_BESIDE = ("with_depth", "with_pose")  # of the processed frames
_SHOWN = 3.0  # seconds that a passing trouble stays in the status


class Health:
    """Any thread may count; the executor reports."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._totals: Counter[str] = Counter()
        self._reported: Counter[str] = Counter()
        self._latencies: list[float] = []
        self._troubles: dict[str, tuple[float, Trouble]] = {}
        self._last_report = time.monotonic()

    def count(self, what: str, amount: int = 1) -> None:
        """Add to one of the counts."""
        with self._lock:
            self._totals[what] += amount

    def total(self, what: str) -> int:
        """Return one of the counts."""
        return self._totals[what]

    def processed(self, latency: float) -> None:
        """Note a finished frame, and the seconds from its arrival to its fixation."""
        with self._lock:
            self._totals["processed"] += 1
            self._latencies.append(latency)

    def note(self, trouble: Trouble) -> None:
        """Keep a passing trouble for the next few reports."""
        with self._lock:
            self._troubles[trouble.kind] = (time.monotonic(), trouble)

    def report(self) -> tuple[list[Trouble], dict[str, object]]:
        """Return the passing troubles, and the figures since the last report."""
        now = time.monotonic()
        with self._lock:
            totals, latencies = self._totals.copy(), self._latencies or [0.0]
            troubles = [trouble for at, trouble in self._troubles.values() if now - at < _SHOWN]
            self._latencies = []
        recent, seconds = totals - self._reported, now - self._last_report
        self._reported, self._last_report = totals, now
        return troubles, {
            "input_rate_hz": round(recent["received"] / seconds, 1),
            "output_rate_hz": round(recent["processed"] / seconds, 1),
            "lgoh_rate_hz": round(recent["lgoh"] / seconds, 1),
            "latency_median_ms": round(1e3 * statistics.median(latencies), 1),
            "latency_max_ms": round(1e3 * max(latencies), 1),
            **{name: totals[name] for name in (*_COUNTS, *_BESIDE)},
        }
