"""The values that were set while a node ran, in a file from which its restart takes them."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from saliency_ros.base.errors import InputError

FILE_VARIABLE = "SALIENCY_ROS_LIVE_VALUES"  # saliency.launch.py sets it, and creates the file


class LiveValues:
    """Without FILE_VARIABLE there is no restart, and nothing is written."""

    def __init__(self) -> None:
        self._path = Path(name) if (name := os.environ.get(FILE_VARIABLE)) else None
        self.values: dict[str, object] = {}
        try:
            if self._path:
                self.values = json.loads(self._path.read_bytes() or "{}")
        except (OSError, ValueError) as error:
            raise InputError(f"the values set before this restart are lost: {error}") from None

    def keep(self, changes: Mapping[str, object]) -> None:
        """Add these, or raise OSError and leave no file: no restart may undo `enabled: false`."""
        self.values.update(changes)
        if self._path:
            draft = self._path.with_suffix(".new")
            try:
                draft.write_text(json.dumps(self.values))
                draft.replace(self._path)
            except OSError:
                self._path.unlink(missing_ok=True)
                raise
