"""What the soak run reports: a figure with its verdict."""

from typing import NamedTuple

from saliency_ros.bench.player import Playback


class Finding(NamedTuple):
    """One line of the report."""

    what: str
    figure: str
    passed: bool


def answers(what: str, playback: Playback, share: float, p99: float = 100) -> Finding:
    """Judge a playback by the share of frames answered and its 99th percentile in milliseconds."""
    median, worst = playback.latency(), playback.latency(99)
    figure = f"{playback.answered:.1%}"
    if playback.latencies:
        figure += f", median {median:.1f} ms, p99 {worst:.1f} ms"
    return Finding(what, figure, playback.answered >= share and worst <= p99)
