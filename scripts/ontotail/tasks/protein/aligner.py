"""Running an aligner outside the workflow."""

import logging
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from ontotail.errors import OntotailError
from ontotail.tasks.protein.aligner_options import aligner_options
from ontotail.tasks.protein.hits import read_hits, write_numbered

_PROGRAMS = {"blast": "blastp", "diamond": "diamond"}
# Residues to search at once: DIAMOND spends two seconds on its index each time, and BLAST is slow.
_BLOCKS = {"blast": 100_000, "diamond": 2_000_000}

_log = logging.getLogger(__name__)


class Aligner:
    """Searches against `subjects`, with its files in the scratch `folder`."""

    def __init__(
        self, tool: str, program: str | None, subjects: pd.Series, folder: Path, threads: int
    ) -> None:
        """`program` is a name or a path. It may be the other aligner than `tool`."""
        program = _PROGRAMS.get(program or tool, program)
        if (found := shutil.which(Path(str(program)).expanduser())) is None:
            raise OntotailError(f"cannot find {program}; install it, or name it with --aligner")
        self._program, self._folder, self._threads = Path(found).absolute(), folder, threads
        self._tool = "diamond" if "diamond" in self._program.name.lower() else "blast"
        if self._tool != tool:
            _log.warning("the model was made with %s, so scores will differ a little", tool)
        self.block = _BLOCKS[self._tool]
        self._lengths = subjects.str.len()
        write_numbered(folder / "subjects.fasta", subjects, self._tool)
        if self._tool == "blast":
            beside = shutil.which("makeblastdb", path=self._program.parent) or "makeblastdb"
            self._call(beside, ["-in", "subjects.fasta", "-dbtype", "prot", "-out", "database"])

    def search(self, queries: pd.Series, max_evalue: float) -> pd.DataFrame:
        """The table of `read_hits`."""
        write_numbered(self._folder / "queries.fasta", queries, self._tool)
        files = {
            "blast": "-query queries.fasta -db database -out hits.tsv -num_threads",
            "diamond": "blastp --query queries.fasta --db subjects.fasta --out hits.tsv --threads",
        }
        options = aligner_options(self._tool, max_evalue)
        self._call(self._program, [*files[self._tool].split(), str(self._threads), *options])
        return read_hits([self._folder / "hits.tsv"], queries.str.len(), self._lengths)

    def _call(self, program: str | Path, arguments: Iterable[str]) -> None:
        """Paths stay relative, since BLAST cannot open a database with a space in its path."""
        done = subprocess.run(
            [program, *arguments], cwd=self._folder, capture_output=True, errors="replace"
        )
        if done.returncode:
            last = " ".join(done.stderr.strip().splitlines()[-3:])
            raise OntotailError(f"{program} failed with status {done.returncode}: {last}")
