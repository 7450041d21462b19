"""Imports run one way, from the end of this list to its start."""

import re
from pathlib import Path

import saliency_ros

FOLDERS = "base parameters geometry frames maps people motion attention head recordings results"
FOLDERS += " simulation evaluation nodes bench cli"


def test_no_folder_imports_a_later_one():
    order, root = FOLDERS.split(), Path(saliency_ros.__file__).parent
    for file in root.glob("*/**/*.py"):
        imported = re.findall(r"from saliency_ros\.(\w+)", file.read_text("utf-8"))
        own = order.index(file.relative_to(root).parts[0])
        assert all(order.index(folder) <= own for folder in imported), file
