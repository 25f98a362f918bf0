"""From the three files to propagated labels, beside goatools. Each side is a process of its own."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import Row, command, compared

EVIDENCE = ["EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "TAS", "IC"]


def with_goatools(fasta: Path, gaf: Path, obo: Path) -> int:
    from Bio import SeqIO
    from goatools.anno.gaf_reader import GafReader
    from goatools.anno.update_association import update_association
    from goatools.obo_parser import GODag

    sequences = {record.id.split("|")[1]: record.seq for record in SeqIO.parse(fasta, "fasta")}
    dag, terms = GODag(str(obo), optional_attrs={"relationship"}, prt=None), {}
    for row in GafReader(str(gaf)).associations:
        asserted = row.Evidence_Code in EVIDENCE and "NOT" not in row.Qualifier
        if asserted and row.DB_ID in sequences and row.GO_ID in dag:
            terms.setdefault(row.DB_ID, set()).add(dag[row.GO_ID].id)
    update_association(terms, dag, relationships={"part_of"})
    return sum(map(len, terms.values()))


def with_ontotail(fasta: Path, gaf: Path, obo: Path) -> int:
    from ontotail.tasks.labelling import label_instances
    from ontotail.tasks.protein.annotations import annotated_proteins
    from ontotail.tasks.splits import random_split
    from ontotail.tasks.summary import Summary

    proteins = annotated_proteins(fasta, gaf, obo, EVIDENCE, Summary())
    split = random_split(proteins.sequences.index, 0, 0.1, 0.1)
    known = Path(), split, proteins.direct, proteins.ontology
    return label_instances(*known, ["is_a", "part_of"], 5, Summary()).truth.nnz


def measure(config: Path, folder: Path) -> Iterator[Row]:
    """goatools reads no gzip, so both get plain copies."""
    from ontotail.formats.files import open_text, read_json

    inputs = read_json(folder / "results" / "provenance.json")["inputs"]
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, kind) for kind in ("sequences", "annotations", "ontology")]
        for file in files:
            with open_text(Path(inputs[file.name]["source"])) as text, file.open("w") as plain:
                plain.writelines(text)
        theirs, ours = (
            command(sys.executable, __file__, side, *files) for side in ("goatools", "ontotail")
        )
    row = compared("Files to labelled data set", "goatools", theirs[0], ours[0])
    yield *row[:2], f"{row[2]}, {theirs[1]:,.0f} MB", f"{row[3]}, {ours[1]:,.0f} MB", row[4]


if __name__ == "__main__":
    read = {"goatools": with_goatools, "ontotail": with_ontotail}[sys.argv[1]]
    print(read(*map(Path, sys.argv[2:])))
