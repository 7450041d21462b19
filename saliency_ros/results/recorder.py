"""The files of `saliency run`, written as results come."""

import csv
from contextlib import ExitStack
from pathlib import Path

from saliency_ros.attention.result import Result
from saliency_ros.geometry.rotations import yaw_pitch
from saliency_ros.parameters.files import parameters_text
from saliency_ros.parameters.settings import Settings
from saliency_ros.recordings.photos import write_photo
from saliency_ros.results import bag, outputs
from saliency_ros.results.folder import OutputFolder, as_text
from saliency_ros.results.overlay import Overlay
from saliency_ros.results.scanpath import ScanPath, photo_scanpath
from saliency_ros.results.video import Video

COLUMNS = ("frame", "stamp", "u", "v", "strength", "yaw", "pitch", "shift", "photo")
COLUMNS_OF_TARGET = ("id", "person", "range", "x", "y", "z")
NAMES = (
    *("fixations.csv", "params.yaml", "overlay.mp4", "scanpath.png"),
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
        self._folder, self._settings, self._maps = folder, settings, maps or not sequence
        folder.claim("params.yaml").write_text(parameters_text(settings), "utf-8")
        table = folder.claim("fixations.csv").open("w", 1, "utf-8", "backslashreplace", newline="")
        self._rows = csv.writer(stack.enter_context(table), lineterminator="\n")
        self._rows.writerow([*COLUMNS, *COLUMNS_OF_TARGET])
        self._overlay, self._path, self._stems = Overlay(), ScanPath(), set[str]()
        self._video = Video(folder.claim("overlay.mp4"), settings.threads) if sequence else None
        self._bag = bag.TopicBag(folder) if mcap else None
        if self._video:
            stack.callback(lambda: write_photo(folder.claim("scanpath.png"), self._path.picture()))
            stack.callback(self._video.close)
        if self._bag:
            stack.callback(self._bag.close)

    def add(self, index: int, photo: str, result: Result) -> None:
        """Write frame `index`, which is the file `photo` if that is not empty."""
        self._rows.writerow([index, *_cells(result), as_text(photo), *_target_cells(result)])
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
            self._bag.begin(result)
            for topic, point in outputs.points(result, self._settings).items():
                self._bag.add_point(topic, point)
            self._bag.add_cloud(outputs.TARGETS_TOPIC, outputs.targets(result, self._settings))
            for topic, make in outputs.images(result, self._overlay).items():
                self._bag.add_image(topic, make())
            for method, make in result.slow_maps.items():
                self._bag.add_image(outputs.SLOW_TOPICS[method], make())

    def _stem(self, photo: str) -> str:
        """Name a photo's outputs, so that cup.jpg and cup.png do not share them."""
        stem = Path(photo).stem
        while stem.casefold() in self._stems:
            stem += Path(photo).suffix
        self._stems.add(stem.casefold())
        return stem


def _target_cells(result: Result) -> list[object]:
    fixation, pose = result.fixation, result.frame.pose
    if fixation is None:
        return [""] * len(COLUMNS_OF_TARGET)
    metres = [""] * 4
    if fixation.range is not None:
        point = fixation.ray * fixation.range
        if pose is not None:
            point = pose[:3, :3] @ point + pose[:3, 3]
        known = pose is not None or not result.settings.fixed_frame  # frames must never mix
        metres = [f"{fixation.range:.3f}", *(f"{value:.3f}" * known for value in point)]
    return [fixation.id, int(fixation.person), *metres]


def _cells(result: Result) -> list[object]:
    seconds, nanoseconds = divmod(abs(result.frame.stamp), 10**9)
    stamp = f"{'-' * (result.frame.stamp < 0)}{seconds}.{nanoseconds:09d}"
    fixation = result.fixation
    if fixation is None:
        return [stamp, "", "", "", "", "", 0]
    place = f"{fixation.u:.2f}", f"{fixation.v:.2f}", f"{fixation.strength:.3f}"
    return [stamp, *place, *(f"{a:.5f}" for a in yaw_pitch(fixation.ray)), int(fixation.shift)]
