"""Tables of fixations and of head boxes, whose rows name the images that they lie on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.evaluation.columns import are_fractions, by_image, read_rows

_FRONT = {"front": 1, "side": -1, "away": -2}


class ImageTable:
    """Rows that begin with x and y. It keeps count of what it leaves out."""

    def __init__(
        self, path: Path, what: str, rows: Mapping[str, np.ndarray], images: Sequence[Path]
    ) -> None:
        """`what` is the plural of a row's meaning, and `rows` are by the table's own names."""
        self.name = path.name
        self._what = what
        if not rows:
            raise InputError(f"{path} has no rows below its header")
        owners = _owners(path, list(rows), images)
        self._unknown = [name for name in rows if name not in owners]
        if not owners:
            raise InputError(
                f"{path} names none of the files in images/: it has {self._unknown[0]!r}, "
                f"and they are like {images[0].name!r}"
            )
        every = np.concatenate(list(rows.values()))
        whole = np.isfinite(every).all(1)
        self._gaps = int((~whole).sum())
        self._fractions = are_fractions(every[whole, :4])
        self._rows: dict[Path, list[np.ndarray]] = defaultdict(list)
        for name, image in owners.items():
            self._rows[image] += [row for row in rows[name] if np.isfinite(row).all()]
        self._columns = every.shape[1]
        self._inside: dict[str, np.ndarray] = {}  # for each row of each image that was asked for

    def __contains__(self, image: Path) -> bool:
        return bool(self._rows.get(image))

    def rows(self, image: Path, shape: tuple[int, ...]) -> np.ndarray:
        """Return the rows that touch an image of this shape, in its pixels."""
        rows = np.array(self._rows.get(image, [])).reshape(-1, self._columns)
        size = shape[1::-1]
        if self._fractions:
            rows[:, :4] *= np.resize(size, min(self._columns, 4))
        far_corner = rows[:, :2] + (rows[:, 2:4] if self._columns > 2 else 0)
        self._inside[image.name] = ((far_corner >= 0) & (rows[:, :2] <= size)).all(1)
        return rows[self._inside[image.name]]

    def notes(self) -> list[str]:
        """Say what was assumed, and what was left out so far."""
        notes = []
        if self._fractions:
            notes.append("x and y lie in 0 to 1: taken as fractions of the image from its top left")
        if self._gaps:
            notes.append(f"{self._gaps} {self._what} have no x or y, and were left out")
        if partly := [name for name, kept in self._inside.items() if not kept.all()]:
            kept = np.concatenate(list(self._inside.values()))
            notes.append(
                f"{(~kept).sum()} of {len(kept)} {self._what} lie outside their image, first in "
                f"{partly[0]}, and were left out; x and y must be pixels of the saved image"
            )
        if unknown := self._unknown:
            notes.append(f"{len(unknown)} of its images are not in images/, such as {unknown[0]}")
        return notes


def _owners(table: Path, names: Sequence[str], images: Sequence[Path]) -> dict[str, Path]:
    """Find the image for each name, which may have a folder, another case or no extension."""
    by_name = {image.name: image for image in images}
    by_spelling = defaultdict(set)
    for image in images:
        by_spelling[_spelling(image.name)].add(image)
        by_spelling[_spelling(image.stem)].add(image)
    owners = {}
    folders: dict[Path, tuple[str, ...]] = {}
    for name in names:
        path = PureWindowsPath(name)  # which takes both kinds of slash
        found = {by_name[path.name]} if path.name in by_name else by_spelling[_spelling(path.name)]
        if len(found) > 1:
            either = " or ".join(sorted(image.name for image in found))
            raise InputError(f"{table}: {name} may be {either}; give its whole name")
        folder = path.parent.parts
        for image in found:
            if folder and folders.setdefault(image, folder) != folder:
                raise InputError(f"{table} has {path.name} in two folders, and images/ has one")
            owners[name] = image
    return owners


def _spelling(name: str) -> str:
    """Drop what file systems and spreadsheets change: case, accents' form, and leading zeros."""
    return normalize("NFC", name).casefold().lstrip("0" if name.isdigit() else "")


def read_fixations(path: Path, images: Sequence[Path]) -> ImageTable | None:
    """Read the columns image, x, y. A row of `order` 0 is the starting point, not a choice."""
    if not path.is_file():
        return None
    found = by_image(path, ("x", "y", "order"), optional="order", gaps=True)
    rows = {
        name: np.array([(x, y) for x, y, order in values if order]).reshape(-1, 2)
        for name, values in found.items()
    }
    return ImageTable(path, "fixations", rows, images)


def read_heads(path: Path, images: Sequence[Path]) -> ImageTable | None:
    """Read the columns image, x, y, width, height. A row without a box is an image without one.

    A fifth number says what an optional column `facing` does: 1 for `front`, -1 for `side`,
    -2 for `away`, and otherwise 0.
    """
    if not path.is_file():
        return None
    columns = ("x", "y", "width", "height")
    named = read_rows(path, columns, "image", gaps=True)
    viewed = read_rows(path, columns, "facing", optional="facing", gaps=True)
    found = defaultdict(list)
    for (name, box), (facing, _) in zip(named, viewed, strict=True):
        found[name].append([*box, _FRONT.get(facing.lower(), 0)])
    rows = {name: np.array(values) for name, values in found.items()}
    if flat := [name for name, boxes in rows.items() if (boxes[:, 2:4] <= 0).any()]:
        raise InputError(f"{path}: a box in {flat[0]} has no width or no height")
    return ImageTable(path, "boxes", rows, images)
