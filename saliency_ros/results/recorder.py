"""The files of `saliency run`, written as results come."""

import csv
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from saliency_ros.attention.result import Result
from saliency_ros.parameters.files import parameters_text
from saliency_ros.parameters.settings import Settings
from saliency_ros.recordings.photos import write_photo
from saliency_ros.results import bag, outputs, tables
from saliency_ros.results.folder import OutputFolder
from saliency_ros.results.overlay import Overlay
from saliency_ros.results.scanpath import ScanPath, photo_scanpath
from saliency_ros.results.video import Video

NAMES = (
    *("fixations.csv", "people.csv", "events.csv", "params.yaml", "overlay.mp4", "scanpath.png"),
    *("maps", *outputs.SLOW_TOPICS, "overlays", "scanpaths", bag.NAME),
)


class Recorder:
    """Every file is finished when `stack` closes, however the run ends."""

    def __init__(
        self,
        folder: OutputFolder,
        settings: Settings,
        stack: ExitStack,
        *,
        sequence: bool,
        maps: bool,
        mcap: bool,
    ) -> None:
        self._folder = folder
        self._maps = maps or not sequence
        folder.claim("params.yaml").write_text(parameters_text(settings), "utf-8")
        self._fixations = _table(folder.claim("fixations.csv"), tables.FIXATION_COLUMNS, stack)
        self._people = _table(folder.claim("people.csv"), tables.PEOPLE_COLUMNS, stack)
        self._events = _table(folder.claim("events.csv"), tables.EVENT_COLUMNS, stack)
        self._overlay = Overlay()
        self._path = ScanPath()
        self._stems: set[str] = set()
        self._video = Video(folder.claim("overlay.mp4"), settings.threads) if sequence else None
        self._bag = bag.TopicBag(folder) if mcap else None
        if self._video:
            stack.callback(lambda: write_photo(folder.claim("scanpath.png"), self._path.picture()))
            stack.callback(self._video.close)
        if self._bag:
            stack.callback(self._bag.close)

    def add(self, index: int, photo: str, result: Result) -> None:
        """Write frame `index`, which is the file `photo` if that is not empty."""
        self._fixations.writerow(tables.fixation_row(index, photo, result))
        self._people.writerows(tables.people_rows(index, photo, result))
        self._events.writerows(tables.event_rows(index, result))
        stem = self._stem(photo) if photo else f"{index:06d}"
        if not self._video:
            self._overlay = Overlay()
        self._overlay.follow(result)
        overlay = self._overlay.draw(result)
        if self._video:
            self._path.add(result)
            self._video.add(overlay, result.time)
        else:
            write_photo(self._folder.claim(f"overlays/{stem}.jpg"), overlay)
            write_photo(self._folder.claim(f"scanpaths/{stem}.jpg"), photo_scanpath(result))
        if self._maps:
            write_photo(self._folder.claim(f"maps/{stem}.png"), result.map_image())
            for method, make in result.slow_maps.items():
                write_photo(self._folder.claim(f"{method}/{stem}.png"), make())
        if self._bag:
            self._bag.add(result, self._overlay)

    def _stem(self, photo: str) -> str:
        """Name a photo's outputs, so that cup.jpg and cup.png do not share them."""
        stem = Path(photo).stem
        while stem.casefold() in self._stems:
            stem += Path(photo).suffix
        self._stems.add(stem.casefold())
        return stem


def _table(path: Path, columns: Sequence[str], stack: ExitStack) -> csv.DictWriter:
    """Each line is flushed, so that the table is whole even after `kill -9`."""
    file = stack.enter_context(path.open("w", 1, "utf-8", "backslashreplace", newline=""))
    writer = csv.DictWriter(file, columns, lineterminator="\n")
    writer.writeheader()
    return writer
