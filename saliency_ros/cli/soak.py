"""`saliency soak`: a long run and a set of faults, each with a verdict."""

import argparse
from collections.abc import Iterator

from saliency_ros.bench import faults, visits
from saliency_ros.bench.findings import Finding
from saliency_ros.bench.footage import Frames, footage
from saliency_ros.bench.network import network
from saliency_ros.bench.probe import Probe
from saliency_ros.cli.arguments import FAULTS
from saliency_ros.nodes.ros.confinement import confine


def main(args: argparse.Namespace) -> int:
    """Print each finding as it comes; the exit code is 1 if any has failed."""
    confine()
    frames = footage(args.input, args.topic)
    failed = False
    for name in args.only or FAULTS:
        for finding in _run(name, frames, args.minutes):
            verdict = "ok  " if finding.passed else "FAIL"
            print(f"{verdict} {name}: {finding.what}: {finding.figure}", flush=True)
            failed |= not finding.passed
    return int(failed)


def _run(name: str, frames: Frames, minutes: float) -> Iterator[Finding]:
    try:
        if name == "network":  # it starts ROS on hosts of its own
            yield from network(frames)
            return
        with Probe() as probe:
            if name == "steady":
                yield from faults.steady(probe, frames, minutes)
            elif name == "people":
                yield from visits.people(probe, minutes / 4)
            else:
                yield from getattr(faults, name)(probe, frames)
    except TimeoutError as error:
        yield Finding("timed out", str(error), False)
