"""The default calls for E. coli, from a model that has never seen it, beside textbook knowledge.

    python benchmarks/textbook.py results/model data/ecoli/uniprot_ecoli_83333.fasta.gz

The whole proteome is annotated with its taxon withheld, and no protein is its own donor. The
expected terms are model-labelled. One counts as found if it is called, or a term below it is.
"""

import sys
from pathlib import Path

import ontotail
from ontotail.formats.fasta import read_fasta

K12 = 83333
EXPECTED = {
    "P00811": ("AmpC", "beta-lactamase activity"),
    "P0ABB4": ("AtpD", "ATP synthesis coupled proton transport"),
    "P0AE67": ("CheY", "chemotaxis"),
    "P03004": ("DnaA", "DNA replication origin binding"),
    "P0A6Y8": ("DnaK", "unfolded protein binding"),
    "P04949": ("FliC", "bacterial-type flagellum"),
    "P0A9A6": ("FtsZ", "cell division"),
    "P0A9C5": ("GlnA", "glutamate-ammonia ligase activity"),
    "P0ABH7": ("GltA", "citrate synthase activity"),
    "P0A6F5": ("GroEL", "protein folding"),
    "P0AES4": ("GyrA", "DNA topoisomerase activity"),
    "P08200": ("Icd", "isocitrate dehydrogenase activity"),
    "P13029": ("KatG", "catalase activity"),
    "P03023": ("LacI", "DNA-binding transcription factor activity"),
    "P02920": ("LacY", "symporter activity"),
    "P00722": ("LacZ", "beta-galactosidase activity"),
    "P0A7C2": ("LexA", "SOS response"),
    "P15042": ("LigA", "DNA ligase activity"),
    "P23909": ("MutS", "mismatch repair"),
    "P02931": ("OmpF", "porin activity"),
    "P0A796": ("PfkA", "6-phosphofructokinase activity"),
    "P00634": ("PhoA", "alkaline phosphatase activity"),
    "P00582": ("PolA", "DNA polymerase activity"),
    "P0A7G6": ("RecA", "DNA recombination"),
    "P0A8V2": ("RpoB", "RNA polymerase activity"),
    "P0A7S3": ("RpsL", "structural constituent of ribosome"),
    "P0AGA2": ("SecY", "protein transport"),
    "P00448": ("SodA", "superoxide dismutase activity"),
    "P0A877": ("TrpA", "tryptophan synthase activity"),
    "P0CE47": ("TufA", "translation elongation factor activity"),
}


def main(folder: str, proteome: Path) -> None:
    model = ontotail.Model(folder)
    calls = model.predict(read_fasta(proteome).sequences, own_donor=False)
    terms, found = model.caller.terms, 0
    for protein, (name, expected) in EXPECTED.items():
        own = calls[calls["protein"] == protein]
        below = terms.at_or_below(*terms.table.index[terms.table["name"] == expected])
        found += (right := own["term"].isin(terms.table.index[below]).any())
        named = "; ".join(f"{call.name} {call.score:.2f}" for call in own.itertuples())
        print(f"{name} ({'found' if right else 'MISSED'}: {expected}): {named}")
    forbidden = terms.table.index[model.donors.forbidden(K12)]
    print(f"Found {found} of {len(EXPECTED)}.")
    print(f"{len(calls.attrs['uncalled']):,} proteins have no call.")
    print(f"Of {len(calls):,} calls, {calls['term'].isin(forbidden).sum()} break a constraint.")
    print(calls[calls["namespace"] == "cellular_component"]["name"].value_counts().head(25))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
