"""The files that follow from the parameters and the figures. `make docs` rewrites them."""

import re
from pathlib import Path

from saliency_ros.parameters.definitions import definitions
from saliency_ros.parameters.files import parameters_text
from saliency_ros.parameters.gaze_settings import GazeSettings
from saliency_ros.parameters.settings import Settings
from saliency_ros.simulation.head import HeadSettings

ROOT = Path(__file__).parents[1]


TUNED = ("method", "attention.", "people.", "motion.", "learned.rate", "search.", "fixation.min")
CONSTANTS = ("lgoh.", "rcs_sampled.")


def table(kind, only=("",), without=()):
    rows = ["| Parameter | Default | Allowed | Meaning |", "|---|---|---|---|"]
    for name, item in definitions(kind).items():
        if not name.startswith(only) or name.startswith(without):
            continue
        default = str(item.default).lower() or "''"
        rows.append(f"| `{name}` | `{default}` | {item.allowed} | {item.description} |")
    return "\n".join(rows) + "\n"


def expected_files():
    page = ROOT / "docs/interface.md"
    parts = [table(Settings, TUNED), table(Settings, without=TUNED + CONSTANTS)]
    tables = iter([*parts, table(GazeSettings), table(HeadSettings)])
    parameters = re.compile(r"\| Parameter \|.*\n(\|.*\n)+")
    papers = ROOT / "docs/papers.md"
    readme, figures = ROOT / "README.md", (ROOT / "docs/figures.md").read_text("utf-8")
    headline = re.compile(r"\| At 640×480.*\n(\|.*\n)+")
    return {
        readme: headline.sub(lambda _: headline.search(figures)[0], readme.read_text("utf-8")),
        ROOT / "config/saliency.yaml": parameters_text(Settings()),
        ROOT / "config/gaze.yaml": parameters_text(GazeSettings()),
        page: parameters.sub(lambda _: next(tables), page.read_text("utf-8")),
        papers: parameters.sub(lambda _: table(Settings, CONSTANTS), papers.read_text("utf-8")),
    }


if __name__ == "__main__":
    for path, text in expected_files().items():
        path.write_text(text, "utf-8")
