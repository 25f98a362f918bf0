"""What each rule asked for beside what it used, as a Markdown table.

    python benchmarks/resources.py RESULTS_FOLDER

Each rule shows its job that came nearest to its request. Exits with 1 if any job passed one.
"""

import ast
import sys
from pathlib import Path

import pandas as pd


def jobs(results: Path) -> pd.DataFrame:
    files = results.glob("**/benchmarks/**/*.tsv")
    table = pd.concat([pd.read_csv(path, sep="\t") for path in files], ignore_index=True)
    asked = pd.DataFrame(map(ast.literal_eval, table["resources"]))
    return pd.DataFrame(
        {
            "rule": table["rule_name"],
            "used_mb": pd.to_numeric(table["max_rss"], errors="coerce").fillna(0),
            "asked_mb": asked["mem_mb"],
            "used_s": table["s"],
            "asked_s": asked["runtime"] * 60,
        }
    )


def main(results: Path) -> int:
    table = jobs(results)
    print("| Rule | Jobs | Memory used / asked, MB | Time used / asked, s |\n|---|--:|--:|--:|")
    for rule, group in table.groupby("rule"):
        cells = []
        for unit in ("mb", "s"):
            used, asked = group[f"used_{unit}"], group[f"asked_{unit}"]
            nearest = (used / asked).idxmax()
            cells.append(f"{used[nearest]:,.0f} / {asked[nearest]:,.0f}")
        print(f"| `{rule}` | {len(group)} | {' | '.join(cells)} |")
    return int(table.eval("used_mb > asked_mb or used_s > asked_s").any())


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
