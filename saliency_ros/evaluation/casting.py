"""Which cut-out figures face the camera, which turn their backs, and who plays in which room."""

from pathlib import Path

from saliency_ros.base.errors import InputError
from saliency_ros.recordings.photos import photos_in
from saliency_ros.simulation.figures import Figure, read_figure

_LEAST = 3  # figures of each kind that a scene may need
# Model-labelled views of the Penn-Fudan set (Wang et al. 2007), as image and instance numbers.
_PENN_FUDAN = {
    "front": "39_2 42_1 42_2 44_2 48_3 48_4 50_1 54_1 56_1 59_1 59_2 59_3",
    "back": "22_1 26_1 26_2 43_2 44_3 45_1 46_1 47_1 49_1 51_1 55_1 57_3 58_1 60_1 60_2 60_3 "
    "61_3 63_1 63_2 73_1 73_2",
    "side": "01_2 02_1 07_1 10_1 16_1 18_1 28_2 29_1 35_1 53_2 62_1 62_2 66_1 69_1 70_1 72_1 "
    "74_1 74_2",
}


class Cast:
    """The figures in a folder's front/, back/ and side/, or the known ones of Penn-Fudan."""

    def __init__(self, folder: Path) -> None:
        photos = photos_in(folder)
        self._paths = {}
        for view, numbers in _PENN_FUDAN.items():
            known = {f"FudanPed000{number}" for number in numbers.split()}
            paths = [path for path in photos if path.stem in known]
            paths += photos_in(folder / view) if (folder / view).is_dir() else []
            if len(paths) < _LEAST:
                raise InputError(f"{folder / view} must hold at least {_LEAST} cut-out people")
            self._paths[view] = paths

    def figures(self, view: str, count: int, seed: int) -> list[Figure]:
        """Return different people who are seen from the `front`, `back` or `side`."""
        paths = self._paths[view]
        return [read_figure(paths[(seed + n) % len(paths)]) for n in range(count)]
