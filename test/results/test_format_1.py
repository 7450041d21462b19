"""What the first release stored still opens whole. Its files are in format_1/, unchanged."""

import csv
import shutil
from pathlib import Path

import pytest

from saliency_ros.parameters.definitions import updated, value_of
from saliency_ros.parameters.files import read_parameters, read_sections
from saliency_ros.parameters.gaze_settings import GazeSettings
from saliency_ros.parameters.settings import Settings

STORED = Path(__file__).parents[1] / "format_1"


@pytest.mark.parametrize(
    "name", ["saliency.yaml", "results/params.yaml", "gaze.yaml", "gaze_tiago.yaml"]
)
def test_every_stored_parameter_keeps_its_value(name):
    kind = GazeSettings if "gaze" in name else Settings
    (stored,) = read_sections(STORED / name).values()
    values, foreign = read_parameters(STORED / name, kind, None)
    settings = updated(kind(), values)
    assert stored and not foreign
    assert {key: value_of(settings, key) for key in stored} == stored


def test_a_results_folder_is_run_again_with_its_parameters_and_keeps_its_columns(
    saliency, tmp_path
):
    out = shutil.copytree(STORED / "results", tmp_path / "results")
    (out / "notes.txt").write_text("mine")
    arguments = (STORED / "results/maps", "--out", out, "--params", STORED / "results/params.yaml")
    assert saliency("run", *arguments)[0] == 2
    assert saliency("run", *arguments, "--overwrite")[0] == 0
    old, new = (
        list(csv.reader((folder / "fixations.csv").read_text().splitlines()))
        for folder in (STORED / "results", out)
    )
    assert new[0] == [*old[0], "id", "person", "range", "x", "y", "z"]
    assert [row[:2] + row[7:9] for row in new] == [row[:2] + row[7:9] for row in old]
    assert abs(float(new[1][2]) - float(old[1][2])) < 2
    assert (out / "notes.txt").read_text() == "mine"
