"""A few organisms, with NCBI's ids and shortened lineages, and simulated flat-file entries."""

from support.simulated import term

LINEAGES = {
    83333: "1 root;2 Bacteria;562 Escherichia coli;83333 Escherichia coli K-12",
    1423: "1 root;2 Bacteria;1423 Bacillus subtilis",
    9606: "1 root;2759 Eukaryota;33208 Metazoa;9606 Homo sapiens",
    4932: "1 root;2759 Eukaryota;4751 Fungi;4932 Saccharomyces cerevisiae",
}
NODES = {
    taxon: [node.split(" ", 1) for node in lineage.split(";")]
    for taxon, lineage in LINEAGES.items()
}
LINEAGE_TABLE = "taxon\tlineage_ids\tlineage_names\n" + "".join(
    "\t".join([str(taxon), *map(";".join, zip(*nodes, strict=True))]) + "\n"
    for taxon, nodes in NODES.items()
)
# Term 2 and all below it are only in eukaryotes.
CONSTRAINTS = f"[Term]\nid: {term(2)}\nrelationship: RO:0002162 NCBITaxon:2759 ! Eukaryota\n"


def flat_entry(name, sequence, taxon, evidence):
    """`evidence` is the code of each of its terms."""
    *clades, species = (clade for _, clade in NODES[taxon][1:] if "K-12" not in clade)
    lines = [
        f"ID   {name}_SIMUL              Reviewed;         {len(sequence)} AA.",
        f"AC   {name}; Q00000;",
        "DE   RecName: Full=Simulated protein {ECO:0000305};",
        f"GN   Name=sim{name}; Synonyms=other;",
        f"OS   {species}{' (strain K12)' * (taxon == 83333)}.",
        f"OC   {'; '.join(clades)}.",
        f"OX   NCBI_TaxID={taxon};",
        *(f"DR   GO; {label}; P:a term; {code}:UniProtKB." for label, code in evidence.items()),
        f"SQ   SEQUENCE   {len(sequence)} AA;  1 MW;  0 CRC64;",
        f"     {sequence[:10]} {sequence[10:]}",
    ]
    return "\n".join([*lines, "//\n"])
