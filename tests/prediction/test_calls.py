"""Thresholds, calls and their precision, against plain statements of them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ontotail.donors import Donors, InferredDonors
from ontotail.errors import OntotailError
from ontotail.formats.obo import read_obo
from ontotail.formats.predictions import write_gaf
from ontotail.launch.paths import WORKFLOW
from ontotail.ontology import Dag
from ontotail.prediction.calls import Caller, Scored, from_floor
from ontotail.prediction.per_protein import per_protein
from ontotail.prediction.terms import Terms
from ontotail.prediction.thresholds import Selection, select
from ontotail.prediction.validation import Judged
from support.simulated import ancestors_by_walking, random_dag, random_truth

HALF, SIZE = 15, 30
BINDING = 7  # the place of "protein binding", which lies in the first namespace

NO_LIMITS = {"default_precision": 0, "least_scores": {}}


class Toy:
    """Two namespaces, each with one root, and eight donors."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        halves = []
        for _ in "ab":
            parents = np.zeros((HALF, HALF), bool)
            parents[1:, 1:] = random_dag(rng, HALF - 1).parents.toarray()
            parents[1:, 0] = ~parents[1:].any(axis=1)
            halves.append(parents)
        self.dag = dag = Dag(sparse.csr_array(sparse.block_diag(halves)) != 0)
        self.ids = ids = pd.Index([f"T{n}" if n != BINDING else "GO:0005515" for n in range(SIZE)])
        ends = zip(("child", "parent"), dag.parents.nonzero(), strict=True)
        edges = pd.DataFrame({end: ids[places] for end, places in ends})
        terms = pd.DataFrame({"name": "n", "namespace": np.repeat(["b", "a"], HALF)}, ids)
        terms["train_positives"] = np.where(dag.depth == 0, 63, 15)
        instances = pd.DataFrame({"sequence": "K" * 10}, list("ABCDEFGH"))
        self.donors = Donors(instances, terms, edges, SIZE, random_truth(rng, dag, 8), None, None)
        self.terms = Terms(terms, dag)

    def scores(self, proteins):
        return self.dag.raised_to_descendants(self.rng.random((proteins, SIZE), np.float32) ** 4)

    def called(self, scores, thresholds, ancestors, allowed=range(SIZE)):
        limit = [thresholds["b"]] * HALF + [thresholds["a"]] * HALF
        passed = {t for t in allowed if float(scores[t]) >= limit[t] and t % HALF}
        if ancestors:
            return passed
        passed -= {BINDING}
        return passed - set().union(*(ancestors_by_walking(self.dag, t) - {t} for t in passed))

    def caller(self, **changes):
        curve = {"threshold": 0.5, "annotated": 1, "calls": 1, "correct": 1, "specific_calls": 1}
        manifest = {"thresholds": [curve | {"specific_correct": 1}], "validation": {}}
        return Caller(replace(self.donors, **changes), manifest | NO_LIMITS)


def hits_of(found, evalue=1e-9):
    pairs = [(query, subject) for query, row in enumerate(found) for subject in row]
    hits = pd.DataFrame(pairs, columns=["query", "subject"], dtype=int)
    alignment = {"identical": 2, "length": 8, "query_start": 3, "query_end": 7, "identity": 0.2}
    return hits.assign(**alignment, evalue=evalue, bitscore=50)


def proteins(*ids):
    return pd.DataFrame({"sequence": "M" * 10}, pd.Index(ids, name="protein"))


@pytest.mark.parametrize("ancestors", [False, True])
def test_calls_their_order_and_their_evidence(ancestors):
    toy, thresholds = Toy(0), {"a": 0.2, "b": 0.6}
    found = [toy.rng.permutation(8)[:size] for size in (3, 0, 8, 1)]
    by_chance = hits_of([[], range(8)], evalue=0.5)
    hits = pd.concat([hits_of(found), by_chance]).sort_values("query", kind="stable")
    scores, carried, caller = toy.scores(4), toy.donors.carried, toy.caller()
    scored = Scored(proteins(*"zyCw"), hits, sparse.csr_array(scores))
    table = caller.calls(scored, Selection(thresholds, ancestors), caller.evidence(scored))
    expected = [
        (protein, toy.ids[t], donor, len(carriers), len(found[q]), status)
        for q, protein in enumerate("zyCw")
        for t in sorted(
            toy.called(scores[q], thresholds, ancestors), key=lambda t: (t < HALF, -scores[q, t], t)
        )
        for carriers in [[s for s in found[q] if carried[s, t]]]
        for donor in ["ABCDEFGH"[carriers[0]] if carriers else ""]
        for status in ["known" if protein == "C" and carried[2, t] else "new"]
    ]
    rows = table.fillna({"donor": ""})[["protein", "term", "donor", "donors", "hits", "status"]]
    assert list(rows.itertuples(index=False, name=None)) == expected
    assert {*map(tuple, table[["identity", "coverage"]].dropna().to_numpy())} == {(0.25, 0.5)}
    assert set(table["information_content"]) == {2}  # -log2(16 / 64)


def test_an_inferred_donor_is_cited_only_where_no_training_protein_is(tmp_path):
    toy = Toy(0)
    pd.DataFrame({"gene": ["recA"]}, ["I"]).to_parquet(tmp_path / "inferred.parquet")
    everything = sparse.csr_array(np.ones((1, SIZE), bool))
    inferred = InferredDonors(tmp_path / "inferred.parquet", everything, toy.dag.ancestors)
    caller = toy.caller(inferred=inferred)
    scored = Scored(proteins("z"), hits_of([[0]]), everything * 0.5, hits_of([[0]]))
    table = caller.calls(scored, Selection({"": 0.2}, True), caller.evidence(scored))
    has_it = toy.donors.carried[[0]].toarray()[0, toy.ids.get_indexer(table["term"])]
    assert 0 < has_it.sum() < len(table)
    cited = table["donor"] + " " + table["donor_set"] + " " + table["donor_gene"]
    assert list(cited) == list(np.where(has_it, "A training ", "I inferred recA"))


@pytest.mark.parametrize(
    ("identities", "options", "called"),
    [
        ([0.9] * 5, {}, True),  # four of the five have the term
        ([0.9, 0.9, 0.5, 0.5, 0.9], {}, False),  # two of the three close ones
        ([0.6, 0.3, 0.3, 0.3, 0.3], {}, True),
        ([0.5] * 5, {}, False),
        ([0.9] * 5, {"min_score": 0.5}, False),
        ([0.9] * 5, {"gaf": True}, False),
    ],
)
def test_by_default_close_inferred_donors_that_agree_give_a_call(
    tmp_path, identities, options, called
):
    toy = Toy(0)
    leaves = np.flatnonzero(toy.terms.informative & (toy.dag.parents.sum(axis=0) == 0))
    term, forbidden = leaves[:2]
    pd.DataFrame({"gene": ""}, list("IJKLM")).to_parquet(tmp_path / "inferred.parquet")
    direct = np.zeros((5, SIZE), bool)
    direct[:4, [term, forbidden]] = True
    donors = tmp_path / "inferred.parquet", sparse.csr_array(direct), toy.dag.ancestors
    caller = toy.caller(inferred=InferredDonors(*donors))
    selection = select(caller.manifest, **options)
    scores = from_floor(0.1 * (np.arange(SIZE) != forbidden)[None], caller.floor(selection))
    hits = hits_of([range(5)]).assign(identity=identities)
    scored = Scored(proteins("z"), hits_of([[]]), scores, hits)
    terms = set(caller.calls(scored, selection, caller.evidence(scored))["term"])
    assert (toy.ids[term] in terms, toy.ids[forbidden] in terms) == (called, False)


@pytest.fixture(scope="module")
def validated():
    """Two thirds of the proteins are annotated in only one of the namespaces."""
    toy, size = Toy(1), 300
    scores = toy.scores(size)
    truth = scores > toy.rng.random((size, 1))
    truth[::3, :HALF] = truth[1::3, HALF:] = False
    truth[::6, [0, BINDING]] = True
    donor = random_truth(toy.rng, toy.dag, size)
    return (
        toy,
        scores,
        truth,
        donor,
        Judged(from_floor(scores, 0.01), sparse.csr_array(truth), donor, toy.terms),
    )


def annotated(truth, row, term):
    return any(
        truth[row, t]
        for t in range(SIZE)
        if t // HALF == term // HALF and t % HALF and t != BINDING
    )


@pytest.mark.parametrize("kind", [{}, {"ancestors": True}, {"gaf": True}], ids=str)
def test_a_precision_is_that_of_the_rows_in_annotated_namespaces(validated, kind):
    toy, scores, truth, donor, judged = validated
    manifest = {"thresholds": judged.curves().to_dict("records")}

    def precision(thresholds):
        allowed = [row.indices if "gaf" in kind else range(SIZE) for row in donor]
        calls = (
            toy.called(x, thresholds, "ancestors" in kind, ok)
            for x, ok in zip(scores, allowed, strict=True)
        )
        return np.mean(
            [truth[n, t] for n, row in enumerate(calls) for t in row if annotated(truth, n, t)]
        )

    chosen = select(manifest, precision=0.85, **kind)
    assert chosen.precision == pytest.approx(precision(chosen.thresholds))
    for name, threshold in chosen.thresholds.items():
        alone = dict.fromkeys("ab", np.inf)
        assert precision(alone | {name: round(threshold - 0.01, 2)}) < 0.85
        assert precision(alone | {name: threshold}) >= 0.85


def test_the_default_is_the_best_f1_unless_that_is_too_imprecise(validated):
    _, scores, truth, _, judged = validated
    curves = judged.curves()
    rows = [n for n in range(len(truth)) if annotated(truth, n, HALF)]
    true, values = truth[rows, HALF + 1 :], scores[rows, HALF + 1 :].astype(float)
    f1 = {
        t: true[values >= t].sum() / (true.sum() + (values >= t).sum()) for t in curves["threshold"]
    }
    default = select(NO_LIMITS | {"thresholds": curves})
    assert f1[default.thresholds["a"]] == pytest.approx(max(f1.values()), 1e-3)
    assert (
        default.precision
        < 0.8
        <= select(NO_LIMITS | {"thresholds": curves, "default_precision": 0.8}).precision
    )

    raised = select(NO_LIMITS | {"thresholds": curves, "least_scores": {"a": 0.9, "b": 0.01}})
    assert raised.thresholds == default.thresholds | {"a": 0.9}

    wrong = curves.assign(
        specific_correct=curves["specific_correct"] * (curves["namespace"] == "a")
    )
    assert (
        "in b no threshold was precise" in select({"thresholds": wrong}, precision=0.8).describe()
    )
    with pytest.raises(OntotailError, match=r"the best was 0\.00"):
        select({"thresholds": curves.assign(specific_correct=0)}, precision=0.8)


def test_each_calls_precision_holds_on_new_proteins():
    toy, size = Toy(2), 3000
    scores = toy.scores(2 * size)
    truth = scores**2 > toy.rng.random((2 * size, 1))  # so the scores claim too much
    truth[:, [1, HALF + 1]], scores[:, [1, HALF + 1]] = True, 1
    scored, none = from_floor(scores, 0.01), sparse.csr_array((size, SIZE), dtype=bool)
    judged = Judged(scored[:size], sparse.csr_array(truth[:size]), none, toy.terms)
    manifest = NO_LIMITS | {"thresholds": judged.curves()}
    caller = Caller(
        toy.donors, manifest | {"precision": judged.precision_by_band(select(manifest))}
    )
    new = Scored(pd.DataFrame(index=pd.RangeIndex(size, name="id")), None, scored[size:])
    calls = caller.calls(new, caller.default, None)
    right = truth[size + calls["id"], toy.ids.get_indexer(calls["term"])]
    by_third = calls.assign(right=right).groupby(pd.qcut(calls["score"], 3))[["precision", "right"]]
    np.testing.assert_allclose(*by_third.mean().to_numpy().T, atol=0.03)
    assert calls["score"].mean() > right.mean() + 0.05


@pytest.fixture(scope="module")
def go():
    ontology, _ = read_obo(WORKFLOW / "example" / "ontology.obo.gz")
    dag = Dag.from_edges(ontology.terms.index, ontology.edges_of(["is_a", "part_of"])[0])
    return Terms(ontology.terms.assign(train_positives=np.where(dag.depth == 0, 1000, 10)), dag)


def test_gos_rules_hold_even_for_a_model_whose_ontology_had_no_subsets(go):
    common = go.table["train_positives"].mask(
        go.table["name"].isin(["cytoplasm", "organelle"]), 800
    )
    for table in (go.table, go.table.drop(columns=["subsets", "ec"])):
        terms = Terms(table.assign(train_positives=common), go.dag)
        left_out = ["binding", "protein binding", "cell part", "organelle", "molecular_function"]
        assert not terms.informative[[*map(terms.place, left_out)]].any()
        assert terms.publishable[[*map(terms.place, ["cytoplasm", "DNA repair"])]].all()
        assert not terms.publishable[terms.place("protein homodimerization activity")]
        assert terms.slim[terms.place("nucleus")]


def test_a_proteins_row_has_its_slim_terms_and_its_fullest_ec_number(go):
    named = go.table.iloc[
        [*map(go.place, ["DNA-directed 5'-3' RNA polymerase activity", "nucleoplasm"])]
    ]
    calls = named.rename_axis("term").reset_index().assign(protein="z")
    instances = proteins("y", "z")
    evidence = Toy(0).caller().evidence(Scored(instances, hits_of([[], [3]]), None))
    empty, row = (
        per_protein(instances, calls, evidence, go).astype(object).fillna("").to_dict("records")
    )
    assert set(empty.values()) == {"y", ""}
    assert (row["donor"], row["ec"]) == ("D", "2.7.7.6")
    assert row["cellular_component"] == "nucleoplasm [GO:0005654]"
    assert row["slim"] == "nucleoplasm [GO:0005654]; nucleotidyltransferase activity [GO:0016779]"


def test_a_gaf_names_each_id_by_its_database(tmp_path):
    calls = pd.DataFrame(
        {
            "protein": ["P12345-2", "WP_000001.1", "contig-1"],
            "gene": ["a|b", "", ""],
            "complex": [True, False, False],
        }
    ).assign(
        term="GO:1", namespace="cellular_component", donor="Q99999", taxon=562, protein_name="x\ty"
    )
    write_gaf(tmp_path / "a.gaf", [calls], {}, "PMID:1", "MyDB")
    rows = [line.split("\t") for line in (tmp_path / "a.gaf").read_text().splitlines()[3:]]
    assert [(*row[:4], row[16]) for row in rows] == [
        ("UniProtKB", "P12345", "a b", "part_of", "UniProtKB:P12345-2"),
        ("RefSeq", "WP_000001.1", "WP_000001.1", "located_in", ""),
        ("MyDB", "contig-1", "contig-1", "located_in", ""),
    ]
    assert {(len(row), row[7], row[9]) for row in rows} == {(17, "UniProtKB:Q99999", "x y")}
