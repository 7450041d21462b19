"""Rebuilds the shipped networks. Run it again after an interruption, and it resumes."""

import argparse
import pickle
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
import torch

from saliency_ros.base.errors import InputError
from saliency_ros.people import checker, reader
from training.checking import export_for_crops, train_checker
from training.crops import Crops
from training.directions import directed_heads, posed_photos
from training.faces import Faces
from training.groups import errors_by_group
from training.lookalikes import lookalikes_in
from training.mapping import export_mapper, train_mapper
from training.pairs import Pairs
from training.photos import Photo, load_photos
from training.portraits import Portrait, portraits_in, read_portraits
from training.reading import train_reader
from training.teacher import complete_labels
from training.views import Views

Value = TypeVar("Value")
_FILES = {
    "mapper": "maps/learned.onnx",
    "checker": "people/checker.onnx",
    "reader": "people/reader.onnx",
}


class _Sets(NamedTuple):
    """All that the networks learn from."""

    photos: list[Photo]
    heads: list[np.ndarray]  # of each photo
    posed: list[Photo]
    faces: Faces
    portraits: dict[str, list[Portrait]]


def main() -> None:
    """Label the photos with the teachers, train the three networks on them, and write those."""
    options = _options()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    torch.backends.mkldnn.matmul.fp32_precision = "bf16"  # a third faster, where the CPU has it
    cv2.setNumThreads(0)

    files = {name: options.output / path for name, path in _FILES.items()}
    for folder in (options.work, *(file.parent for file in files.values())):
        folder.mkdir(parents=True, exist_ok=True)

    work = options.work
    photos = _kept(work / "photos.pickle", partial(_labelled_photos, options))
    posed = posed_photos(options.checkouts)
    sets = _Sets(
        photos=photos,
        heads=_kept(work / "heads.pickle", partial(directed_heads, photos, posed)),
        posed=posed,
        faces=Faces(options.checkouts),
        portraits=_kept(
            work / "portraits.pickle", partial(read_portraits, options.checkouts, "train")
        ),
    )
    if options.only != "reader":
        views = Views(photos, sets.faces)
        export_mapper(
            train_mapper(views, options.steps, options.seed, work / "mapper.pt"), files["mapper"]
        )
        _make_checker(sets, options, files["mapper"], files["checker"])
    if options.only != "finder":
        _make_reader(sets, options, files["reader"])


def _make_checker(sets: _Sets, options: argparse.Namespace, mapper: Path, file: Path) -> None:
    find = partial(lookalikes_in, sets.photos, str(mapper), options.seed)
    lookalikes = _kept(options.work / "lookalikes.pickle", find)
    crops = Crops(sets.faces, sets.portraits)
    for labelled in zip(sets.photos, sets.heads, lookalikes, strict=True):
        crops.add(*labelled)
    for photo in sets.posed:
        crops.add(photo, photo.heads, {})
    network = train_checker(crops, options.checker_steps, options.seed, options.work / "checker.pt")
    export_for_crops(network, (3, checker.SIDE, checker.SIDE), file)


def _make_reader(sets: _Sets, options: argparse.Namespace, file: Path) -> None:
    pairs = Pairs(
        sets.portraits,
        in_photos=portraits_in(sets.photos, sets.heads),
        posed=portraits_in(sets.posed, [photo.heads for photo in sets.posed]),
        rooms=[photo.bgr for photo in sets.photos if photo.kind == "room"],
    )
    network = train_reader(pairs, options.reader_steps, options.seed, options.work / "reader.pt")
    export_for_crops(network, (2, reader.SIDE, reader.SIDE), file)
    if file.resolve() == reader.SHIPPED.resolve():
        print(errors_by_group(read_portraits(options.checkouts, "test"), pairs))


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the four benchmarks")
    parser.add_argument("checkouts", type=Path, help="the folder of the other sets' repositories")
    parser.add_argument("--output", type=Path, default=Path("saliency_ros"), help="the package")
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="for resuming")
    parser.add_argument("--steps", type=int, default=20000, help="of the mapper")
    parser.add_argument("--checker-steps", type=int, default=23000)
    parser.add_argument("--reader-steps", type=int, default=28000)
    parser.add_argument("--only", choices=("finder", "reader"), help="the first two, or the third")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    return parser.parse_args()


def _labelled_photos(options: argparse.Namespace) -> list[Photo]:
    photos = load_photos(options.data, options.checkouts)
    torch.manual_seed(options.seed)
    complete_labels(photos, options.work, np.random.default_rng(options.seed))
    return photos


def _kept(saved: Path, make: Callable[[], Value]) -> Value:
    """Return what an earlier run has saved, or make and save it."""
    if saved.exists():
        with saved.open("rb") as file:
            return pickle.load(file)
    value = make()
    with saved.with_suffix(".part").open("wb") as file:
        pickle.dump(value, file)
    saved.with_suffix(".part").replace(saved)
    return value


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(f"training: {error}")
