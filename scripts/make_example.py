"""Cut example/ from the full human data.

    python scripts/make_example.py SEQUENCES.fasta.gz ANNOTATIONS.gaf.gz GO.obo.gz

Whole gene families are taken, by a hash of the letters that their entry names start with, so
that proteins keep their homologues.
"""

import gzip
import re
import sys
import zlib
from pathlib import Path

from Bio.SeqIO.FastaIO import SimpleFastaParser

from ontotail.formats.files import open_text
from ontotail.formats.obo import read_obo
from ontotail.ontology import Dag

FAMILIES_FOR_ONE = 12
EXAMPLE = Path(__file__).parents[1] / "example"


def write(name: str, lines: list[str]) -> None:
    (EXAMPLE / name).write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


def main(fasta: Path, gaf: Path, obo: Path) -> None:
    with open_text(fasta) as text:
        records = {
            header.split("|")[1]: f">{header}\n{sequence}\n"
            for header, sequence in SimpleFastaParser(text)
            if zlib.crc32(header.split("|")[2][:3].encode()) % FAMILIES_FOR_ONE == 0
        }
    write("sequences.fasta.gz", list(records.values()))

    with open_text(gaf) as text:
        rows = [
            line
            for line in text
            if line.startswith(("!gaf-version", "!Generated", "!GO-version"))
            or (line[0] != "!" and line.split("\t")[1] in records)
        ]
    write("annotations.gaf.gz", rows)

    ontology, retired = read_obo(obo)
    annotated = set(re.findall(r"\t(GO:\d+)\t", "".join(rows)))
    edges = ontology.edges[ontology.edges["relation"].str.contains("is_a|part_of|regulates")]
    ids = ontology.terms.index
    used = ids.isin({retired.get(term, term) for term in annotated})
    needed = set(ids[Dag.from_edges(ids, edges).ancestors.T @ used])
    tags: tuple[str, ...] = (
        "id:",
        "name:",
        "namespace:",
        "alt_id:",
        "is_a:",
        "relationship:",
        "xref: EC:",
    )
    tags += ("subset: goslim_generic", "subset: gocheck_do_not_annotate")
    with open_text(obo) as text:
        header, *stanzas = text.read().split("\n\n")
    kept = [f"{line}\n" for line in header.splitlines()[:2]]
    for stanza in stanzas:
        if stanza.startswith("[Term]") and stanza.split()[2] in needed:
            lines = (line.partition(" !")[0] for line in stanza.splitlines())
            kept += ["\n[Term]\n", *(f"{line}\n" for line in lines if line.startswith(tags))]
    write("ontology.obo.gz", kept)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
