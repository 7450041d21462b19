"""Any recording as one stream of frames: a bag, a video, a webcam, a folder or a photo."""

from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from saliency_ros.base.errors import InputError
from saliency_ros.frames.frame import Frame
from saliency_ros.frames.levels import Levels
from saliency_ros.recordings.bag_camera import BagCamera
from saliency_ros.recordings.bag_topics import Wanted
from saliency_ros.recordings.bags import Bag, bag_files
from saliency_ros.recordings.items import Item, Source
from saliency_ros.recordings.photos import is_photo, may_be_video, photo_frame, photos_in
from saliency_ros.recordings.videos import VideoFile, open_webcam


def open_source(
    path: Path, stack: ExitStack, wanted: Wanted | None = None, fps: float | None = None
) -> Source:
    """Open a recording; what needs closing goes on `stack`."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    path, wanted = path.parent if path.name == "metadata.yaml" else path, wanted or Wanted()
    if bag_files(path):
        if fps:
            raise InputError("--fps is for folders and videos; a bag has its own stamps")
        camera = BagCamera(Bag(path, stack), wanted)
        return Source(camera.items(), camera.topics.count, camera.problems, inbox=camera.inbox)
    if wanted.topic or wanted.depth:
        option = "--topic" if wanted.topic else "--depth"
        raise InputError(f"{option} is for bags, and {path} is not one")
    if path.is_char_device():
        return Source(open_webcam(path, stack, fps), None)
    if path.is_dir() or is_still(path):
        return _photo_source(photos_in(path) if path.is_dir() else [path], path, fps)
    video = VideoFile(path, stack)
    return Source(video.items(fps), video.count, video.problems)


def is_still(path: Path) -> bool:
    """Tell whether a file is one photo, and not an animation or a stream of JPEGs."""
    if path.is_file() and may_be_video(path):
        with suppress(InputError), ExitStack() as stack:
            if VideoFile(path, stack).has_several_frames():
                return False
    return is_photo(path)


def _photo_source(photos: list[Path], path: Path, fps: float | None) -> Source:
    if not photos:
        raise InputError(f"{path} holds no photos and no bag")
    levels = Levels() if fps else None

    def load(index: int) -> Frame:
        return photo_frame(photos[index], round(index * 1e9 / fps) if fps else 0, levels)

    items = (Item(photo.name, partial(load, index)) for index, photo in enumerate(photos))
    return Source(items, len(photos), sequence=fps is not None, photos=True)
