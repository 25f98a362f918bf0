"""The last lines of a run: what it found, where the report is, and what to do next."""

import os
import shlex
from pathlib import Path

from ontotail.formats.files import read_json
from ontotail.formats.tables import read_tsv
from ontotail.report.finding import finding, headline
from ontotail.report.names import Names, task_words

_TABLES = ("binned", "micro", "cafa", "differences")


def ending(results: Path, started_in: Path) -> list[str]:
    """The lines to print. Paths are relative to `started_in`, so that they can be pasted."""

    def typed(path: Path) -> str:
        return shlex.quote(min(os.path.relpath(path, started_in), str(path), key=len))

    lines = []
    if (results / "report.html").exists():
        config = read_json(results / "provenance.json")["config"]
        paths = (results / "tables" / f"{name}.tsv" for name in _TABLES)
        tables = {path.stem: read_tsv(path) for path in paths if path.exists()}
        names = Names.of(config)
        lines += ["", headline(tables, names).to_string(float_format="{:.3f}".format), ""]
        lines += [" ".join(finding(tables, names)), ""]
        lines.append(f"Report: {typed(results / 'report.html')}")
        for model in sorted([*results.glob("model"), *results.glob("seed-*/model")])[:1]:
            lines.append(f"Next: ontotail predict {typed(model)} {task_words(config).new_input}")
    if (results / "predictions").exists():
        lines.append(f"Predictions: {typed(results / 'predictions')}")
    return lines
