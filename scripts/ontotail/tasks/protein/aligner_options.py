"""How the aligners are called, by the rules and by `predict` alike.

The search is uncapped and its database size is fixed, so the hits between two proteins do not
depend on what else is searched. Only flags that BLAST 2.7.1 has are used.
"""

# As `hits.py` reads them.
_COLUMNS = "qseqid sseqid evalue bitscore score nident length qstart qend"
_DATABASE_SIZE = 10_000_000  # residues, about a human proteome; E-values are relative to it


def aligner_options(tool: str, max_evalue: float) -> list[str]:
    if tool == "blast":
        limits = f"-evalue {max_evalue} -dbsize {_DATABASE_SIZE} -max_target_seqs 10000000"
        return [*limits.split(), "-max_hsps", "1", "-outfmt", f"6 {_COLUMNS}"]
    limits = f"--evalue {max_evalue} --dbsize {_DATABASE_SIZE} --max-target-seqs 0"
    return f"{limits} --very-sensitive --outfmt 6 {_COLUMNS}".split()
