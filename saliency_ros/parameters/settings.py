"""The parameters of the saliency node and of `saliency run`. A group is a dotted prefix."""

import math
from dataclasses import dataclass

from saliency_ros.base.bands import MAX_THREADS
from saliency_ros.parameters.definitions import parameter
from saliency_ros.parameters.methods import METHODS


@dataclass(frozen=True)
class SampledSettings:
    """The sampling of `rcs_sampled`, as the paper has it by default."""

    delta1: float = parameter(0.03, "Δ1: receptors drawn, as a share of the pixels", (0.0001, 1))
    delta2: float = parameter(0.03, "Δ2: pixels drawn per receptor, likewise", (0.0001, 1))
    gaussian: int = parameter(3, "Side of the first blur in pixels", choices=(1, 3, 5, 7, 9))
    median: int = parameter(5, "Side of the median filter in pixels", choices=(1, 3, 5, 7, 9))
    receptors: str = parameter("uniform", "Where receptors lie", choices=("uniform", "sift"))
    distance_weighting: bool = parameter(True, "Divide each difference by its distance")
    seed: int = parameter(0, "Seed of the random draws", (0, 2**31 - 1))


@dataclass(frozen=True)
class LgohSettings:
    """LGOH saliency, as the main method or beside it."""

    enabled: bool = parameter(False, "Also run LGOH beside the main method")
    rate: float = parameter(2.0, "Hz at which LGOH runs beside the main method", (0.01, 100))
    rings: int = parameter(3, "N: rings around each pixel", (1, 6))
    points: int = parameter(8, "M: histograms on each ring", (2, 16))
    bins: int = parameter(8, "K: orientations in each histogram", (2, 16))
    radius: float = parameter(15.0, "Radius of the outer ring in pixels", (4, 64))
    local_weight: float = parameter(1.0, "Weight of the local term; 0 leaves it out", (0, 4))


@dataclass(frozen=True)
class FixationSettings:
    """What is published, and when nothing is."""

    distance: float = parameter(1.0, "Metres to the published point without depth", (0.01, 100))
    min_contrast: float = parameter(8.0, "Lab contrast below which nothing is salient", (0, 100))


@dataclass(frozen=True)
class CameraSettings:
    """The camera, as far as CameraInfo does not describe it."""

    horizontal_fov: float = parameter(1.047, "Radians; used without a CameraInfo", (0.01, 3))
    roll: float = parameter(
        0.0,
        "Radians about the optical axis; at 1.5708 the image's top is the robot's right",
        (-math.tau, math.tau),
    )
    frame: str = parameter("", "Its optical frame, where the images are stamped with another")
    stereo: str = parameter(
        "none",
        "The half that is used, where a frame holds both eyes side by side",
        choices=("none", "left", "right"),
    )


@dataclass(frozen=True)
class DepthSettings:
    """The depth images, as far as their encoding does not describe them."""

    scale: float = parameter(0.0, "Metres for each unit; 0 follows REP 118", (0, 1000))


@dataclass(frozen=True)
class DetectionSettings:
    """The boxes on `saliency/detections`."""

    width: int = parameter(0, "Width of the detector's input, if boxes are in it", (0, 16384))
    height: int = parameter(0, "Height of the detector's input, likewise", (0, 16384))
    letterbox: bool = parameter(False, "Whether the image was padded to fit that input")
    classes: str = parameter("", "Only these classes count, with commas; empty for all", many=True)


@dataclass(frozen=True)
class AttentionSettings:
    """When attention moves on."""

    dwell: float = parameter(0.8, "Seconds on a target before attention moves on", (0, 60))
    inhibition: float = parameter(
        3.0, "Seconds a visited target stays inhibited; 0 stays on the most salient", (0, 600)
    )


@dataclass(frozen=True)
class MotionSettings:
    """The pull of things that move by themselves."""

    weight: float = parameter(2.0, "Weight of motion against the map's 1; 0 turns it off", (0, 10))


@dataclass(frozen=True)
class LearnedSettings:
    """The network, as a cue beside the main method."""

    weight: float = parameter(2.0, "Weight of the network's maps against the method's 1", (0, 10))
    rate: float = parameter(5.0, "Hz at which the network runs", (0.01, 1000))
    model: str = parameter("", "Path of another ONNX model with the same inputs and outputs")


@dataclass(frozen=True)
class PeopleSettings:
    """The pull of the heads that the network finds."""

    weight: float = parameter(
        3.0, "Weight of a head; with this and `learned.weight` at 0 the network never runs", (0, 10)
    )
    effort: float = parameter(
        1.0, "CPU for closer looks, which find far heads; 0 takes none", (0, 8)
    )


@dataclass(frozen=True)
class SearchSettings:
    """Looking around while nobody is about, which needs `saliency/reach`."""

    period: float = parameter(
        15.0, "Seconds in which an idle head looks over its reach; 0 never searches", (0, 3600)
    )


@dataclass(frozen=True)
class LookAtSettings:
    """Requests on `saliency/look_at`."""

    timeout: float = parameter(1.2, "Seconds that a request or a task holds", (0.01, 3600))


@dataclass(frozen=True)
class BiasSettings:
    """Top-down steering through `saliency/bias` and `saliency/detections`."""

    timeout: float = parameter(1.0, "Seconds after which a bias or detection expires", (0.01, 3600))


@dataclass(frozen=True)
class Settings:
    """Everything that decides a frame's result."""

    enabled: bool = parameter(True, "Whether it works on frames; `~/enable` sets this too")
    method: str = parameter("rcs", "Makes the map and drives the fixation", choices=(*METHODS,))
    max_side: int = parameter(
        640, "Larger frames are reduced to this longer side; 0 never reduces", (0, 8192)
    )
    threads: int = parameter(1, "The most cores one map may use", (1, MAX_THREADS))
    image_transport: str = parameter(
        "raw", "Read `image`, or its child of this name", choices=("raw", "compressed", "zstd")
    )
    fixed_frame: str = parameter("", "Such as `odom`: take the camera's pose in it from tf")
    fixation: FixationSettings = FixationSettings()
    attention: AttentionSettings = AttentionSettings()
    motion: MotionSettings = MotionSettings()
    learned: LearnedSettings = LearnedSettings()
    people: PeopleSettings = PeopleSettings()
    search: SearchSettings = SearchSettings()
    look_at: LookAtSettings = LookAtSettings()
    bias: BiasSettings = BiasSettings()
    camera: CameraSettings = CameraSettings()
    depth: DepthSettings = DepthSettings()
    detections: DetectionSettings = DetectionSettings()
    lgoh: LgohSettings = LgohSettings()
    rcs_sampled: SampledSettings = SampledSettings()
