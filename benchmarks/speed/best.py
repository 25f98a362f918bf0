"""`--preset best`, from the input files to the report, with no stored search or embedding."""

from collections.abc import Iterator
from pathlib import Path

from timing import Row, another_run, command, seconds, workflow


def measure(config: Path, folder: Path) -> Iterator[Row]:
    taken, memory = command(*workflow(another_run(folder, "best"), config), "preset=best")
    yield "`--preset best`, from nothing", "", "", f"{seconds(taken)}, {memory:,.0f} MB", ""
