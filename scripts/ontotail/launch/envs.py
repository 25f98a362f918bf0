"""Rebuilding the conda envs that an earlier run recorded in its provenance.json."""

import json
import platform
import re
from pathlib import Path

import yaml

from ontotail.errors import InputError
from ontotail.launch.code import VERSION
from ontotail.launch.paths import WORKFLOW

PLATFORM = f"{platform.system()} {platform.machine()}"

_PACKAGE = re.compile(r"\w[\w.+-]*=\w[\w.+!-]*=[\w.+]+")  # name=version=build
_FROM_PIP = "=pypi_0"  # the build that conda shows for a package that pip installed


def write_recorded_envs(provenance: Path, folder: Path) -> dict[str, Path]:
    """Write an env file with the exact builds of each recorded env, and return them by name.

    There are none for a run on another platform, where those builds do not exist, or of another
    version of ontotail, whose rules may import other packages.
    """
    recorded, files = json.loads(provenance.read_bytes()), {}
    if (recorded.get("version"), recorded.get("platform")) != (VERSION, PLATFORM):
        return {}
    for bundled in (WORKFLOW / "envs").glob("*.yaml"):
        if not (packages := recorded.get("envs", {}).get(bundled.stem)):
            continue
        if malformed := [package for package in packages if not _PACKAGE.fullmatch(str(package))]:
            cause = f"the env {bundled.stem} lists {malformed[0]!r}, not name=version=build"
            raise InputError(provenance, cause)
        channels = yaml.safe_load(bundled.read_bytes())["channels"]
        text = yaml.safe_dump({"channels": channels, "dependencies": _dependencies(packages)})
        file = files[bundled.stem] = folder.absolute() / bundled.name
        # Each cluster job reads the workflow again, and must not empty a file that another reads.
        if not file.exists() or file.read_text() != text:
            folder.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
    return files


def _dependencies(packages: list[str]) -> list[str | dict[str, list[str]]]:
    from_conda = [package for package in packages if not package.endswith(_FROM_PIP)]
    from_pip = [
        package.removesuffix(_FROM_PIP).replace("=", "==")
        for package in packages
        if package.endswith(_FROM_PIP)
    ]
    return [*from_conda, {"pip": from_pip}] if from_pip else [*from_conda]
