"""What several steps share."""

import argparse
import importlib.metadata
import platform
import sys
from pathlib import Path

# The libraries whose versions are recorded, by import name.
_LIBRARIES = (
    *("Bio", "goatools", "numba", "numpy", "pandas", "pyarrow"),
    *("scipy", "sklearn", "torch", "transformers"),
)
_PACKAGES = {"Bio": "biopython", "sklearn": "scikit-learn"}


def paths(parser: argparse.ArgumentParser, *names: str, many: bool = False) -> None:
    """Add a required option that takes a path, or `many`, for each name."""
    for name in names:
        parser.add_argument(f"--{name}", type=Path, required=True, nargs="+" if many else None)


def aligner_version(path: Path) -> str:
    """The version number, from a file with the output of `blastp -version` or its like."""
    return path.read_text().splitlines()[0].split()[-1]


def software() -> dict[str, str]:
    """The versions of Python and of the libraries that this job has used."""
    used = (_PACKAGES.get(name, name) for name in _LIBRARIES if name in sys.modules)
    versions = {name: importlib.metadata.version(name) for name in used}
    return {"python": platform.python_version(), **versions}
