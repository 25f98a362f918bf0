"""The tables and the finding, from results whose right reading is known."""

import numpy as np
import pandas as pd
import pytest

from ontotail.report.finding import finding
from ontotail.report.names import Names
from ontotail.report.typeset import difference_table, model_table

OURS = Names({"mine": "50%_a|β"})


def results(low=0.01):
    """`mine` leads `flat` by 0.05 from `low` up, and `blast` by 0.15 beyond doubt."""
    values = {"blast": 0.1, "mine": 0.25, "flat": 0.2}
    binned = pd.DataFrame(
        [(model, "5-10", "ap", x, x - 0.1, x + 0.1, 1200) for model, x in values.items()]
        + [(model, "11-25", "ap", np.nan, np.nan, np.nan, 0) for model in values],
        columns=["model", "bin", "metric", "value", "low", "high", "labels"],
    )
    differences = pd.DataFrame(
        [
            ("mine", "blast", 0.15, 0.1, 0.2),
            ("flat", "blast", 0.1, 0.05, 0.15),
            ("flat", "mine", -0.05, -0.09, -low),
        ],
        columns=["model", "baseline", "value", "low", "high"],
    ).assign(table="binned", namespace="", bin="5-10", metric="ap", labels=1200)
    return {"binned": binned, "micro": binned[:3].assign(bin="micro"), "differences": differences}


def test_a_clear_lead_is_bold_and_names_stay_text():
    table = model_table("binned", results(), OURS)
    header, _, rare, empty = table.markdown().splitlines()
    assert header.endswith(r"| 50%\_a\|β | Flat |")
    assert rare.endswith("| **0.250** (0.150–0.350) | 0.200 (0.100–0.300) |")
    assert empty.endswith("| n/a | n/a |")
    assert r"50\%\_a\textbar{}$\beta$ & Flat \\" in table.latex()
    assert r"\textbf{0.250} (0.150--0.350) & 0.200 (0.100--0.300) \\" in table.latex()
    assert table.frame()["Best"].tolist() == ["50%_a|β", ""]


def test_a_lead_within_noise_is_not_bold():
    assert "**" not in model_table("binned", results(low=-0.01), OURS).markdown()


def test_where_lower_is_better():
    tables = {name: table.assign(metric="ece") for name, table in results().items()}
    assert model_table("binned", tables, OURS).frame()["Best"][0] == "Best hit"


def test_differences_are_those_of_the_focus_whatever_its_place():
    table = difference_table(["binned"], results(), Names({"mine": "Ours"}, "mine"))
    assert table.columns == ["Ours − Best hit", "Ours − Flat"]
    assert table.text()[1][3:] == ["+0.150 (+0.100 to +0.200)", "+0.050 (+0.010 to +0.090)"]
    by_default = difference_table(["binned"], results(), Names()).latex()
    assert r"\textbf{$-$0.050} ($-$0.090 to $-$0.010)" in by_default


@pytest.mark.parametrize(
    ("low", "verdict"),
    [(0.01, "(0.010 to 0.090) clears zero"), (-0.01, "(−0.010 to 0.090) includes zero")],
)
def test_the_finding(low, verdict):
    leader, lead, _ = finding(results(low), Names({"mine": "Ours"}))
    assert leader.endswith("Ours has the highest average precision: 0.250, against 0.200 for Flat.")
    assert lead.startswith("That lead is 0.050")
    assert verdict in lead
