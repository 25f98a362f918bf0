"""Write a config file that lists every setting, commented out, with its default."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from ontotail.errors import InputError
from ontotail.launch.paths import WORKFLOW

_OPENING = """\
# Every setting, with its default. Take the "# " off a line to change it.
# Relative paths start at the working directory (--directory).
"""


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, default=Path("ontotail.yaml"), help="default: %(default)s"
    )
    path = parser.parse_args(argv).file
    if path.exists():
        raise InputError(path, "already exists; name another file")
    _, settings = (WORKFLOW / "config.yaml").read_text(encoding="utf-8").split("\n\n", 1)
    # Left active, the defaults would override any preset.
    inactive = re.sub(r"^( *)(\w+: [^#\n])", r"\1# \2", settings, flags=re.MULTILINE)
    path.write_text(f"{_OPENING}\n{inactive}", encoding="utf-8")
    print(f"Wrote {path}. Edit it, then: ontotail run --cores 8 --configfile {path}")
