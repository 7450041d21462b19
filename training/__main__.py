"""Rebuilds the shipped network. Run it again after an interruption, and it resumes."""

import argparse
import pickle
import sys
from pathlib import Path

import cv2
import numpy as np
import torch

from saliency_ros.base.errors import InputError
from training.fit import export, fit
from training.photos import load_photos
from training.teacher import complete_labels
from training.views import Views


def main() -> None:
    """Label the photos with the teacher, train the network on them, and write it."""
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled sets")
    parser.add_argument("unlabelled", type=Path, help="the folder of unlabelled photos")
    parser.add_argument("--output", type=Path, default=Path("saliency_ros/maps/learned.onnx"))
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="for resuming")
    parser.add_argument("--steps", type=int, default=28000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--bfloat16", action="store_true", help="faster where the CPU has it")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(0)

    labelled = options.work / "photos.pickle"
    if not labelled.exists():
        photos = load_photos(options.data, options.unlabelled)
        torch.manual_seed(options.seed)
        complete_labels(photos, options.work, np.random.default_rng(options.seed), options.bfloat16)
        labelled.with_suffix(".part").write_bytes(pickle.dumps(photos))
        labelled.with_suffix(".part").replace(labelled)
    views = Views(pickle.loads(labelled.read_bytes()))
    torch.manual_seed(options.seed)
    network = fit(views, options.steps, options.seed, options.work / "network.pt", options.bfloat16)
    export(network, options.output)
    print(f"Wrote {options.output}")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(f"training: {error}")
