"""A process's memory and CPU time, as Linux counts it."""

import os
import re
from pathlib import Path


def megabytes(process: int | str, field: str = "VmRSS") -> float:
    """Return the resident memory of a process id or "self", or with "VmHWM" its peak."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def cpu_seconds(process: int) -> float:
    """Return the time that all of a process's threads have run."""
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
