"""Ending a node that hangs, so that saliency.launch.py can restart it, but not one that is paused.

Fast DDS (2.6 to 3.2 at least) can loop for ever in `take`, holding the GIL, when a reliable sender
gives up on a frame that has partly arrived. No Python runs in the node then, and a timer within it
could not tell that from a pause. So this file also runs as a small process beside the node.
"""

import faulthandler
import os
import select
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

STUCK = 10  # seconds
EXIT_CODE = -signal.SIGALRM  # of a node that the watchdog has ended
_DEBUGGERS = ("bdb", "pydevd", "_pydevd", "debugpy")


class Watchdog:
    """Call `feed` about once a second, from the thread that must not hang."""

    def __init__(self) -> None:
        faulthandler.register(signal.SIGALRM, chain=True)  # prints the tracebacks, and then dies
        theirs, self._pipe = os.pipe()
        os.set_blocking(self._pipe, False)
        command = [sys.executable, "-I", "-S", __file__, str(os.getpid()), str(STUCK)]
        self._process = subprocess.Popen(command, stdin=theirs, start_new_session=True)
        os.close(theirs)
        threading.Thread(target=self._feed_at_breakpoints, name="watchdog", daemon=True).start()

    def feed(self) -> None:
        """Say that the node is alive."""
        with suppress(BlockingIOError, BrokenPipeError):  # the watchdog itself is paused or gone
            os.write(self._pipe, b".")

    def _feed_at_breakpoints(self) -> None:
        """A debugger written in Python holds the main thread, and leaves the process running."""
        while True:
            time.sleep(STUCK / 4)
            if _is_at_breakpoint():
                self.feed()


def _is_at_breakpoint() -> bool:
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame:
        # A debugger also launches the program, so only its frames within our own count.
        module = frame.f_globals.get("__name__", "")
        if module.startswith(("saliency_ros", *_DEBUGGERS)):
            return module.startswith(_DEBUGGERS)
        frame = frame.f_back
    return False


def _is_stopped(pid: int) -> bool:
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[0] in (b"T", b"t")
    return False


def _watch(pid: int, limit: int) -> None:
    """Count waits instead of reading the clock, which runs on while a container is frozen."""
    missed = 0
    while True:
        fed = select.select([sys.stdin], [], [], 1)[0]
        if fed and not os.read(sys.stdin.fileno(), 4096):
            return  # the node has ended
        missed = 0 if fed or _is_stopped(pid) else missed + 1
        if missed == limit:
            with suppress(OSError):
                print(f"watchdog: the node has hung for {limit} s", file=sys.stderr, flush=True)
        if missed >= limit and os.getppid() == pid:
            os.kill(pid, signal.SIGALRM if missed < limit + 3 else signal.SIGKILL)


if __name__ == "__main__":
    _watch(*map(int, sys.argv[1:]))
