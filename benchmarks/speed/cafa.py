"""The CAFA metrics of one file of scores, beside `cafaeval`. Both start from files."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from cafaeval.evaluation import cafa_eval
from timing import Row, compared, timed

from ontotail.dataset import Dataset
from ontotail.formats.files import open_text, read_json
from ontotail.methods.external import External
from ontotail.methods.predictor import Job
from ontotail.metrics.cafa import Cafa
from ontotail.scores import Scores


def our_fmax(results: Path, predictions: Path) -> dict[str, float]:
    dataset = Dataset.load(results / "dataset")
    job = Job("tool", 0, {"file": predictions})
    scores = External.fit(dataset, job).held_out_scores(dataset, job, "test").gathered()
    return Cafa(dataset, dataset.rows("test"), pd.Index(scores.labels)).fmax(scores.scores)


def measure(config: Path, folder: Path) -> Iterator[Row]:
    results = folder / "results"
    dataset, test = (
        Dataset.load(results / "dataset"),
        Scores.load(results / "scores/bayesian.test.npz"),
    )
    rows, columns = np.nonzero(test.scores >= 0.01)
    scores = {
        "id": test.ids[rows],
        "term": test.labels[columns],
        "score": test.scores[rows, columns],
    }
    tables = {
        "predictions/tool": pd.DataFrame(scores).round(3),
        "truth": dataset.annotations[dataset.annotations["id"].isin(test.ids)],
        "ia": dataset.terms["information"].reset_index(),
    }
    with tempfile.TemporaryDirectory() as name:
        (scratch := Path(name)).joinpath("predictions").mkdir()
        for file, table in tables.items():
            table.to_csv(scratch / file, sep="\t", header=False, index=False)
        obo = Path(read_json(results / "provenance.json")["inputs"]["ontology"]["source"])
        with open_text(obo) as text, (scratch / "obo").open("w") as plain:
            shutil.copyfileobj(text, plain)
        files = [str(scratch / file) for file in ("obo", "predictions", "truth", "ia")]
        theirs, (curves, _) = timed(lambda: cafa_eval(*files, no_orphans=True, n_cpu=1))
        ours, fmax = timed(lambda: our_fmax(results, scratch / "predictions" / "tool"))
    np.testing.assert_allclose(pd.Series(fmax), curves.groupby("ns")["f"].max(), atol=1e-6)
    yield compared("CAFA metrics", "`cafaeval`", theirs, ours)
