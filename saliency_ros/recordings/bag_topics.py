"""Which of a bag's topics belong to one camera."""

from collections import Counter
from pathlib import PurePosixPath
from typing import NamedTuple

from saliency_ros.base.errors import InputError
from saliency_ros.frames.topics import TRANSPORTS, VIDEO_TYPES, base_topic, info_topics
from saliency_ros.parameters.settings import Settings
from saliency_ros.recordings.storage.records import Channel, type_name

TF_TYPES = ("TFMessage", "tfMessage")
_IMAGE_TYPES = ("Image", "CompressedImage", *VIDEO_TYPES)
STEERING_TYPES = {  # by role, which is also the topic's name under saliency/
    "bias": "Image",
    "look_at": "PointStamped",
    "task": "PointStamped",
    "detections": "Detection2DArray",
    "follow": "UInt32",
    "hint": "PointStamped",
    "reach": "Float32MultiArray",
}


class Wanted(NamedTuple):
    """What the user has asked of a bag."""

    topic: str | None = None
    depth: str | None = None
    node: str | None = None  # the saliency node's full name, whose namespace has the steering
    settings: Settings = Settings()
    info: str | None = None  # these three are found by their names unless they are given
    tf: str | None = None
    tf_static: str | None = None
    # How the user gives `topic`, `depth` and `node`.
    options: tuple[str, str, str] = ("--topic", "--depth", "--node {node}")


class CameraTopics:
    """`roles` says what each topic to be read is for; `notes` names those that are passed over.

    The roles are image, info, depth, depth_info, tf, tf_static, and the names of the steering.
    """

    def __init__(self, counts: Counter[Channel], wanted: Wanted) -> None:
        self._counts, self.notes = counts, list[str]()
        images = self._of_type(*_IMAGE_TYPES)
        image_option, depth_option, node_option = wanted.options
        depth = _choose(images, wanted.depth, depth_option) if wanted.depth else None
        if not wanted.topic:
            images = _cameras(images, depth) or images
        self.image = _choose(images, wanted.topic, image_option)
        self.count = images[self.image]
        self.roles = {self.image: "image"}
        if depth == self.image:
            raise InputError(f"{depth} cannot be both the image and {depth_option}")
        if wanted.info:
            self._add_given("info", wanted.info, "CameraInfo")
        else:
            self._add_info("info", self.image)
        self.depth = depth or ""
        if depth:
            self.roles[depth] = "depth"
            self._add_info("depth_info", depth)
        self._add_transforms("tf_static", wanted.tf_static)
        if wanted.settings.fixed_frame:
            self._add_transforms("tf", wanted.tf)
        self._add_steering(wanted.node, node_option)

    def _of_type(self, *names: str) -> Counter[str]:
        found: Counter[str] = Counter()
        for channel, count in self._counts.items():
            # Vendors have an Image of their own, which is another thing.
            foreign = type_name(channel) == "Image" and not channel.kind.startswith("sensor_msgs")
            if type_name(channel) in names and not foreign:
                found[channel.topic] += count
        return found

    def _add(self, role: str, name: str | PurePosixPath, *types: str) -> None:
        for topic in self._of_type(*types):
            if _path(topic) == _path(name):
                self.roles.setdefault(topic, role)

    def _add_info(self, role: str, image: str) -> None:
        """Take the first topic for an image's CameraInfo that has messages and no other role."""
        recorded = {_path(topic): topic for topic in +self._of_type("CameraInfo")}
        for name in info_topics(image):
            if (topic := recorded.get(_path(name))) and topic not in self.roles:
                self.roles[topic] = role
                return

    def _add_given(self, role: str, name: str, *types: str) -> None:
        self._add(role, name, *types)
        if role not in self.roles.values():
            others = ", ".join(sorted(self._of_type(*types))) or "no topic"
            raise InputError(f"the bag has no {types[0]} on {name}; it has them on {others}")

    def _add_transforms(self, role: str, given: str | None) -> None:
        """Take /tf, or else that of the nearest namespace, as a fleet of robots remaps it."""
        if given:
            self._add_given(role, given, *TF_TYPES)
            return
        spaces = {_path(topic).parent for topic in self._of_type(*TF_TYPES)}
        own = (space for space in (_path("/"), *_path(self.image).parents) if space in spaces)
        if space := next(own, None):
            self._add(role, space / role, *TF_TYPES)

    def _add_steering(self, node: str | None, option: str) -> None:
        """A camera's node runs in a namespace above its topic, as the launch files arrange."""
        spaces = {
            topic: _path(topic).parent.parent
            for role, kind in STEERING_TYPES.items()
            for topic in self._of_type(kind)
            if _path(topic).match(f"saliency/{role}")
        }
        camera, cameras = (
            _path(base_topic(self.image)),
            _cameras(self._of_type(*_IMAGE_TYPES), None),
        )
        above = [_path(node).parent] if node and "/" in node else [camera, *camera.parents]
        own = next((space for space in above if space in spaces.values()), None)
        for topic, space in spaces.items():
            if space == own:
                self.roles.setdefault(topic, _path(topic).name)
            elif own is None and not any(_path(other).is_relative_to(space) for other in cameras):
                remedy = option.format(node=space / "saliency", namespace=space)
                self.notes.append(
                    f"{topic} is taken to steer another camera; if it steers this one, add {remedy}"
                )


def _path(topic: str | PurePosixPath) -> PurePosixPath:
    return PurePosixPath("/", topic)


def _cameras(images: Counter[str], depth: str | None) -> Counter[str]:
    """Leave out the depth that was asked for, and the saliency node's own images."""
    own = ("saliency/bias", "saliency/map", "saliency/priority", "saliency/overlay", "lgoh/map")
    others = Counter(images)
    for topic in images:
        if any(map(_path(topic).match, own)) or base_topic(topic) == base_topic(depth or ""):
            del others[topic]
    return others


def _choose(counts: Counter[str], wanted: str | None, option: str) -> str:
    if not counts:
        raise InputError("the bag has no Image, CompressedImage or video messages")
    matches = list(counts)
    if wanted:
        names = [_path(wanted) / child for child in ("", *TRANSPORTS)]
        matches = [topic for name in names for topic in counts if _path(topic) == name][:1]
    if len(matches) == 1:
        return matches[0]
    listing = "".join(f"\n  {topic} ({count} frames)" for topic, count in sorted(counts.items()))
    cause = f"no frames on {wanted}" if wanted else "several image topics"
    raise InputError(f"the bag has {cause}; choose one with {option}:{listing}")
