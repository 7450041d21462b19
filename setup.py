"""Builds with colcon as an ament_python package, and installs with pip."""

from glob import glob

from setuptools import find_packages, setup

NAME = "saliency_ros"
MESSAGES = (
    "diagnostic-msgs",
    "geometry-msgs",
    "nav-msgs",
    "sensor-msgs",
    "std-srvs",
    "trajectory-msgs",
    "visualization-msgs",
)

setup(
    name=NAME,
    version="0.4.0",
    description="Tells a humanoid where to look: real-time saliency and attention for ROS 2",
    license="Apache-2.0",
    maintainer="saliency_ros maintainers",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed", "maps/learned.onnx", "people/*.onnx"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", glob("launch/*.launch.py")),
        (f"share/{NAME}/config", glob("config/*")),
    ],
    install_requires=[
        "numba>=0.55",
        "numpy>=1.21",
        "onnxruntime>=1.12,!=1.21.*,!=1.22.*,!=1.23.*,!=1.24.*",  # these abort on Jetson Orin
        "opencv-python-headless>=4.5.4",
        "pillow>=9",
        "pyyaml",
        # For the `saliency` command; the nodes need none of these.
        "av>=14.2",
        "mcap>=1.1",
        "pillow-heif",
        "rosbags>=0.11",
        "tqdm",
        "zstandard",
    ],
    extras_require={
        "ros": [
            "ros-rclpy[fastrtps]",
            *(f"ros-{name}" for name in MESSAGES),
            "scikit-image",  # holds the photos of the demo's people
            # PyPI's cv_bridge fails on anything newer than these.
            "cv-bridge",
            "numpy<2.3",
            "opencv-python-headless<5",
        ],
        "eval": ["matplotlib>=3.7", "pysodmetrics>=1.6", "scikit-image"],
        "sim": ["mujoco>=3.3", "scikit-image"],
        "test": ["pytest<9.1", "mujoco>=3.3"],  # launch_testing's plugin fails on a later pytest
    },
    entry_points={
        "console_scripts": [
            f"saliency = {NAME}.cli.main:main",
            f"saliency_node = {NAME}.nodes.main:saliency_node",
            f"replay_node = {NAME}.nodes.main:replay_node",
            f"gaze_node = {NAME}.nodes.main:gaze_node",
            f"sim_head_node = {NAME}.nodes.main:sim_head_node",
            f"rehearsal_node = {NAME}.nodes.main:rehearsal_node",
        ]
    },
)
