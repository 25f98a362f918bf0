"""The whole analysis, from the input files to the report."""

from collections.abc import Iterator
from pathlib import Path

from timing import Row, command, seconds, workflow


def measure(config: Path, folder: Path) -> Iterator[Row]:
    if not (folder / "results").exists():
        taken, memory = command(*workflow(folder, config))
        yield "The whole analysis with DIAMOND", "", "", f"{seconds(taken)}, {memory:,.0f} MB", ""
