"""Rebuilds the shipped networks. Run it again after an interruption, and it resumes."""

import argparse
import pickle
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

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
from training.portraits import read_portraits
from training.reading import train_reader
from training.teacher import complete_labels
from training.views import Views

Value = TypeVar("Value")


def main() -> None:
    """Label the photos with the teachers, train the three networks on them, and write those."""
    options = _options()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    torch.backends.mkldnn.matmul.fp32_precision = "bf16"  # a third faster, where the CPU has it
    cv2.setNumThreads(0)

    work, seed = options.work, options.seed
    names = "maps/learned.onnx", "people/checker.onnx", "people/reader.onnx"
    mapper_file, checker_file, reader_file = files = [options.output / name for name in names]
    for folder in (work, *(file.parent for file in files)):
        folder.mkdir(parents=True, exist_ok=True)

    faces = Faces(options.checkouts)
    photos = _kept(work / "photos.pickle", partial(_labelled_photos, options))
    mapper = train_mapper(Views(photos, faces), options.steps, seed, work / "mapper.pt")
    export_mapper(mapper, mapper_file)

    portraits = _kept(
        work / "portraits.pickle", partial(read_portraits, options.checkouts, "train")
    )
    pairs = Pairs(portraits, photos)
    network = train_reader(pairs, options.reader_steps, seed, work / "reader.pt")
    export_for_crops(network, (2, reader.SIDE, reader.SIDE), reader_file)

    posed = posed_photos(options.checkouts)
    heads = _kept(work / "heads.pickle", partial(directed_heads, photos, posed))

    find_lookalikes = partial(lookalikes_in, photos, str(mapper_file), seed)
    lookalikes = _kept(work / "lookalikes.pickle", find_lookalikes)
    crops = Crops(faces, portraits)
    for labelled in zip(photos, heads, lookalikes, strict=True):
        crops.add(*labelled)
    for photo in posed:
        crops.add(photo, photo.heads, {})
    network = train_checker(crops, options.checker_steps, seed, work)
    export_for_crops(network, (3, checker.SIDE, checker.SIDE), checker_file)
    print("Wrote", *files)
    if checker_file.resolve() == checker.SHIPPED.resolve():
        print(errors_by_group(read_portraits(options.checkouts, "test"), pairs))


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the four benchmarks")
    parser.add_argument("checkouts", type=Path, help="the folder of the other sets' repositories")
    parser.add_argument("--output", type=Path, default=Path("saliency_ros"), help="the package")
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="for resuming")
    parser.add_argument("--steps", type=int, default=20000, help="of the mapper")
    parser.add_argument("--checker-steps", type=int, default=10000)
    parser.add_argument("--reader-steps", type=int, default=5000)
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
