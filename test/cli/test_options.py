"""What -p takes."""

from argparse import Namespace

import pytest

from saliency_ros.parameters.settings import Settings


@pytest.mark.parametrize(
    "typed", ["wine glass, 41", "[wine glass,41]", "['wine glass', \"41\"]", "[ wine glass , 41 ]"]
)
def test_classes_are_given_with_commas_or_as_a_list(typed):
    pytest.importorskip("tqdm")
    from saliency_ros.cli.options import settings_from

    arguments = Namespace(params=None, overrides=[f"detections.classes:={typed}"])
    assert settings_from(arguments, Settings()).detections.classes == "wine glass, 41"
