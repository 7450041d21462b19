"""`saliency eval`: scores, plots and a contact sheet for a data set."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from saliency_ros.base.errors import InputError
from saliency_ros.cli.options import settings_from, warn
from saliency_ros.evaluation import contenders, plots
from saliency_ros.evaluation.behaviour import score_footage, score_heads
from saliency_ros.evaluation.casting import Cast
from saliency_ros.evaluation.clips import labels_of
from saliency_ros.evaluation.columns import has_column
from saliency_ros.evaluation.conversation import score_conversation
from saliency_ros.evaluation.datasets import Dataset, open_datasets
from saliency_ros.evaluation.finding import score_crowds, score_groups
from saliency_ros.evaluation.head_pose import score_poses
from saliency_ros.evaluation.identity import score_identity
from saliency_ros.evaluation.pointing import poses_in
from saliency_ros.evaluation.scenes.catalogue import SCENES
from saliency_ros.evaluation.scoring import Outcome, score_clips, score_photos
from saliency_ros.evaluation.showing import score_showing
from saliency_ros.evaluation.stills import score_stills
from saliency_ros.evaluation.tables import Rows, column_means, table, write_csv
from saliency_ros.evaluation.visit import RATE, Stage
from saliency_ros.evaluation.walking import Walk, score_walk
from saliency_ros.parameters.methods import LIVE_METHODS
from saliency_ros.parameters.settings import AttentionSettings, Settings
from saliency_ros.recordings.bags import bag_files
from saliency_ros.recordings.photos import natural_order, photos_in, read_photo
from saliency_ros.recordings.sources import is_still
from saliency_ros.results.folder import OutputFolder

_NAMES = (
    "scores.csv",
    "attention.csv",
    "scenes.csv",
    "skipped.csv",
    "scores.png",
    "curves.png",
    "contact_sheet.png",
)
_CLIP_RATE = 24.0


def main(args: argparse.Namespace) -> int:
    """Score what the data set has the ground truth for."""
    folder = OutputFolder(args.out, _NAMES, [args.dataset, *args.maps], args.overwrite)
    node = settings_from(args, Settings())
    if args.figures or args.scene:
        _score_scenes(args, node, folder)
        return 0
    if args.faces:
        rooms = photos_in(args.dataset) if args.dataset.is_dir() else [args.dataset]
        _report_attention(score_groups(args.faces, rooms, node, args.every), folder)
        return 0
    if poses := poses_in(args.dataset):
        chosen = [pose for pose in poses if pose.held_out or not args.held_out][:: args.every]
        if not (figures := score_poses(chosen, node)):
            raise InputError(f"none of the chosen photos of {args.dataset} has a pose to score")
        _report_attention(figures, folder)
        return 0
    if streams := _score_streams(args, node):
        _report_attention(streams, folder)
        print(f"{len(streams)} clips scored: see {args.out}")
        return 0
    datasets, are_clips = open_datasets(args.dataset, args.held_out)
    scores_maps = are_clips or datasets[0].scores_maps
    try:
        if scores_maps:
            _score_maps(args, datasets, are_clips, folder)
        if not are_clips and (heads := _score_heads(datasets[0], args.every, node)):
            _report_attention({datasets[0].name: heads}, folder)
        elif not scores_maps:
            raise InputError(f"none of the chosen images of {args.dataset} has heads to score")
    finally:
        for dataset in datasets:
            for note in dataset.notes():
                warn(note)
    return 0


def _score_scenes(args: argparse.Namespace, settings: Settings, folder: OutputFolder) -> None:
    """Play each scene in each room, and print a table for each scene as it ends."""
    if not args.figures:
        raise InputError("--scene needs --figures, a folder of cut-out people")
    if unknown := [name for name in args.scene or () if name not in SCENES]:
        raise InputError(f"there is no scene {unknown[0]}; choose from {', '.join(SCENES)}")
    rooms = photos_in(args.dataset)[:: args.every] if args.dataset.is_dir() else [args.dataset]
    if not rooms:
        raise InputError(f"{args.dataset} holds no panoramas")
    cast = Cast(args.figures)
    stages = [Stage(room, cast, settings, args.fps or RATE) for room in rooms]
    rows = []
    for name in args.scene or SCENES:
        progress = tqdm(stages, name, unit="room", leave=False)
        figures = {stage.room.name: SCENES[name](stage) for stage in progress}
        print(table(_with_mean(name, figures)), flush=True)
        rows += [
            {"scene": name, "room": room, "measure": measure, "value": float(value)}
            for room, found in figures.items()
            for measure, value in found.items()
        ]
    write_csv(folder.claim("scenes.csv"), rows)


def _score_streams(args: argparse.Namespace, settings: Settings) -> dict[str, dict[str, float]]:
    """Score clips with poses and recordings without labels, if that is what the path holds."""
    path = args.dataset
    single = not path.is_dir() or (path / "images").is_dir() or bag_files(path)
    paths = [path] if single else sorted(path.iterdir(), key=natural_order)
    walks = [path for path in paths if (path / "poses.csv").is_file()]
    if walks:
        scale = settings.depth.scale
        return {path.name: score_walk(Walk(path, scale), settings) for path in walks[:: args.every]}
    if any((path / "images").is_dir() for path in paths):
        return {}
    figures = {}
    tables = {labels_of(path) for path in paths}
    recordings = [path for path in paths if path not in tables and not is_still(path)]
    for path in recordings[:: args.every]:
        try:
            figures[path.name] = _score_recording(path, settings, args)
        except InputError as error:
            if single:
                raise
            warn(f"skipped {path.name}: {error}")
    if not figures and tables != {None}:
        raise InputError(f"none of the labelled clips in {args.dataset} could be scored")
    return figures


def _score_recording(path: Path, settings: Settings, args: argparse.Namespace) -> dict[str, float]:
    """The columns of the table beside a video say what it can measure."""
    labels = labels_of(path)
    fps = args.fps
    if labels is None and (args.stills or args.shown):
        raise InputError(f"--stills and --shown need a table of faces beside {path}")
    if args.shown:
        return score_showing(path, Dataset(args.shown), settings, fps)
    if args.stills:
        return score_stills(path, settings, fps)
    if labels is None:
        return score_footage(path, settings, fps)
    if has_column(labels, "viewers"):
        return score_conversation(path, settings, fps)
    return score_identity(path, settings, fps)


def _score_heads(dataset: Dataset, every: int, settings: Settings) -> dict[str, float]:
    def photos() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        paths = [path for path in dataset.images[::every] if dataset.has_heads(path)]
        for path in tqdm(paths, "heads", unit="image", leave=False, disable=not paths):
            try:
                if len(heads := dataset.heads_with_facing(path)):
                    yield read_photo(path), heads
            except InputError as error:
                warn(f"skipped {path.name}: {error}")

    figures = score_heads(((bgr, heads[:, :4]) for bgr, heads in photos()), settings)
    return figures and figures | score_crowds(photos(), settings)


def _with_mean(title: str, figures: dict[str, dict[str, float]]) -> Rows:
    rows = [{title: name, **found} for name, found in figures.items()]
    if len(rows) > 1:
        rows.append({title: "mean", **column_means(list(figures.values()))})
    return rows


def _report_attention(figures: dict[str, dict[str, float]], folder: OutputFolder) -> None:
    rows = _with_mean("attention on", figures)
    print(table(rows))
    write_csv(folder.claim("attention.csv"), rows)


def _score_maps(
    args: argparse.Namespace, datasets: list[Dataset], are_clips: bool, folder: OutputFolder
) -> None:
    # Pointing asks whether the strongest target is the object, so attention must not move on.
    settings = settings_from(args, Settings(attention=AttentionSettings(inhibition=0.0)))
    defaults = list(dict.fromkeys([settings.method, *LIVE_METHODS]))
    methods = args.method or ([] if args.maps else defaults)
    entries = {name: contenders.method(settings, name) for name in methods}
    entries.update({f"maps: {path}": contenders.folder_of_maps(path) for path in args.maps})
    for name in args.study:
        entries.update(contenders.study(name, settings, methods))
    if not args.no_baselines:
        entries.update(contenders.baselines())
        if not contenders.peers():
            warn(contenders.NO_PEERS)

    if are_clips or args.fps:
        if args.halve_objects or (args.maps and len(datasets) > 1):
            raise InputError("--halve-objects takes photos, and --maps photos or a single clip")
        attention = {f"attention on {name}": replace(settings, method=name) for name in methods}
        outcome = score_clips(datasets[:: args.every], entries, attention, args.fps or _CLIP_RATE)
    else:
        outcome = score_photos(datasets[0], entries, args.every, args.halve_objects)
    for name, reason in outcome.skipped:
        warn(f"skipped {name}: {reason}")
    if not outcome.scored:
        raise InputError(f"none of the {len(outcome.skipped)} images could be scored")
    _report(outcome, folder, f"{args.dataset.resolve().name}, {outcome.scored} images")
    print(f"{outcome.scored} images scored, {len(outcome.skipped)} skipped: see {args.out}")


def _report(outcome: Outcome, folder: OutputFolder, title: str) -> None:
    rows = [{"method": name, **figures} for name, figures in outcome.figures.items()]
    for automatic in (False, True):  # two tables, to fit a terminal
        part = [
            {k: v for k, v in row.items() if k == "method" or k.startswith("F1") == automatic}
            for row in rows
        ]
        if len(part[0]) > 1:
            print(table(part))
    write_csv(folder.claim("scores.csv"), rows)
    if outcome.skipped:
        skipped = [{"image": name, "reason": reason} for name, reason in outcome.skipped]
        write_csv(folder.claim("skipped.csv"), skipped)
    plots.plot_bars(folder.claim("scores.png"), outcome.figures, title)
    if outcome.curves:
        plots.plot_curves(folder.claim("curves.png"), outcome.curves, title)
    if outcome.examples:
        plots.plot_contact_sheet(folder.claim("contact_sheet.png"), outcome.examples)
