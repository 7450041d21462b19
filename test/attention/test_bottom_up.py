"""`config/bottom_up.yaml`, with which the map alone decides."""

from pathlib import Path

import numpy as np
import pytest
from scenes import clutter, play

from saliency_ros.maps import network
from saliency_ros.parameters.files import read_parameters
from saliency_ros.parameters.settings import Settings

FILE = Path(__file__).parents[2] / "config/bottom_up.yaml"


@pytest.mark.parametrize("method", ["rcs", "lgoh"])
@pytest.mark.parametrize("seed", range(3))
def test_it_looks_at_the_top_of_the_methods_map_and_runs_no_network(monkeypatch, method, seed):
    monkeypatch.delattr(network, "run")
    values, foreign = read_parameters(FILE, Settings, None)
    (result,) = play([clutter(seed=seed)], method=method, **values)
    there = result.map[round(result.fixation.v), round(result.fixation.u)]
    assert not foreign and there >= np.percentile(result.map, 90)
