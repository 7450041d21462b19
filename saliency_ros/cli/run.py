"""`saliency run`: the node's own pipeline on every frame of a recording."""

import argparse
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack

from tqdm import tqdm

from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.attention.result import Result
from saliency_ros.base.allocator import keep_freed_memory
from saliency_ros.base.errors import InputError
from saliency_ros.cli.options import settings_from, warn
from saliency_ros.cli.signals import on_stop
from saliency_ros.parameters.settings import Settings
from saliency_ros.recordings.bag_topics import Wanted
from saliency_ros.recordings.items import Source
from saliency_ros.recordings.sources import open_source
from saliency_ros.results.folder import OutputFolder
from saliency_ros.results.recorder import NAMES, Recorder


def main(args: argparse.Namespace) -> int:
    """Write the results, and finish every file also after Ctrl-C."""
    keep_freed_memory()
    settings = settings_from(args, Settings())
    inputs = [args.input, *([args.params] if args.params else [])]
    folder = OutputFolder(args.out, NAMES, inputs, args.overwrite)
    counts: Counter[str] = Counter()
    with ExitStack() as signals, ExitStack() as stack:
        wanted = Wanted(topic=args.topic, depth=args.depth, node=args.node, settings=settings)
        source = open_source(args.input, stack, wanted, args.fps)
        signals.enter_context(on_stop(lambda *_: counts.update(["signals"])))
        recorder = None
        for index, name, result in _results(source, settings, counts):
            recorder = recorder or Recorder(
                folder,
                settings,
                stack,
                sequence=source.sequence,
                maps=args.save_maps,
                mcap=args.save_bag,
            )
            recorder.add(index, name if source.photos else "", result)
            counts.update(frames=1, fixations=int(result.fixation is not None))
    for problem in source.problems():
        warn(problem)
    if not counts["frames"] and not counts["signals"]:
        raise InputError(f"no frame of {args.input} could be used, so nothing was written")
    print(
        f"{'Interrupted after ' * bool(counts['signals'])}{counts['frames']} frames, "
        f"{counts['fixations']} with a fixation, {counts['skipped']} skipped: see {args.out}"
    )
    return 130 if counts["signals"] else 0


def _results(
    source: Source, settings: Settings, counts: Counter[str]
) -> Iterator[tuple[int, str, Result]]:
    """Yield each good frame's index, name and result."""
    pipeline, said = Pipeline(), set[str]()
    with tqdm(total=source.count, unit="frame", leave=False, mininterval=0.5) as progress:
        for index, item in enumerate(source.items):
            if counts["signals"]:
                return
            progress.update()
            try:
                pipeline = pipeline if source.sequence else Pipeline()
                frame = item.load()
                result = pipeline.step(frame, settings, source.inbox.steering(frame))
            except InputError as error:
                counts["skipped"] += 1
                named = item.name in str(error)
                warn(f"skipped {error}" if named else f"skipped {item.name}: {error}")
                continue
            for kind in sorted(result.frame.notes.keys() - said):
                warn(result.frame.notes[kind])
                said.add(kind)
            yield index, item.name, result
