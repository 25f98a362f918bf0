"""Run the whole workflow on a bundled excerpt of the human data. Takes the arguments of `run`."""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path

from ontotail.cli.run import run_snakemake, snakemake_arguments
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
        help="settings that override the demo's",
    )
    arguments, args = snakemake_arguments(parser, argv)
    folder = args.directory
    (folder / "example").mkdir(parents=True, exist_ok=True)
    for source in (WORKFLOW / "example").iterdir():
        if not (folder / "example" / source.name).exists():
            shutil.copyfile(source, folder / "example" / source.name)
    settings = [folder / "example" / "config.yaml"]
    if not shutil.which("blastp") and shutil.which("diamond"):
        settings.append(folder / "example" / "diamond.yaml")
    own = ["--directory", str(folder), "--configfile", *map(str, settings), *args.configfile]
    return run_snakemake([*own, *arguments], args.verbose)
