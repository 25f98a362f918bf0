"""The paper's Tables 1 and 2, laid out once and written as TSV, Markdown and LaTeX."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd

from ontotail.report.names import METRIC_NAMES, model_name

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}


@dataclass(frozen=True)
class Cell:
    value: str
    spread: str = ""
    bold: bool = False
    paper: str = ""


@dataclass(frozen=True)
class Table:
    stubs: list[str]  # headings of the columns that name a row
    columns: list[str]
    rows: list[tuple[list[str], list[Cell]]]

    def text(self, escape: Callable[[str], str] = str, bold: str = "{}") -> list[list[str]]:
        def show(cell: Cell) -> str:
            value = bold.format(cell.value) if cell.bold else cell.value
            return f"{value} ({cell.spread})" if cell.spread else value

        header = [escape(name) for name in self.stubs + self.columns]
        return [header, *([*map(escape, stubs), *map(show, cells)] for stubs, cells in self.rows)]

    def frame(self) -> pd.DataFrame:
        """TSV has no bold, so a last column names the best."""
        header, *rows = self.text()
        best = [
            ", ".join(name for name, cell in zip(self.columns, cells, strict=True) if cell.bold)
            for _, cells in self.rows
        ]
        return pd.DataFrame(rows, columns=header).assign(Best=best)

    def markdown(self) -> str:
        header, *rows = self.text(lambda text: re.sub(r"([\\|*_<`\[])", r"\\\1", text), "**{}**")
        return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])

    def latex(self) -> str:
        """A `tabular` for the booktabs package."""
        lines = [
            " & ".join(row).replace("–", "--") + r" \\" for row in self.text(_tex, r"\textbf{{{}}}")
        ]
        begin = rf"\begin{{tabular}}{{{'l' * len(self.stubs)}{'c' * len(self.columns)}}}"
        parts = [begin, r"\toprule", lines[0], r"\midrule", *lines[1:], r"\bottomrule"]
        return "\n".join([*parts, r"\end{tabular}", ""])


def _tex(text: str) -> str:
    return re.sub(r"[\\~^&%$#_{}]", lambda match: _LATEX.get(match[0], "\\" + match[0]), text)


def model_table(results: pd.DataFrame, paper: pd.Series | None = None) -> Table:
    """One row a metric and bin, one column a model, and the best of each row in bold."""
    rows = []
    for metric, name, group in _groups(results):
        best = group["value"].round(3).max()
        cells = [
            Cell(
                *_number(row, "{:.3f}", "–"),
                bold=round(row["value"], 3) == best,
                paper=_published(paper, (row["model"], metric, name)),
            )
            for _, row in group.iterrows()
        ]
        rows.append((_stubs(group), cells))
    models = [model_name(model) for model in results["model"].unique()]
    return Table(["Metric", "Training positives", "Labels"], models, rows)


def difference_table(differences: pd.DataFrame) -> Table:
    """The last model minus each other one, in bold where the interval is clear of zero."""
    last = differences[differences["model"] == differences["model"].iloc[-1]]
    rows = [
        (
            _stubs(group),
            [
                Cell(*_number(row, "{:+z.3f}", " to "), bold=row["low"] > 0 or row["high"] < 0)
                for _, row in group.iterrows()
            ],
        )
        for _, _, group in _groups(last)
    ]
    model = model_name(last["model"].iloc[0])
    columns = [f"{model} − {model_name(other)}" for other in last["baseline"].unique()]
    return Table(["Metric", "Training positives", "Labels"], columns, rows)


def _groups(results: pd.DataFrame) -> Iterable[tuple[str, str, pd.DataFrame]]:
    for metric in METRIC_NAMES:
        for name, group in results[results["metric"] == metric].groupby("bin", sort=False):
            yield metric, str(name), group


def _stubs(group: pd.DataFrame) -> list[str]:
    first = group.iloc[0]
    name = "all, pooled" if first["bin"] == "micro" else first["bin"].replace("-", "–")
    return [METRIC_NAMES[first["metric"]], name, f"{first['labels']:,}"]


def _number(row: pd.Series, form: str, between: str) -> tuple[str, str]:
    if pd.isna(row["value"]):
        return "n/a", ""
    ends = row[["low", "high"]].dropna()
    return form.format(row["value"]), between.join(map(form.format, ends))


def _published(paper: pd.Series | None, key: tuple[str, str, str]) -> str:
    if paper is None or key not in paper:
        return ""
    return f"{paper[key]:.3f}" if key[2] == "micro" else f"{paper[key]:.2f}"
