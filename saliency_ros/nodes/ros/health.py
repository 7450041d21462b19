"""What the saliency node counts, and what it concludes from the counts."""

import statistics
import threading
import time
from collections import Counter

from saliency_ros.nodes.ros.camera_input import CameraInput
from saliency_ros.nodes.ros.diagnostics import Trouble

_COUNTS = ("received", "processed", "fixations", "dropped", "lost", "refused", "failures", "lgoh")
_BESIDE = ("with_depth", "with_pose")  # of the processed frames
SILENCE = 2.0  # seconds without a frame, or on one frame, that count as trouble
_SHOWN = 3.0  # seconds that a passing trouble stays in the status
_LOSS = 0.1  # share of frames lost on the way that counts as trouble


class Health:
    """Any thread may count; the executor reports."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._totals: Counter[str] = Counter()
        self._reported: Counter[str] = Counter()
        self._latencies: list[float] = []
        self._troubles: dict[str, tuple[float, Trouble]] = {}
        self._last_frame = self._last_report = time.monotonic()

    def count(self, what: str, amount: int = 1) -> None:
        """Add to one of the counts."""
        with self._lock:
            self._totals[what] += amount
            if what == "received":
                self._last_frame = time.monotonic()

    def processed(self, latency: float) -> None:
        """Note a finished frame, and the seconds from its arrival to its fixation."""
        with self._lock:
            self._totals["processed"] += 1
            self._latencies.append(latency)

    def note(self, trouble: Trouble) -> None:
        """Keep a passing trouble for the next few reports."""
        with self._lock:
            self._troubles[trouble.kind] = (time.monotonic(), trouble)

    def report(self, camera: CameraInput) -> tuple[list[Trouble], dict[str, object]]:
        """Return the troubles, and the figures since the last report."""
        now = time.monotonic()
        lost, camera.images.lost = camera.images.lost, 0
        self.count("lost", lost)
        with self._lock:
            totals, latencies = self._totals.copy(), self._latencies or [0.0]
            troubles = [trouble for at, trouble in self._troubles.values() if now - at < _SHOWN]
            self._latencies = []
        recent, seconds = totals - self._reported, now - self._last_report
        self._reported, self._last_report = totals, now
        if now - self._last_frame > SILENCE:
            troubles.insert(0, Trouble("silent", camera.why_silent(), error=True))
        elif lost > max(_LOSS * (lost + recent["received"]), 2):
            text = f"{lost} large frames were lost on the way: {camera.remedy_for_loss()}"
            troubles.append(Trouble("lost", text))
        return troubles, {
            "topic": camera.images.topic,
            "reliability": camera.images.qos.reliability.name.lower(),
            "input_rate_hz": round(recent["received"] / seconds, 1),
            "output_rate_hz": round(recent["processed"] / seconds, 1),
            "lgoh_rate_hz": round(recent["lgoh"] / seconds, 1),
            "latency_median_ms": round(1e3 * statistics.median(latencies), 1),
            "latency_max_ms": round(1e3 * max(latencies), 1),
            **{name: totals[name] for name in (*_COUNTS, *_BESIDE)},
        }
