"""Gather all that is needed to repeat the run, and compare it with the run that it repeats."""

import argparse
import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ontotail.cli.steps.common import aligner_version, paths
from ontotail.formats.files import read_json, write_json

FORMAT = 2  # adds platform, envs and differences to format 1

_log = logging.getLogger(__name__)


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "trainings", many=True)
    paths(parser, "task", "evaluation", "provenance")
    parser.add_argument("--inputs", type=Path, nargs="*", default=[])
    parser.add_argument("--envs", type=Path, nargs="*", default=[], help="of conda list --export")
    parser.add_argument("--aligners", type=Path, nargs="*", default=[], help="SEARCH/version.txt")
    parser.add_argument("--embedding", type=Path, nargs="?")
    parser.add_argument("--earlier", type=Path, nargs="?", help="the provenance that is repeated")
    parser.add_argument("--platform", required=True)
    parser.add_argument("--run", type=json.loads, required=True, help="version, commit, config")


def run(args: argparse.Namespace) -> None:
    task = read_json(args.task)
    searches = {path.parent.name: aligner_version(path) for path in args.aligners}
    if "inferred" in searches:
        searches["diamond, for inferred donors"] = searches.pop("inferred")
    software = {
        "dataset": task["software"],
        **({"search": searches} if searches else {}),
        **({"embed": read_json(args.embedding)["software"]} if args.embedding else {}),
        **{
            f"train {record['model']}": record["software"] | record.get("hardware", {})
            for record in map(read_json, args.trainings)
        },
        "evaluate": read_json(args.evaluation)["software"],
    }
    provenance = {
        "format": FORMAT,
        **args.run,
        "inputs": {path.name.partition(".")[0]: read_json(path) for path in args.inputs},
        "taxon": task["taxon"],
        "platform": args.platform,
        "software": software,
        "envs": {path.stem: _packages(path) for path in args.envs},
    }
    if args.earlier:
        found = provenance["differences"] = differences(read_json(args.earlier), provenance)
        if found:
            more = f"; {len(found) - 3} more are in {args.provenance}" if found[3:] else ""
            _log.warning("this run differs from the earlier one: %s%s", "; ".join(found[:3]), more)
    write_json(args.provenance, provenance)


def _packages(path: Path) -> list[str]:
    """The packages in the output of `conda list --export`, each as name=version=build."""
    return [line for line in path.read_text().splitlines() if line and not line.startswith("#")]


def differences(earlier: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """One line for each change of code, platform, library version, hardware or conda package."""
    # Format 1 has no platform.
    code = [key for key in ("version", "commit", "platform") if key in earlier]
    found = _changes("", *({key: run[key] for key in code} for run in (earlier, now)))
    for stage, used in now["software"].items():
        before = earlier["software"].get(stage, {})
        found += _changes(f"{stage}: ", before, {key: used[key] for key in used if key in before})
    before, after = (
        {
            env: dict(package.split("=", 1) for package in packages)
            for env, packages in run.get("envs", {}).items()
        }
        for run in (earlier, now)
    )
    for env in sorted(before.keys() | after.keys()):
        if env in before and env in after:
            found += _changes(f"env {env}: ", before[env], after[env])
        else:
            found.append(f"env {env}: only {'this' if env in after else 'that'} run recorded it")
    return found


def _changes(prefix: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    return [
        f"{prefix}{name} was {before.get(name) or 'absent'}, and is {after.get(name) or 'absent'}"
        for name in {**before, **after}
        if before.get(name) != after.get(name)
    ]
