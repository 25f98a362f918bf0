"""Join sequences, annotations and the ontology into the annotated proteins, with their taxa."""

import argparse
import json
from pathlib import Path

from ontotail.cli.steps.common import paths, software
from ontotail.formats.files import write_json
from ontotail.formats.tables import write_parquet
from ontotail.tasks.protein.annotations import annotated_proteins, with_embeddings
from ontotail.tasks.protein.species import build_taxonomy
from ontotail.tasks.summary import Summary

# A saved model keeps an organism's unannotated proteins for `candidates`, but not Swiss-Prot's.
_MOST_UNANNOTATED = 100_000


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "sequences", "ontology", "folder")
    for name in ("annotations", "later", "embeddings", "taxonomy", "taxon-constraints"):
        parser.add_argument(f"--{name}", type=Path, nargs="?")
    for kind in ("sequences", "annotations"):
        parser.add_argument(f"--reference-{kind}", type=Path, nargs="*", default=[])
    parser.add_argument("--settings", type=json.loads, required=True, help="see the rule")


def run(args: argparse.Namespace) -> None:
    settings, summary = args.settings, Summary()
    proteins = annotated_proteins(
        args.sequences,
        args.annotations,
        args.ontology,
        settings["evidence"],
        summary,
        args.later,
        list(zip(args.reference_sequences, args.reference_annotations, strict=True)),
        **{key: settings[key] for key in ("relations", "columns", "min_match")},
    )
    if args.embeddings:
        proteins = with_embeddings(proteins, args.embeddings, settings["min_match"], summary)
    lineages = args.taxonomy or proteins.lineages
    taxonomy = build_taxonomy(lineages, args.taxon_constraints, proteins.ontology, summary)
    if lineages:
        taxa = proteins.table["taxon"]
        summary.add("taxa of proteins", "read", len(taxa))
        taxa = summary.keep("taxa of proteins", taxa, taxa != 0, "no OX= and no taxon column")
        taxa = summary.keep("taxa of proteins", taxa, taxa.isin(taxonomy.nodes.index), "no lineage")
        summary.close("taxa of proteins", len(taxa))
    taxonomy.save(args.folder)
    write_parquet(args.folder / "sequences.parquet", proteins.table)
    few = len(proteins.unannotated) <= _MOST_UNANNOTATED
    write_parquet(args.folder / "unannotated.parquet", proteins.unannotated[: None if few else 0])
    write_parquet(args.folder / "annotations.parquet", proteins.direct)
    write_parquet(args.folder / "terms.parquet", proteins.ontology.terms)
    write_parquet(args.folder / "edges.parquet", proteins.ontology.edges)
    record = {"summary": summary.rows, "taxon": proteins.taxon, "software": software()}
    write_json(args.folder / "proteins.json", record)
