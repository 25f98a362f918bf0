"""Run the whole workflow on a bundled excerpt of the human data. Takes the arguments of `run`."""

import argparse
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ontotail.cli.run import snakemake_command
from ontotail.launch.paths import WORKFLOW


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    parser.add_argument(
        "--directory", "-d", type=Path, default=Path("ontotail-demo"), help="default: %(default)s"
    )
    parser.add_argument(
        "--configfile",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="settings to lay over the demo's",
    )
    command, args = snakemake_command(parser, argv)
    folder = args.directory
    (folder / "example").mkdir(parents=True, exist_ok=True)
    for source in (WORKFLOW / "example").iterdir():
        if not (folder / "example" / source.name).exists():
            shutil.copyfile(source, folder / "example" / source.name)
    command += ["--directory", str(folder), "--configfile", str(folder / "example" / "config.yaml")]
    if not shutil.which("blastp") and shutil.which("diamond"):
        command.append(str(folder / "example" / "diamond.yaml"))
    status = subprocess.call([*command, *args.configfile])
    if status == 0 and (report := folder / "results" / "report.html").exists():
        print(f"The report is at {report.absolute()}")
    return status
