"""Read the inferred donors and their terms. With no file, write that there are none."""

import argparse
import json
from pathlib import Path

import pandas as pd
from scipy import sparse

from ontotail.cli.steps.common import paths
from ontotail.formats.fasta import protein_table
from ontotail.formats.files import write_npz
from ontotail.formats.ontologies import read_ontology
from ontotail.formats.tables import write_parquet, write_tsv
from ontotail.tasks.annotation_rows import RowFilter
from ontotail.tasks.protein.inferred import inferred_donors
from ontotail.tasks.summary import Summary


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "ontology", "folder")
    for name in ("sequences", "annotations", "terms"):
        parser.add_argument(f"--{name}", type=Path, nargs="?")
    parser.add_argument("--settings", type=json.loads, required=True, help="see the rule")


def run(args: argparse.Namespace) -> None:
    summary = Summary()
    if args.sequences:
        ontology, retired = read_ontology(args.ontology, args.settings["relations"])
        min_match = args.settings["min_match"]
        check = RowFilter(args.ontology, ontology, retired, None, summary, min_match=min_match)
        donors, carried = inferred_donors(args.sequences, args.annotations, check)
    else:
        terms = len(pd.read_parquet(args.terms))
        donors, carried = protein_table(), sparse.csr_array((0, terms), dtype=bool)
    write_parquet(args.folder / "sequences.parquet", donors)
    write_npz(args.folder / "terms.npz", carried=carried)
    write_tsv(args.folder / "summary.tsv", summary.table())
