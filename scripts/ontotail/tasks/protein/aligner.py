"""Running an aligner outside the workflow."""

import hashlib
import logging
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pandas as pd

from ontotail.checksums import cache_folder, state
from ontotail.errors import OntotailError
from ontotail.formats.files import read_npz, write_npz
from ontotail.inputs import no_hits
from ontotail.tasks.protein.aligner_options import aligner_options
from ontotail.tasks.protein.hits import SPACERS, Distinct, protein_hits, read_aligned

_PROGRAMS = {"blast": "blastp", "diamond": "diamond"}
# Residues to search at once. DIAMOND indexes the subjects anew in each call, and BLAST is slow.
_BLOCKS = {"blast": 100_000, "diamond": 2_000_000}
_WORTH_CACHING = 5000  # subjects

_log = logging.getLogger(__name__)


class Aligner:
    """Searches against `subjects`, with its files in a new folder within the scratch `folder`.

    The database of many subjects is kept in the user's cache folder for the next call.
    """

    def __init__(
        self, tool: str, program: str | None, subjects: pd.Series, folder: Path, threads: int
    ) -> None:
        """`program` is a name or a path. It may be the other aligner than `tool`."""
        program = _PROGRAMS.get(program or tool, program)
        if (found := shutil.which(Path(str(program)).expanduser())) is None:
            raise OntotailError(f"cannot find {program}; install it, or name it with --aligner")
        self._program, self._threads = Path(found).absolute(), threads
        self._tool = "diamond" if "diamond" in self._program.name.lower() else "blast"
        if self._tool != tool:
            _log.warning("the model was made with %s, so scores will differ a little", tool)
        self.block = _BLOCKS[self._tool]
        self._folder = Path(tempfile.mkdtemp(dir=folder))
        database = self._folder / "database"
        cached = self._cache_folder(subjects) if len(subjects) >= _WORTH_CACHING else None
        if cached and cached.is_dir():
            database.symlink_to(cached)
        else:
            self._make_database(subjects, database)
            if cached:
                _keep(database, cached)
        self._subjects = Distinct(**read_npz(database / "subjects.npz"))

    def search(
        self, queries: pd.Series, max_evalue: float, cap: int | None = None, mode: str = "sensitive"
    ) -> pd.DataFrame:
        """The table of `protein_hits`. The other arguments are those of `aligner_options`."""
        if queries.empty:
            return no_hits()
        distinct = Distinct.of(queries)
        distinct.write(self._folder / "queries.fasta", queries, self._tool)
        files = {
            "blast": "-query queries.fasta -db database/proteins -out hits.tsv -num_threads",
            "diamond": "blastp -q queries.fasta -d database/proteins -o hits.tsv --threads",
        }
        options = aligner_options(self._tool, max_evalue, cap, mode)
        arguments = [*files[self._tool].split(), str(self._threads), *options]
        _call(self._program, arguments, self._folder)
        return protein_hits(read_aligned([self._folder / "hits.tsv"]), distinct, self._subjects)

    def _cache_folder(self, subjects: pd.Series) -> Path:
        """Named for the subjects and for the program, since a database suits only some versions."""
        digest = hashlib.sha256(repr([state(self._program), SPACERS[self._tool]]).encode())
        for start in range(0, len(subjects), 10_000):
            digest.update(" ".join([*subjects.iloc[start : start + 10_000].tolist(), ""]).encode())
        return cache_folder() / f"{self._tool}-{digest.hexdigest()[:24]}"

    def _make_database(self, subjects: pd.Series, folder: Path) -> None:
        distinct = Distinct.of(subjects)
        write_npz(folder / "subjects.npz", **vars(distinct))
        distinct.write(folder / "subjects.fasta", subjects, self._tool)
        if self._tool == "blast":
            maker = shutil.which("makeblastdb", path=self._program.parent) or "makeblastdb"
            _call(maker, ["-in", "subjects.fasta", "-dbtype", "prot", "-out", "proteins"], folder)
        else:
            arguments = f"makedb --in subjects.fasta -d proteins --threads {self._threads}"
            _call(self._program, arguments.split(), folder)
        (folder / "subjects.fasta").unlink()


def _keep(database: Path, cached: Path) -> None:
    """Whole or not at all. A cache that is full or read-only costs time and nothing else."""
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cached.parent, prefix=".partial-") as scratch:
            Path(shutil.copytree(database, Path(scratch) / "copy")).rename(cached)


def _call(program: str | Path, arguments: Iterable[str], folder: Path) -> None:
    """Paths stay relative, since BLAST cannot open a database with a space in its path."""
    done = subprocess.run([program, *arguments], cwd=folder, capture_output=True, errors="replace")
    if done.returncode:
        last = " ".join(done.stderr.strip().splitlines()[-3:])
        raise OntotailError(f"{program} failed with status {done.returncode}: {last}")
