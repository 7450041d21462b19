"""A video with a table of the same name beside it, which labels each of its frames."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from tqdm import tqdm

from saliency_ros.base.errors import InputError
from saliency_ros.evaluation.columns import read_rows
from saliency_ros.frames.frame import Frame
from saliency_ros.recordings.sources import open_source


def labels_of(video: Path) -> Path | None:
    """Return the table that labels a video, if there is one."""
    table = video.with_suffix(".csv")
    return table if video.is_file() and table != video and table.is_file() else None


class LabelledClip:
    """Frames are counted from 0. Those before the first label and after the last are not scored."""

    def __init__(self, video: Path, columns: Sequence[str], key: str, fps: float | None) -> None:
        """Read the numbers in `columns` for each frame, and the name of each row from `key`."""
        self._video = video
        self._fps = fps
        self.table = video.with_suffix(".csv")
        self._labels: dict[int, dict[str, list[float]]] = defaultdict(dict)
        for name, (frame, *values) in read_rows(self.table, ("frame", *columns), key):
            if frame < 0 or not frame.is_integer():
                raise InputError(f"{self.table}: frames are counted from 0, and one is {frame:g}")
            if name in self._labels[int(frame)]:
                raise InputError(f"{self.table}: frame {frame:g} has the {key} {name} twice")
            self._labels[int(frame)][name] = values
        if not self._labels:
            raise InputError(f"{self.table} has no rows below its header")
        self._columns = len(columns)
        self.values = np.array([row for rows in self._labels.values() for row in rows.values()])
        self.scored = range(min(self._labels), max(self._labels) + 1)

    def labels(self, index: int) -> tuple[list[str], np.ndarray]:
        """Return the names and the rows of numbers of one frame."""
        rows = self._labels.get(index, {})
        return list(rows), np.array(list(rows.values())).reshape(-1, self._columns)

    def frames(self) -> Iterator[Frame]:
        """Yield the frames up to the last that has labels."""
        with ExitStack() as stack:
            source = open_source(self._video, stack, fps=self._fps)
            items = tqdm(source.items, self._video.name, source.count, unit="frame", leave=False)
            count = 0
            for count, item in enumerate(items, 1):
                yield item.load()
                if count == self.scored.stop:
                    return
        raise InputError(
            f"{self.table} labels frame {self.scored[-1]}, but {self._video.name} has only "
            f"{count}, which are counted from 0"
        )
