"""`saliency eval`: scores, plots and a contact sheet for a data set."""

import argparse
from dataclasses import replace

from saliency_ros.base.errors import InputError
from saliency_ros.cli.options import settings_from, warn
from saliency_ros.evaluation import contenders, plots
from saliency_ros.evaluation.datasets import open_datasets
from saliency_ros.evaluation.scoring import Outcome, score_clips, score_photos
from saliency_ros.evaluation.tables import table, write_csv
from saliency_ros.parameters.methods import LIVE_METHODS
from saliency_ros.parameters.settings import AttentionSettings, Settings
from saliency_ros.results.folder import OutputFolder

_NAMES = ("scores.csv", "skipped.csv", "scores.png", "curves.png", "contact_sheet.png")
_CLIP_RATE = 24.0


def main(args: argparse.Namespace) -> int:
    """Score everything that was asked for in one pass over the data."""
    # Pointing asks whether the strongest target is the object, so attention must not move on.
    settings = settings_from(args, Settings(attention=AttentionSettings(inhibition=0.0)))
    folder = OutputFolder(args.out, _NAMES, [args.dataset, *args.maps], args.overwrite)
    datasets, are_clips = open_datasets(args.dataset)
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
    for dataset in datasets:
        for note in dataset.notes():
            warn(note)
    for name, reason in outcome.skipped:
        warn(f"skipped {name}: {reason}")
    if not outcome.scored:
        raise InputError(f"none of the {len(outcome.skipped)} images could be scored")
    _report(outcome, folder, f"{args.dataset.resolve().name}, {outcome.scored} images")
    print(f"{outcome.scored} images scored, {len(outcome.skipped)} skipped: see {args.out}")
    return 0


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
