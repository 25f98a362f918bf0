"""A running job as the terminal sees it: the name of its stage, and what its log says."""

import csv
import re
from dataclasses import dataclass, field
from pathlib import Path

# Rules whose log says how the inputs were understood.
_READERS = ("proteins", "inferred_donors", "table", "events", "hierarchy", "timelines")
_STAGES = {
    "Downloading": ("download", "esm_model"),
    "Reading the inputs": ("describe", *_READERS),
    "Simulating claims": ("simulate",),
    "Building the data set": ("dataset", "cohort", "featurise", "features", "training_hits"),
    "Searching for homologues": (
        *("aligner_version", "plan_search", "blast_database", "blast", "diamond"),
        *("hits", "inferred_hits", "donors"),
    ),
    "Embedding the proteins": ("embed",),
    "Searching the grid of {model}": ("trial", "choose"),
    "Training {model}": ("train",),
    "Fitting {model}": ("fit",),
    "Evaluating": ("evaluate", "tables", "curves", "across_seeds"),
    "Correcting the calls of {model}": ("correct", "rates"),
    "Saving the model": ("saved_model", "model_archive"),
    "Annotating": ("proteome", "score", "predictions"),
    "Writing the report": ("figures", "typeset", "provenance", "page"),
    "Writing the split as FASTA": ("split_files",),
}
_STAGE_OF = {rule: stage for stage, rules in _STAGES.items() for rule in rules}
# The two ways in which an entry of a job's log starts. Other lines continue the entry before.
_ENTRY = re.compile(r"^(?:\d\d:\d\d:\d\d |(?=ontotail: ))", re.MULTILINE)
_TAIL = 15  # lines of a failed job's log, where it holds no message of ours


@dataclass
class Job:
    rule: str
    wildcards: dict[str, str]
    logs: list[Path]
    outputs: list[Path]
    latest: str = ""  # the last line of its log, such as an epoch's losses
    _read: dict[Path, int] = field(default_factory=dict)  # bytes of each log

    @property
    def stage(self) -> str:
        stage = _STAGE_OF.get(self.rule, self.rule.replace("_", " ").capitalize())
        seed = re.search(r"seed-(\d+)", self.wildcards.get("run", ""))
        stage = stage.format(model=self.wildcards.get("model", ""))
        return f"{stage}, seed {seed[1]}" if seed and "model" in self.wildcards else stage

    @property
    def _reads_inputs(self) -> bool:
        """Whether its log describes the inputs. A refit's would only repeat the first run's."""
        refit = self.wildcards.get("run", "").endswith("refit")
        return self.rule in (*_READERS, "dataset", "cohort", "featurise") and not refit

    def news(self) -> list[str]:
        """The warnings that it has logged since the last call, and what it says of its inputs."""
        shown = []
        for log in self.logs:
            unread = _contents(log, self._read.get(log, 0))
            whole_lines = unread[: unread.rfind(b"\n") + 1]
            self._read[log] = self._read.get(log, 0) + len(whole_lines)
            for entry in _ENTRY.split(whole_lines.decode(errors="replace"))[1:]:
                if entry.startswith("ontotail: warning: "):
                    shown.append(entry.removeprefix("ontotail: ").rstrip())
                elif not entry.startswith("ontotail: "):
                    self.latest = entry.partition("\n")[0]
                    shown += [entry.rstrip()] if self._reads_inputs else []
        return shown

    def data_set(self) -> list[str]:
        """The size of each part of the split and of the vocabulary, if it has built a data set."""
        lines = []
        for path in self.outputs:
            if path.parts[-2:] == ("dataset", "summary.tsv") and self._reads_inputs:
                with path.open(encoding="utf-8") as file:
                    kept = [row for row in csv.reader(file, delimiter="\t") if row[1] == "kept"]
                sizes = [
                    f"{int(count):,} {reason or item}"
                    for item, _, reason, count in kept
                    if item in ("instances", "terms")
                ]
                lines.append(f"Data set: {', '.join(sizes)}")
        return lines

    def error(self) -> str:
        """The message with which it refused its input, if it did."""
        return self._text().partition("ontotail: error: ")[2].strip()

    def tail(self) -> str:
        return "\n".join(self._text().splitlines()[-_TAIL:])

    def _text(self) -> str:
        return b"".join(_contents(log, 0) for log in self.logs).decode(errors="replace")


def _contents(log: Path, start: int) -> bytes:
    """Empty for a job that has not begun its log yet."""
    try:
        with log.open("rb") as file:
            file.seek(start)
            return file.read()
    except FileNotFoundError:
        return b""
