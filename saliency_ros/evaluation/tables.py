"""Rows of named values as a table for the terminal, which is also Markdown, or as CSV."""

import csv
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

from saliency_ros.results.folder import as_text

Rows = Sequence[Mapping[str, object]]


def _cells(rows: Rows) -> list[list[str]]:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    values = [[row.get(name, "") for name in columns] for row in rows]
    return [
        columns,
        *([f"{v:.3f}" if isinstance(v, float) else str(v) for v in row] for row in values),
    ]


def column_means(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Return the mean of each column over the rows that have it."""
    columns = dict.fromkeys(name for row in rows for name in row)
    return {name: statistics.fmean(row[name] for row in rows if name in row) for name in columns}


def table(rows: Rows) -> str:
    """Align the columns; the first is text, the others are figures."""
    lines = _cells(rows)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    aligned = ([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])] for line in lines)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in aligned)


def write_csv(path: Path, rows: Rows) -> None:
    """Write the table with its names kept as text."""
    safe = [{k: as_text(v) if isinstance(v, str) else v for k, v in row.items()} for row in rows]
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(_cells(safe))
