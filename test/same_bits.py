"""Make the tests compute the same bits on processors with AVX2 and with AVX-512.

Wider vectors add in another order. A tracker or a closed loop magnifies that last bit until it is
another draw of the scene, so that a failure on one machine could not be seen again on the next.
"""

import os
import warnings
from importlib import import_module
from pathlib import Path

from saliency_ros.base.thread_pools import limit_thread_pools

_COMPILERS = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+fma",
    "OPENBLAS_CORETYPE": "Haswell",
}
# These are read once, at first use. Child processes would warn of the names that they do not know.
_DISPATCHERS = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512F AVX512CD AVX512_KNL AVX512_KNM AVX512_SKX "
    "AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR",
    "OPENCV_CPU_DISABLE": "AVX512-SKX,AVX512-CLX,AVX512-ICL,AVX_VNNI",
    "OPENCV_IPP": "avx2",
}


def load_libraries():
    """Import them on one thread and with AVX2 at the most. NumPy must not be imported yet."""
    if "avx2" in Path("/proc/cpuinfo").read_text().split():
        os.environ.update(_COMPILERS)
    os.environ.update(_DISPATCHERS)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        limit_thread_pools()
    import_module("cv2").ipp.useIPP()
    for name in _DISPATCHERS:
        del os.environ[name]
    _keep_the_layout_of_networks()


def _keep_the_layout_of_networks():
    """The highest level of optimisation adds channels in blocks as wide as the vectors."""
    import onnxruntime

    usual_options = onnxruntime.SessionOptions

    def options():
        made = usual_options()
        made.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        return made

    onnxruntime.SessionOptions = options
