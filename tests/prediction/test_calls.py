"""Thresholds and calls, against plain statements of them."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ontotail.donors import Donors
from ontotail.errors import OntotailError
from ontotail.prediction.calls import Scored, calls
from ontotail.prediction.thresholds import Selection, select, validation_curve
from support.simulated import ancestors_by_walking, random_dag, random_truth

SIZE = 25


def consistent_scores(rng, dag, proteins):
    return dag.raised_to_descendants(rng.random((proteins, SIZE), np.float32) ** 4)


def called(dag, scores, threshold, ancestors):
    passed = {t for t in range(SIZE) if float(scores[t]) >= threshold and dag.depth[t] > 0}
    above = set().union(*(ancestors_by_walking(dag, t) - {t} for t in passed))
    return passed if ancestors else passed - above


@pytest.mark.parametrize("ancestors", [False, True])
def test_calls_their_order_and_their_evidence(ancestors):
    rng = np.random.default_rng(0)
    dag = random_dag(rng, SIZE)
    ids, carried = pd.Index([f"T{n}" for n in range(SIZE)]), random_truth(rng, dag, 8)
    edges = pd.DataFrame(
        {end: ids[n] for end, n in zip(("child", "parent"), dag.parents.nonzero(), strict=True)}
    )
    terms = pd.DataFrame({"name": "n", "namespace": rng.choice(["b", "a"], SIZE)}, ids)
    donors = Donors(
        pd.DataFrame(index=list("ABCDEFGH")), terms, edges, len(terms), carried, None, None
    )
    found = [rng.permutation(8)[:size] for size in (3, 0, 8, 1)]
    hits = pd.DataFrame(
        [(q, s) for q, row in enumerate(found) for s in row], columns=["query", "subject"]
    )
    hits = hits.assign(identical=2, length=8, query_start=3, query_end=7, evalue=0.1)
    scores, sequences = consistent_scores(rng, dag, 4), pd.Series("M" * 10, list("zyxw"))
    scored = Scored(
        sequences.to_frame("sequence").rename_axis("protein"), hits, sparse.csr_array(scores)
    )
    table = calls(scored, donors, Selection(0.2, ancestors, None))
    expected = [
        (protein, ids[t], "ABCDEFGH"[carriers[0]] if carriers else "", len(carriers), len(found[q]))
        for q, protein in enumerate(sequences.index)
        for t in sorted(
            called(dag, scores[q], 0.2, ancestors),
            key=lambda t: (terms["namespace"].iloc[t], -scores[q, t], t),
        )
        for carriers in [[s for s in found[q] if carried[s, t]]]
    ]
    rows = table.fillna({"donor": ""})[["protein", "term", "donor", "donors", "hits"]]
    assert list(rows.itertuples(index=False, name=None)) == expected
    assert table[["identity", "coverage"]].dropna().drop_duplicates().to_numpy().tolist() == [
        [0.25, 0.5]
    ]


@pytest.mark.parametrize("ancestors", [False, True])
def test_a_precision_is_that_of_the_rows_as_they_are_written(ancestors):
    rng = np.random.default_rng(1)
    dag = random_dag(rng, SIZE)
    scores = consistent_scores(rng, dag, 150)
    truth = scores > rng.random((150, 1))
    curve = validation_curve(scores, sparse.csr_array(truth), dag)

    def precision(threshold):
        pairs = enumerate(called(dag, row, threshold, ancestors) for row in scores)
        return np.mean([truth[n, t] for n, terms in pairs for t in terms])

    chosen = select(curve, precision=0.8, ancestors=ancestors)
    assert chosen.precision == pytest.approx(precision(chosen.threshold))
    assert precision(round(chosen.threshold - 0.01, 2)) < 0.8 <= chosen.precision

    true, values = truth[:, dag.depth > 0], scores[:, dag.depth > 0].astype(float)
    f1 = {
        t: 2 * true[values >= t].sum() / (true.sum() + (values >= t).sum())
        for t in curve["threshold"]
    }
    assert f1[select(curve, ancestors=ancestors).threshold] == pytest.approx(max(f1.values()), 1e-3)
    with pytest.raises(OntotailError, match=r"the best was 0\.00"):
        select(curve.assign(correct=0, specific_correct=0), precision=0.8, ancestors=ancestors)
