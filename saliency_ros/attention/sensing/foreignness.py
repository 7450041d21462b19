"""How far each cell's colour lies from all that could be expected there."""

import numpy as np

from saliency_ros.base.jit import helper, kernel


@kernel
def measure_foreignness(
    colours: np.ndarray,
    backdrop: np.ndarray,
    radius: int,
    familiar: np.ndarray,
    least: float,
    found: np.ndarray,
) -> None:
    """Set each nonzero cell of `found` to its colour's distance from the nearest known one.

    Known are the backdrop's within `radius` cells, and the rows of `familiar`. A distance under
    `least` is given as 0.
    """
    rows, columns = found.shape
    for y in range(rows):
        for x in range(columns):
            colour = colours[y, x]
            best = _square(colour, backdrop[y, x]) if found[y, x] else 0.0
            if best >= least * least:
                for v in range(max(y - radius, 0), min(y + radius + 1, rows)):
                    for u in range(max(x - radius, 0), min(x + radius + 1, columns)):
                        best = min(best, _square(colour, backdrop[v, u]))
                for n in range(len(familiar)):
                    best = min(best, _square(colour, familiar[n]))
            found[y, x] = np.sqrt(best) if best >= least * least else 0.0


@helper
def _square(first: np.ndarray, second: np.ndarray) -> float:
    light, green_red, blue_yellow = first[0] - second[0], first[1] - second[1], first[2] - second[2]
    return float(light * light + green_red * green_red + blue_yellow * blue_yellow)
