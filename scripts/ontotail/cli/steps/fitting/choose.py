"""Rank a grid's trials by validation loss, and write the settings of the best."""

import argparse
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.errors import OntotailError
from ontotail.formats.files import read_json, write_json
from ontotail.formats.tables import write_tsv


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "trials", many=True)
    parser.add_argument("--axes", nargs="+", required=True)
    parser.add_argument("--ranking", type=Path, help="a table of all trials")
    parser.add_argument("--chosen", type=Path, help="the best trial's settings")
    parser.add_argument("--places", type=Path, help="a folder for the settings: 1.json is best")
    parser.add_argument("--checkpoints", type=Path, nargs="+", help="where the next round resumes")


def run(args: argparse.Namespace) -> None:
    trials = ranked((read_json(path) | {"path": path} for path in args.trials), args.axes)
    if "failure" in trials[0]:
        raise OntotailError(f"every trial of the grid failed; the first: {trials[0]['failure']}")
    settings = [{axis: trial["settings"][axis] for axis in args.axes} for trial in trials]
    if args.places:
        for place, values in enumerate(settings, 1):
            write_json(args.places / f"{place}.json", values)
        _pass_on([trial["path"].with_suffix(".paused") for trial in trials], args.checkpoints)
    else:
        outcomes = pd.DataFrame(trials).reindex(columns=["valid_loss", "best_epoch", "failure"])
        outcomes["max_epochs"] = [_epochs(trial) for trial in trials]
        write_tsv(args.ranking, pd.DataFrame(settings).join(outcomes))
        write_json(args.chosen, settings[0])


def _pass_on(paused: Sequence[Path], checkpoints: Sequence[Path]) -> None:
    """The best trials' weights go to the next round, and the others' are deleted.

    A trial whose weights are missing trains from the start, to the same result.
    """
    for source, target in zip(paused, checkpoints, strict=False):
        if source.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
    for source in paused:
        source.unlink(missing_ok=True)


def ranked(records: Iterable[dict[str, Any]], axes: Sequence[str]) -> list[dict[str, Any]]:
    """The trials, best first, each with the record of the last round that it reached.

    Those that went further come first, then those with a lower loss. Failed trials come last.
    """
    latest = {
        tuple(record["settings"][axis] for axis in axes): record
        for record in sorted(records, key=_epochs)
    }
    return sorted(
        latest.values(),
        key=lambda trial: ("failure" in trial, -_epochs(trial), trial.get("valid_loss", math.inf)),
    )


def _epochs(trial: dict[str, Any]) -> int:
    return int(trial["settings"].get("pause_at", trial["settings"]["max_epochs"]))
