"""Which labelled photos the shipped network has learnt from, and which it has never seen."""

import zlib
from pathlib import PurePath


def split_of(photo: str) -> str:
    """Return `test` (15% of photos), `tune` (5%) or `train`, by the file's name alone."""
    bucket = zlib.crc32(PurePath(photo).stem.encode()) % 20
    return "test" if bucket < 3 else "tune" if bucket == 3 else "train"
