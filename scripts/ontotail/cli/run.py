"""Run the workflow, by default on all cores. Snakemake gets any other argument, such as --sdm."""

import argparse
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from ontotail.errors import OntotailError
from ontotail.launch.paths import WORKFLOW, presets

_SETS_CORES = re.compile(r"-[cje]|--(cores|jobs|executor)")


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    arguments, args = snakemake_arguments(parser, argv)
    return run_snakemake(arguments, args.verbose)


def run_snakemake(arguments: Sequence[str], verbose: bool) -> int:
    """Run Snakemake in this process, so that signals reach it. Returns its exit status."""
    import snakemake.cli

    from ontotail.cli.terminal import plugin

    try:
        snakemake.cli.main([*([] if verbose else plugin.register()), *arguments])
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def snakemake_arguments(
    parser: argparse.ArgumentParser, argv: Sequence[str]
) -> tuple[list[str], argparse.Namespace]:
    """Snakemake's arguments, and those that `parser` kept for itself."""
    add = parser.add_argument
    add("--preset", choices=presets(), help="a set of defaults, which your own settings override")
    add("--reproduce", type=Path, metavar="PROVENANCE", help="repeat the run of a provenance.json")
    add("--profile", help="slurm, or a Snakemake profile of your own")
    add(
        "--config",
        "-C",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="settings, such as seed=3 or train.max_epochs=10",
    )
    add("--verbose", action="store_true", help="show all that Snakemake and the jobs print")
    args, passed = parser.parse_known_args(argv)
    settings = [_nested(setting) for setting in args.config]
    if args.preset:
        settings.append(f"preset={args.preset}")
    if args.reproduce:
        settings.append(f"reproduce={args.reproduce.absolute()}")
    arguments = ["--config", *settings] if settings else []
    if args.profile:
        bundled = WORKFLOW / "profiles" / args.profile
        use_bundled = bundled.is_dir() and not Path(args.profile).exists()
        arguments += ["--profile", str(bundled) if use_bundled else args.profile]
    elif "SNAKEMAKE_PROFILE" not in os.environ and not any(map(_SETS_CORES.match, passed)):
        arguments += ["--cores", "all"]
    # The user's arguments follow --snakefile, since --config would take a target for a setting.
    return [*arguments, "--snakefile", str(WORKFLOW / "Snakefile"), *passed], args


def _nested(setting: str) -> str:
    """Snakemake takes no dots in a key, so `a.b=1` becomes `a={"b": "1"}`."""
    if not (match := re.fullmatch(r"([A-Za-z_]\w+)((?:\.[\w-]+)*)=(.*)", setting, re.DOTALL)):
        raise OntotailError(f"--config takes KEY=VALUE, such as train.max_epochs=3, not {setting}")
    section, keys, text = match.groups()
    if not keys:
        return setting
    try:  # only a list or a section needs parsing; the schema converts the rest
        value = yaml.load(text, yaml.BaseLoader) if text.startswith(("[", "{")) else text or "null"
    except yaml.YAMLError:
        raise OntotailError(f"--config {setting}: the value is not valid YAML") from None
    for key in reversed(keys.split(".")[1:]):
        value = {key: value}
    return f"{section}={json.dumps(value, ensure_ascii=False)}"
