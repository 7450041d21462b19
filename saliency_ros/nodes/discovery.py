"""A node that sees its peers as soon as it starts."""

import contextlib
import os
import random
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def prompt_discovery() -> Iterator[None]:
    """Keep the threads that start in this block from running ahead of the one that starts them.

    Fast DDS 3.2 announces a new participant before it listens. If a receiving thread gets to the
    peers' replies first, it drops them, and the node is blind until they announce themselves
    again, up to 3 s later. On one core and without wake-up preemption, the replies wait.
    """
    cores, policy = os.sched_getaffinity(0), os.sched_getscheduler(0)
    if policy != os.SCHED_OTHER:  # the user has chosen how this process runs
        yield
        return

    def schedule(thread: int, cores: set[int], policy: int) -> None:
        with contextlib.suppress(OSError):  # the thread has ended, or a sandbox forbids this
            os.sched_setaffinity(thread, cores)
            os.sched_setscheduler(thread, policy, os.sched_param(0))

    schedule(0, {random.SystemRandom().choice(list(cores))}, os.SCHED_BATCH)
    try:
        yield
    finally:
        for thread in Path("/proc/self/task").iterdir():
            schedule(int(thread.name), cores, policy)
