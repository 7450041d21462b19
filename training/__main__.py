"""Rebuilds the shipped networks. Run it again after an interruption, and it resumes."""

import argparse
import pickle
import sys
from pathlib import Path

import cv2
import numpy as np
import torch

from saliency_ros.base.errors import InputError
from training.faces import Faces
from training.mapping import export_mapper, train_mapper
from training.photos import Photo, load_photos
from training.teacher import complete_labels
from training.views import Views


def main() -> None:
    """Label the photos with the teacher, train both networks on them, and write those."""
    options = _options()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(0)

    faces = Faces(options.checkouts)
    photos = _labelled_photos(options)
    views = Views(photos, faces)
    mapper = train_mapper(views, options.steps, options.seed, options.work / "mapper.pt")
    export_mapper(mapper, options.output / "learned.onnx")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the four benchmarks")
    parser.add_argument("checkouts", type=Path, help="the folder of the other sets' repositories")
    parser.add_argument("--output", type=Path, default=Path("saliency_ros/maps"), help="a folder")
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="for resuming")
    parser.add_argument("--steps", type=int, default=20000, help="of the mapper")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    return parser.parse_args()


def _labelled_photos(options: argparse.Namespace) -> list[Photo]:
    saved = options.work / "photos.pickle"
    if saved.exists():
        with saved.open("rb") as file:
            return pickle.load(file)
    photos = load_photos(options.data, options.checkouts)
    torch.manual_seed(options.seed)
    complete_labels(photos, options.work, np.random.default_rng(options.seed))
    with saved.with_suffix(".part").open("wb") as file:
        pickle.dump(photos, file)
    saved.with_suffix(".part").replace(saved)
    return photos


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(f"training: {error}")
