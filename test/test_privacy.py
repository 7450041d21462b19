"""Nothing is sent, and nothing lasting is written, that the user has not asked for."""

import os
import subprocess
import sys

import cv2
import pytest
from scenes import discs

SWITCH = "ORT_DISABLE_TELEMETRY"
SETTING_PLACES = ("XDG_", "NUMBA_CACHE_DIR", "ORT_")
STEP = "import numpy, saliency_ros as s; s.Attention().step(numpy.zeros((48, 64, 3), 'u1'), 1)"


def python(home, *arguments, **variables):
    env = {name: text for name, text in os.environ.items() if not name.startswith(SETTING_PLACES)}
    # Packages that pip has put into the real home must still be found.
    env.update(HOME=str(home), PYTHONPATH=os.pathsep.join(sys.path), **variables)
    if cache := os.environ.get("NUMBA_CACHE_DIR"):
        env["NUMBA_CACHE_DIR"] = cache
    done = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_in(home):
    files = [path for path in home.rglob("*") if path.is_file()]
    return [path for path in files if not path.is_relative_to(home / ".cache/numba")]


@pytest.mark.parametrize(("given", "expected"), [({}, "1"), ({SWITCH: "0"}, "0")])
def test_telemetry_is_off_unless_the_user_has_chosen(tmp_path, given, expected):
    script = f"import os, saliency_ros; print(os.environ[{SWITCH!r}])"
    assert python(tmp_path, "-c", script, **given).strip() == expected


@pytest.mark.slow
def test_the_library_leaves_only_numbas_cache_in_an_empty_home(tmp_path):
    python(tmp_path, "-c", f"{STEP}; import sys; assert 'onnxruntime' in sys.modules")
    assert files_in(tmp_path) == []


@pytest.mark.slow
@pytest.mark.usefixtures("saliency")
def test_the_command_does_likewise(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    cv2.imwrite(str(tmp_path / "photo.png"), discs((100, 100)))
    run = ("run", tmp_path / "photo.png", "--out", tmp_path / "out")
    python(home, "-m", "saliency_ros.cli.main", *run)
    assert files_in(home) == []
