"""Commands that do next to nothing: the median of five runs."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from timing import Row, another_run, command, seconds, workflow


def measure(config: Path, folder: Path) -> Iterator[Row]:
    for name, arguments in {
        "`ontotail --help`": ("ontotail", "--help"),
        "A dry run": (*workflow(another_run(folder, "empty"), config), "--dry-run"),
        "A run with nothing to do": workflow(folder, config),
    }.items():
        yield name, "", "", seconds(median(command(*arguments)[0] for _ in range(5))), ""
