"""Run the workflow, by default on all cores. Snakemake gets any other argument, such as --sdm."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from ontotail.launch.paths import WORKFLOW, presets

_SAYS_WHERE = re.compile(r"-[cje]|--(cores|jobs|executor)")


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    command, _ = snakemake_command(parser, argv)
    os.execv(command[0], command)  # so that signals reach Snakemake itself


def snakemake_command(
    parser: argparse.ArgumentParser, argv: Sequence[str]
) -> tuple[list[str], argparse.Namespace]:
    """The command to run, and the arguments that `parser` kept for itself."""
    parser.add_argument("--preset", choices=presets(), help="settings to lay under your own")
    parser.add_argument(
        "--reproduce", type=Path, metavar="PROVENANCE", help="repeat the run of a provenance.json"
    )
    parser.add_argument("--profile", help="slurm, or a Snakemake profile of your own")
    parser.add_argument(
        "--config",
        "-C",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="settings",
    )
    args, passed = parser.parse_known_args(argv)
    if args.preset:
        args.config.append(f"preset={args.preset}")
    if args.reproduce:
        args.config.append(f"reproduce={args.reproduce.absolute()}")
    command = [
        sys.executable,
        "-m",
        "snakemake",
        *passed,
        "--snakefile",
        str(WORKFLOW / "Snakefile"),
    ]
    if args.profile:
        bundled = WORKFLOW / "profiles" / args.profile
        use_bundled = bundled.is_dir() and not Path(args.profile).exists()
        command += ["--profile", str(bundled) if use_bundled else args.profile]
    elif "SNAKEMAKE_PROFILE" not in os.environ and not any(map(_SAYS_WHERE.match, passed)):
        command += ["--cores", "all"]
    if args.config:
        command += ["--config", *args.config]
    return command, args
