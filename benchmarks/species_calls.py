"""How often a model's calls are right in each test organism, and how many break a taxon constraint.

    python benchmarks/species_calls.py results

The run must have `model.refit: false`. A call is judged only if its protein has an annotation in
that aspect. Constraints are checked against each protein's true taxon.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import ontotail
from ontotail.dataset import Dataset
from ontotail.metrics.organisms import organism_names
from ontotail.prediction.calls import Scored, from_floor
from ontotail.scores import open_scores


def main(results: Path) -> None:
    model, dataset = ontotail.Model(results / "model"), Dataset.load(results / "dataset", ["taxa"])
    rows, terms = dataset.rows("test"), model.terms
    ids, names = dataset.instances.index[rows], organism_names(dataset, rows).to_numpy()
    stored = open_scores(results / "scores" / f"{model.manifest['method']}.test.npz")
    truth, (aspect, aspects) = dataset.carried(terms.index)[rows], pd.factorize(terms["namespace"])
    known = truth @ (aspect[:, None] == np.arange(len(aspects)))
    forbidden = {taxon: model.donors.forbidden(taxon) for taxon in set(dataset.inputs.taxa[rows])}

    for title, options in {
        "The default": (None, None, False),
        "--precision 0.8": (None, 0.8, False),
        "--precision 0.8 --all": (None, 0.8, True),
    }.items():
        selection, parts = model.selection(*options), []
        for part, block in stored.by_instances(len(terms)):
            scores = from_floor(block, model.caller.floor(selection))
            scored = Scored(pd.DataFrame(index=ids[part]), pd.DataFrame(), scores)
            parts.append(model.caller.calls(scored, selection, None))
        calls = pd.concat(parts)
        row, column = ids.get_indexer(calls["id"]), terms.index.get_indexer(calls["term"])
        taxa = dataset.inputs.taxa[rows][row]
        broken = sum(
            np.isin(column[taxa == taxon], some).sum() for taxon, some in forbidden.items()
        )
        right = pd.Series(truth[row, column])[known[row, aspect[column]]]
        table = right.groupby(names[row[right.index]]).agg(calls="size", precision="mean")
        table.loc["pooled"] = len(right), right.mean()
        print(f"{title}: {selection.describe()}\n{table.round(3)}\n{broken} break a constraint\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
