"""The peak memory of `ontotail predict` for 100,000 and for a million proteins.

    python benchmarks/predict_memory.py MODEL_DIR proteome.fasta

The proteins are random pieces of the proteome's, 50 residues each, which keeps the search short.
"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from ontotail.formats.fasta import read_fasta, write_fasta

PIECE = 50


def main(model: str, proteome: Path) -> None:
    residues, rng = "".join(read_fasta(proteome).sequences.values()), random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        for size in (100_000, 1_000_000):
            starts = rng.sample(range(len(residues) - PIECE), size)
            fasta = Path(scratch, "pieces.fasta")
            write_fasta(fasta, ((f"piece{at}", residues[at : at + PIECE]) for at in starts))
            job = subprocess.Popen(["ontotail", "predict", model, fasta, "-o", f"{fasta}.tsv"])
            _, status, used = os.wait4(job.pid, 0)
            if status:
                raise SystemExit("predict failed")
            print(f"{size:,} proteins: {used.ru_maxrss / 1024:,.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
