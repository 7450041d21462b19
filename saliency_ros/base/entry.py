"""What each of our programs does before its slow imports."""

import sys


def forget_requirements() -> None:
    """Drop the `__requires__` that colcon's scripts set.

    Ubuntu 22.04's numba imports pkg_resources, which would then insist on all that pip installs.
    The nodes do not need the readers of recordings, and apt's OpenCV is not pip's.
    """
    vars(sys.modules["__main__"]).pop("__requires__", None)
