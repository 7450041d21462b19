"""Makes the shipped networks. This folder is not installed, and only it needs torch."""

import os

import saliency_ros  # noqa: F401 (this turns onnxruntime's telemetry off)

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
