"""CAFA's metrics beside `cafaeval`, on the example's real ontology and annotations."""

import gzip

import numpy as np
import pandas as pd
import pytest
from cafaeval.evaluation import cafa_eval

from ontotail.launch.paths import WORKFLOW
from ontotail.methods.external import External
from ontotail.methods.predictor import Job
from ontotail.metrics.cafa import Cafa
from ontotail.tasks.labelling import label_instances
from ontotail.tasks.protein.annotations import annotated_proteins
from ontotail.tasks.splits import random_split
from ontotail.tasks.summary import Summary

EXAMPLE = WORKFLOW / "example"


@pytest.fixture(scope="module")
def example():
    files = "sequences.fasta.gz", "annotations.gaf.gz", "ontology.obo.gz"
    proteins = annotated_proteins(*(EXAMPLE / name for name in files), ["IDA", "IPI"], Summary())
    split = random_split(proteins.sequences.index, 0, 0.1, 0.04)
    known = EXAMPLE, split, proteins.direct, proteins.ontology
    return proteins.direct, label_instances(*known, ["is_a", "part_of"], 5, Summary())


def test_information_accretion_by_counting(example):
    _, dataset = example
    training = dataset.instances.index[dataset.rows("train")]
    pairs = dataset.annotations[dataset.annotations["id"].isin(training)].astype(str)
    carriers = pairs.groupby("label")["id"].apply(set)
    for term, parents in list(dataset.edges.groupby("child")["parent"])[::20]:
        eligible = set.intersection(*(carriers.get(parent, set()) for parent in parents))
        expected = -np.log2((1 + len(carriers.get(term, ()))) / (1 + len(eligible)))
        assert dataset.terms.loc[term, "information"] == pytest.approx(expected)


def test_metrics_of_a_file_of_scores_equal_cafaevals(example, write, tmp_path):
    direct, dataset = example
    rng = np.random.default_rng(0)
    test = dataset.instances.index[dataset.rows("test")]
    truth = direct.loc[direct["id"].isin(test), ["id", "label"]]
    guesses = {"id": rng.choice(test[3:], 400), "label": rng.choice(dataset.terms.index, 400)}
    right = truth[~truth["id"].isin(test[:3])].sample(frac=0.6, random_state=0)
    rows = pd.concat([right, pd.DataFrame(guesses)])
    rows["score"] = (
        rng.random(len(rows)) ** np.where(np.arange(len(rows)) < len(right), 1, 3)
    ).round(2)
    (tmp_path / "predictions").mkdir()
    tables = {
        "predictions/tool": rows,
        "truth": truth,
        "ia": dataset.terms["information"].reset_index(),
    }
    for name, table in tables.items():
        table.to_csv(tmp_path / name, sep="\t", header=False, index=False)
    obo = write(gzip.decompress((EXAMPLE / "ontology.obo.gz").read_bytes()))
    paths = map(str, (obo, tmp_path / "predictions", tmp_path / "truth", tmp_path / "ia"))
    curves = cafa_eval(*paths, no_orphans=True)[0].groupby("ns")
    expected = {
        "fmax": curves["f"].max(),
        "weighted_fmax": curves["f_w"].max(),
        "smin": curves["s_w"].min(),
        "coverage": curves["cov"].max(),
    }

    job = Job("tool", 0, {"file": tmp_path / "predictions" / "tool"})
    scores = External.fit(dataset, job).held_out_scores(dataset, job, "test").gathered()
    cafa = Cafa(dataset, dataset.rows("test"), pd.Index(scores.labels))
    measures = list(cafa.measures(scores.scores, np.ones((len(test), 1))))
    assert len(measures) == 12
    for measure in measures:
        assert measure.samples[0] == pytest.approx(expected[measure.metric][measure.namespace])
