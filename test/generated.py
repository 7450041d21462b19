"""The files that follow from the parameters and the figures. `make docs` rewrites them."""

import re
from pathlib import Path

from saliency_ros.parameters.definitions import definitions
from saliency_ros.parameters.files import parameters_text
from saliency_ros.parameters.gaze_settings import GazeSettings
from saliency_ros.parameters.settings import Settings
from saliency_ros.simulation.head import HeadSettings

ROOT = Path(__file__).parents[1]


def table(kind):
    rows = ["| Parameter | Default | Allowed | Meaning |", "|---|---|---|---|"]
    for name, item in definitions(kind).items():
        default = str(item.default).lower() or "''"
        rows.append(f"| `{name}` | `{default}` | {item.allowed} | {item.description} |")
    return "\n".join(rows) + "\n"


def expected_files():
    page = ROOT / "docs/interface.md"
    tables = (table(kind) for kind in (Settings, GazeSettings, HeadSettings))
    readme, figures = ROOT / "README.md", (ROOT / "docs/figures.md").read_text("utf-8")
    headline = re.compile(r"\| At 640×480.*\n(\|.*\n)+")
    return {
        readme: headline.sub(lambda _: headline.search(figures)[0], readme.read_text("utf-8")),
        ROOT / "config/saliency.yaml": parameters_text(Settings()),
        ROOT / "config/gaze.yaml": parameters_text(GazeSettings()),
        page: re.sub(
            r"\| Parameter \|.*\n(\|.*\n)+", lambda _: next(tables), page.read_text("utf-8")
        ),
    }


if __name__ == "__main__":
    for path, text in expected_files().items():
        path.write_text(text, "utf-8")
