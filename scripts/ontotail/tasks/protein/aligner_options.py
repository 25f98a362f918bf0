"""How the aligners are called, by the rules and by `predict` alike.

The database size is fixed, so without a cap the hits between two proteins do not depend on what
else is searched. Only flags that BLAST 2.7.1 has are used.
"""

from typing import Any

# `hits.py` reads them in this order.
_COLUMNS = "qseqid sseqid evalue bitscore score nident length qstart qend"
_DATABASE_SIZE = 10_000_000  # residues, about a human proteome; E-values are relative to it

# The search for inferred donors. It is always DIAMOND's, since they are as many as Swiss-Prot.
INFERRED_SEARCH: dict[str, Any] = {"max_evalue": 0.001, "cap": 30, "mode": "faster"}

# `--algo 1` indexes the queries in place of the subjects, which halves the time for a proteome.
_DIAMOND_MODES = {
    "sensitive": "--very-sensitive",
    "fast": "--mid-sensitive --algo 1",
    "faster": "--algo 1",
    "fastest": "--fast --algo 1",
}


def aligner_options(
    tool: str, max_evalue: float, cap: int | None = None, mode: str = "sensitive"
) -> list[str]:
    """`cap` is the most subjects for a query. A faster `mode` misses remote homologues."""
    if tool == "blast":
        limits = f"-evalue {max_evalue:g} -dbsize {_DATABASE_SIZE} -max_hsps 1"
        limits += f" -max_target_seqs {cap or 10_000_000}" + " -task blastp-fast" * (
            mode != "sensitive"
        )
        return [*limits.split(), "-outfmt", f"6 {_COLUMNS}"]
    limits = f"--evalue {max_evalue:g} --dbsize {_DATABASE_SIZE} --max-target-seqs {cap or 0}"
    # Without --ignore-warnings, DIAMOND takes a peptide such as GTGG for DNA, and stops.
    return f"{limits} {_DIAMOND_MODES[mode]} --ignore-warnings --outfmt 6 {_COLUMNS}".split()
