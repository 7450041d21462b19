"""What replay.launch.py decides for one camera, and tells its player and its node."""

import json
import math
from collections import Counter
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import NamedTuple

from saliency_ros.base.errors import InputError
from saliency_ros.frames.encodings import VIDEO_REMEDY
from saliency_ros.frames.topics import IMAGE_TYPES
from saliency_ros.parameters.settings import Settings
from saliency_ros.recordings.bag_topics import STEERING_TYPES, CameraTopics, Wanted
from saliency_ros.recordings.storage.records import Channel

PLAN_VARIABLE = "SALIENCY_ROS_REPLAY"  # holds the plan, for the node
PLAYER = "saliency_player"  # the name of `ros2 bag play`, in the node's namespace
_LARGEST_BURST = 32  # messages
_STATIC_KEPT = 100  # messages of /tf_static, as in tf2
# /tf is always played, since `fixed_frame` may be set at any time.
_WITH_TF = Settings(fixed_frame="any")


class PlayedTopic(NamedTuple):
    """One of the bag's topics."""

    name: str
    kind: str
    messages: int
    role: str
    played_as: str


class ReplayPlan(NamedTuple):
    """`wanted` finds these topics again among themselves."""

    topics: list[PlayedTopic]
    wanted: Wanted
    rate: float  # times real time
    loop: bool

    @property
    def image(self) -> PlayedTopic:
        """The camera's frames."""
        return next(topic for topic in self.topics if topic.role == "image")

    @property
    def burst(self) -> int:
        """The messages to play at a time: about those of one frame."""
        each_frame = sum(topic.messages for topic in self.topics) / self.image.messages
        return min(math.ceil(each_frame), _LARGEST_BURST)

    def player_qos(self) -> dict[str, dict[str, object]]:
        """Make the player keep a whole burst, also for a subscriber that it has not yet found."""
        return {
            topic.name: {
                "reliability": "reliable",
                "durability": "transient_local",
                "history": "keep_last",
                "depth": _STATIC_KEPT if topic.role == "tf_static" else self.burst,
            }
            for topic in self.topics
        }

    def to_json(self) -> str:
        """Write it as text."""
        wanted = self.wanted._asdict()
        del wanted["settings"]
        return json.dumps(self._replace(wanted=wanted))  # type: ignore[arg-type]

    @classmethod
    def from_json(cls, text: str) -> "ReplayPlan":
        """Read what `to_json` wrote."""
        topics, wanted, rate, loop = json.loads(text)
        return cls(
            topics=[PlayedTopic(*topic) for topic in topics],
            wanted=Wanted(**wanted, settings=_WITH_TF),
            rate=rate,
            loop=loop,
        )


def choose_topics(
    counts: Counter[Channel], wanted: Wanted, namespace: str, taken: Collection[str] = ()
) -> tuple[list[PlayedTopic], list[str]]:
    """Choose as `saliency run` does, or raise InputError. Also return what is passed over.

    Only what the node reads is played, so a bag's commands reach no robot. The node counts its
    player's messages, so a topic gets another name if others may publish on it: the steering,
    and those that another camera's player has `taken`.
    """
    chosen = CameraTopics(counts, wanted._replace(settings=_WITH_TF))
    topics = []
    for channel, messages in counts.items():
        if not (role := chosen.roles.get(channel.topic)):
            continue
        if role in ("image", "depth") and channel.kind not in IMAGE_TYPES:
            raise InputError(
                f"the node cannot read the {channel.kind} on {channel.topic}: "
                f"use `saliency run`, or {VIDEO_REMEDY}"
            )
        played_as = str(PurePosixPath("/", channel.topic))
        if role in STEERING_TYPES or played_as in taken:
            played_as = str(PurePosixPath(namespace, PLAYER, role))
        topics.append(PlayedTopic(channel.topic, channel.kind, messages, role, played_as))
    return topics, chosen.notes
