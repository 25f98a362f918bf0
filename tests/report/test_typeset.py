import numpy as np
import pandas as pd

from ontotail.report.typeset import model_table

RESULTS = pd.DataFrame(
    [
        ("flat", "5-10", "ap", 0.2, 0.1, 0.3, 1200),
        ("50%_a|b", "5-10", "ap", 0.25, 0.2, 0.3, 1200),
        ("flat", "11-25", "ap", np.nan, np.nan, np.nan, 0),
        ("50%_a|b", "11-25", "ap", np.nan, np.nan, np.nan, 0),
    ],
    columns=["model", "bin", "metric", "value", "low", "high", "labels"],
)


def test_the_best_is_bold_and_names_stay_text():
    table = model_table(RESULTS)
    header, _, rare, empty = table.markdown().splitlines()
    assert header.endswith(r"| Flat | 50%\_a\|b |")
    assert rare.endswith("| 1,200 | 0.200 (0.100–0.300) | **0.250** (0.200–0.300) |")
    assert empty.endswith("| n/a | n/a |")
    assert r"Flat & 50\%\_a\textbar{}b \\" in table.latex()
    assert r"0.200 (0.100--0.300) & \textbf{0.250} (0.200--0.300) \\" in table.latex()
    assert table.frame()["Best"].tolist() == ["50%_a|b", ""]
