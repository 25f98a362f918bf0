"""Write the model folder."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from ontotail.cli.steps.common import aligner_version, paths
from ontotail.dataset import Dataset
from ontotail.formats.files import read_json, write_json, write_text
from ontotail.prediction.export import validation, write_method, write_proteins
from ontotail.prediction.manifest import Manifest, sealed
from ontotail.report import card
from ontotail.scores import open_scores


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "evaluated", "dataset", "scores", "record", "aligner", "folder")
    paths(parser, "inputs", "weights", many=True)
    parser.add_argument("--esm", type=Path, nargs="?")
    parser.add_argument("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    """`evaluated` is the data set of the `scores`, and `dataset` that of the `weights`."""
    evaluated = Dataset.load(args.evaluated).without_test_labels()
    dataset = evaluated if args.dataset == args.evaluated else Dataset.load(args.dataset)
    manifest = args.settings | write_method(
        args.folder, dataset, read_json(args.record), args.weights
    )
    manifest |= write_proteins(args.folder, dataset, manifest["method"], args.esm)
    manifest["search"]["version"] = aligner_version(args.aligner)
    finish(args.folder, manifest, args.inputs, evaluated, args.scores)


def finish(
    folder: Path, manifest: Manifest, inputs: Sequence[Path], evaluated: Dataset, scores: Path
) -> None:
    """Add what every task's model has: its inputs, thresholds, checksums and card."""
    # A model is passed on, so it names its files without the folders that they lay in.
    manifest["inputs"] = {
        path.stem: {
            "name": PurePosixPath(urlsplit(record["source"]).path).name,
            "release": record["release"],
            "sha256": record["sha256"],
        }
        for path in inputs
        for record in [read_json(path)]
    }
    manifest |= validation(evaluated, open_scores(scores))
    write_json(folder / "model.json", sealed(folder, manifest))
    write_text(folder / "README.md", card.render(manifest))
