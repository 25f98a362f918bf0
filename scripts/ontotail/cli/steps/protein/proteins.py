"""Join sequences, annotations and the ontology into the annotated proteins."""

import argparse
from pathlib import Path

from ontotail.cli.steps.common import paths, software
from ontotail.formats.files import write_json
from ontotail.formats.tables import write_parquet
from ontotail.tasks.protein.annotations import annotated_proteins
from ontotail.tasks.summary import Summary


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "sequences", "annotations", "ontology", "folder")
    parser.add_argument("--later", type=Path, nargs="?", help="later annotations")
    for kind in ("sequences", "annotations"):
        parser.add_argument(f"--reference-{kind}", type=Path, nargs="*", default=[])
    parser.add_argument("--evidence", nargs="+", required=True)


def run(args: argparse.Namespace) -> None:
    summary = Summary()
    proteins = annotated_proteins(
        args.sequences,
        args.annotations,
        args.ontology,
        args.evidence,
        summary,
        args.later,
        list(zip(args.reference_sequences, args.reference_annotations, strict=True)),
    )
    write_parquet(args.folder / "sequences.parquet", proteins.sequences.to_frame("sequence"))
    write_parquet(args.folder / "annotations.parquet", proteins.direct)
    write_parquet(args.folder / "terms.parquet", proteins.ontology.terms)
    write_parquet(args.folder / "edges.parquet", proteins.ontology.edges)
    record = {"summary": summary.rows, "taxon": proteins.taxon, "software": software()}
    write_json(args.folder / "proteins.json", record)
