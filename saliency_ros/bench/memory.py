"""A process's memory, as Linux counts it."""

import re
from pathlib import Path


def megabytes(process: int | str, field: str = "VmRSS") -> float:
    """Return the resident memory of a process id or "self", or with "VmHWM" its peak."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6
