"""MediaPipe's models as teachers. They run without MediaPipe itself, and are not shipped."""

from importlib.metadata import distribution

import numpy as np
from ai_edge_litert.interpreter import Interpreter


class Model:
    """One of the files in MediaPipe's `modules` folder."""

    def __init__(self, name: str) -> None:
        path = distribution("mediapipe").locate_file(f"mediapipe/modules/{name}.tflite")
        self._interpreter = Interpreter(str(path), num_threads=1)
        self._interpreter.allocate_tensors()
        (image,) = self._interpreter.get_input_details()
        self._input = image["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self.side = int(image["shape"][1])

    def run(self, bgr: np.ndarray) -> list[np.ndarray]:
        """Return the outputs for a square image of `side` pixels."""
        self._interpreter.set_tensor(self._input, bgr[None, ..., ::-1] / np.float32(255))
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]
