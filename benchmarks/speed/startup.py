"""Commands that do next to nothing: the median of five runs."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from timing import Row, command, seconds, workflow


def measure(config: Path, folder: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as empty:
        for name, arguments in {
            "`ontotail --help`": ("ontotail", "--help"),
            "A dry run": (*workflow(Path(empty), config), "--dry-run"),
            "A run with nothing to do": workflow(folder, config),
        }.items():
            yield name, "", "", seconds(median(command(*arguments)[0] for _ in range(5))), ""
