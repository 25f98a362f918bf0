"""Put several runs side by side: Figure 3 with a column for each, and their Tables 1 and 2."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ontotail.errors import InputError, OntotailError

_TABLES = ("binned", "micro", "differences")


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    parser.add_argument("runs", type=Path, nargs="+", metavar="RUN", help="a results folder")
    parser.add_argument("--names", nargs="+", metavar="NAME", help="default: the folders' names")
    parser.add_argument(
        "--output", "-o", type=Path, default="comparison", metavar="DIR", help="default: comparison"
    )
    args = parser.parse_args(argv)
    folders = [run / "results" if (run / "results").is_dir() else run for run in args.runs]
    names = args.names or [_name(folder.resolve()) for folder in folders]
    if not len(set(names)) == len(names) == len(folders):
        raise OntotailError("give each run a name of its own, with --names")
    for folder in folders:
        if not (folder / "provenance.json").is_file():
            raise InputError(folder, "is not the results folder of a finished run")

    import pandas as pd

    from ontotail.formats.files import read_json
    from ontotail.formats.tables import read_tsv, write_tsv
    from ontotail.report import style
    from ontotail.report.names import Names, data_note
    from ontotail.report.plots import side_by_side
    from ontotail.report.typeset import Table, model_table

    runs, model_names = {}, {}
    for name, folder in zip(names, folders, strict=True):
        config = read_json(folder / "provenance.json")["config"]
        title = f"{name}\n{data_note(config)}".strip()
        runs[title] = {kind: read_tsv(folder / "tables" / f"{kind}.tsv") for kind in _TABLES}
        model_names[title] = Names.of(config)
    binned = {title: tables["binned"] for title, tables in runs.items()}
    style.save(side_by_side(binned, model_names), args.output / "figure3", 200)
    for name, kind in (("table1", "binned"), ("table2", "micro")):
        results, typeset = {}, {}
        for title, tables in runs.items():
            one_line = title.replace("\n", ": ")
            results[one_line] = tables[kind]
            typeset[one_line] = model_table(kind, tables, model_names[title])
        long_form = pd.concat(results, names=["run"]).reset_index(level=0)
        write_tsv(args.output / f"{name}.tsv", long_form)
        Table.stacked(typeset).write(args.output / name)
    print(f"Wrote figure3, table1 and table2 in {args.output}")


def _name(folder: Path) -> str:
    return folder.parent.name if folder.name == "results" else folder.name
