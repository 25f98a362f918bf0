"""What successive halving would have chosen and cost, from a finished run with `grid.method: full`.

    python benchmarks/halving.py results/grid/MODEL

Training is deterministic, so a trial's shorter run is the start of its full one.
"""

import sys
from pathlib import Path

from ontotail.formats.files import read_json
from ontotail.launch.grid import halving


def main(folder: Path) -> None:
    records = {path.stem: read_json(path) for path in sorted(folder.glob("round-1/*.json"))}
    curves = {
        name: [epoch["valid_loss"] for epoch in record.get("history", [])] or [float("inf")]
        for name, record in records.items()
    }
    full = sorted(curves, key=lambda name: min(curves[name]))
    left, trained = list(curves), {}
    for trials, epochs in halving(len(curves), records[full[0]]["settings"]["max_epochs"]):
        left = sorted(left[:trials], key=lambda name: min(curves[name][:epochs]))
        trained |= {name: len(curves[name][:epochs]) for name in left}
    for method, name, epochs in (
        ("full", full[0], sum(map(len, curves.values()))),
        ("halving", left[0], sum(trained.values())),
    ):
        place = f"{full.index(name) + 1} of {len(full)}"
        print(f"{method}: {name}, loss {min(curves[name]):.3f}, place {place}, {epochs} epochs")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
