"""Write a table model's folder."""

import argparse
import json
import shutil
from dataclasses import replace

import numpy as np

from ontotail.cli.steps.common import paths
from ontotail.cli.steps.prediction.model import finish
from ontotail.dataset import Dataset
from ontotail.formats.files import read_json, write_npz
from ontotail.methods.transfer.forest import of_training_set
from ontotail.methods.transfer.kernel import in_directions
from ontotail.prediction.export import write_method, write_scaling
from ontotail.prediction.stored_donors import save_donors


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "evaluated", "dataset", "scores", "record", "folder")
    paths(parser, "inputs", "weights", many=True)
    parser.add_argument("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    """`evaluated` is the data set of the `scores`, and `dataset` that of the `weights`."""
    evaluated = Dataset.load(args.evaluated).without_test_labels()
    dataset = evaluated if args.dataset == args.evaluated else Dataset.load(args.dataset)
    if args.settings["trained_on_valid"]:
        dataset = dataset.training_on_valid()
    record, folder = read_json(args.record), args.folder
    donors, _ = in_directions(dataset)
    manifest = args.settings | write_method(folder, dataset, record, args.weights)
    manifest |= {"width": write_scaling(folder, dataset), "instances": len(donors)}
    shutil.copyfile(args.dataset / "encoding.json", folder / "encoding.json")
    if record["model"] == "ensemble":
        trees, leaves = of_training_set(dataset, record["seed"])
        write_npz(folder / "forest.npz", leaves=leaves, **vars(trees))
    else:
        donors, _ = donors.holding_out(np.arange(len(donors)))
    # The rows may be people's, and the model has no use for their ids.
    save_donors(folder, replace(donors, instances=donors.instances.reset_index(drop=True)))
    finish(folder, manifest, args.inputs, evaluated, args.scores)
