"""Folders of images with their ground truth: masks, or human fixations."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.base.resize import reduced
from saliency_ros.evaluation.image_tables import read_fixations, read_heads
from saliency_ros.evaluation.splits import split_of
from saliency_ros.recordings.photos import natural_order, photos_in, read_photo, read_values

NSS_SIDE = 400  # photos with fixations are scored at this longer side


class Sample(NamedTuple):
    """An image with a boolean mask, or with fixations as (rows, columns)."""

    name: str
    bgr: np.ndarray
    mask: np.ndarray | None = None
    fixations: tuple[np.ndarray, np.ndarray] | None = None


class ByStem:
    """A folder's images, found by the name of another whatever their extensions."""

    def __init__(self, folder: Path, what: str) -> None:
        self._what, self._paths = what, defaultdict(list)
        for path in photos_in(folder):
            self._paths[path.stem].append(path)

    def read(self, name: str) -> np.ndarray:
        """Return the brightest channel of the image with this name's stem."""
        paths = self._paths.get(Path(name).stem, [])
        if not paths:
            raise InputError(f"it has no {self._what} named {Path(name).stem}.*")
        if len(paths) > 1:
            raise InputError(f"it has two {self._what}s, {' and '.join(p.name for p in paths)}")
        return read_values(paths[0])


class Dataset:
    """A folder with images/, and masks/, fixations.csv or heads.csv."""

    def __init__(self, folder: Path, held_out: bool = False) -> None:
        """With `held_out`, it has only the photos that the shipped network has never seen."""
        self.name, self.images = folder.resolve().name, photos_in(folder / "images")
        if not self.images:
            raise InputError(f"{folder / 'images'} holds no images")
        self._masks = ByStem(folder / "masks", "mask") if (folder / "masks").is_dir() else None
        self._fixations = read_fixations(folder / "fixations.csv", self.images)
        self._heads = read_heads(folder / "heads.csv", self.images)
        self.scores_maps = self._masks is not None or self._fixations is not None
        if not self.scores_maps and not self._heads:
            raise InputError(
                f"{folder} has neither masks/ nor fixations.csv nor heads.csv beside images/"
            )
        self.images = [p for p in self.images if not held_out or split_of(p.name) == "test"]
        if not self.images:
            raise InputError(f"none of the images in {folder} is held out")

    def notes(self) -> list[str]:
        """Say what was assumed about the tables, and what was left out so far."""
        tables = [table for table in (self._fixations, self._heads) if table]
        return [f"{self.name}/{table.name}: {note}" for table in tables for note in table.notes()]

    def has_heads(self, path: Path) -> bool:
        """Tell whether heads are labelled in one of `images`."""
        return self._heads is not None and path in self._heads

    def heads(self, path: Path) -> np.ndarray:
        """Return the boxes (left, top, width, height) of the heads in one of `images`."""
        return self.heads_with_facing(path)[:, :4]

    def heads_with_facing(self, path: Path) -> np.ndarray:
        """Return those boxes and the fifth column of `read_heads`, which says how each faces."""
        return self._heads.rows(path, read_photo(path).shape) if self._heads else np.empty((0, 5))

    def load(self, path: Path) -> Sample:
        """Read one of `images`, or raise InputError with the reason why it cannot be scored."""
        bgr = read_photo(path)
        if self._masks:
            mask = binarise(self._masks.read(path.name))
            if mask.shape != bgr.shape[:2]:
                sizes = (f"{array.shape[1]}×{array.shape[0]}" for array in (mask, bgr))
                raise InputError("its mask is {}, but it is {}".format(*sizes))
            if not mask.any():
                raise InputError("its mask is empty")
            return Sample(path.name, bgr, mask)
        points = self._fixations.rows(path, bgr.shape) if self._fixations else np.empty((0, 2))
        if not len(points):
            raise InputError("it has no fixations that lie on it")
        small = reduced(bgr, NSS_SIDE)
        size = np.array(small.shape[1::-1])
        x, y = np.minimum(points * size / bgr.shape[1::-1], size - 1).astype(int).T
        return Sample(path.name, small, fixations=(y, x))


def open_datasets(folder: Path, held_out: bool = False) -> tuple[list[Dataset], bool]:
    """Return the data set in a folder, or one for each clip in it, and whether they are clips."""
    if (folder / "images").is_dir():
        return [Dataset(folder, held_out)], False
    clips = [
        path for path in sorted(folder.iterdir(), key=natural_order) if (path / "images").is_dir()
    ]
    if not clips:
        raise InputError(f"{folder} has no images/ folder, and no clips that have one")
    return [Dataset(clip) for clip in clips], True


def binarise(grey: np.ndarray) -> np.ndarray:
    """Read a 0/255 or a 0/1 mask; either may have stray values, as JPEG leaves them."""
    counts = np.bincount(grey.ravel(), minlength=256)
    if counts[0] and counts[3:].sum() < 0.02 * counts[1]:
        return (grey == 1) | (grey == 2) | (grey > 127)
    label = 3 + int(counts[3:128].argmax())
    if min(counts[0], counts[label]) > 0.01 * grey.size and counts[label] > counts[128:].sum():
        raise InputError(f"its mask holds class labels, such as {label}: save it as 0 and 255")
    return grey > 127


def halved(sample: Sample, side: int) -> Sample:
    """Crop so that the frame's left, right, top or bottom edge (0 to 3) halves the object."""
    if sample.mask is None:
        raise InputError("it has no mask to halve")
    y, x = (int(np.median(indices)) for indices in np.nonzero(sample.mask))
    kept = (np.s_[:, x:], np.s_[:, : x + 1], np.s_[y:, :], np.s_[: y + 1, :])[side % 4]
    return Sample(sample.name, sample.bgr[kept].copy(), sample.mask[kept].copy())
