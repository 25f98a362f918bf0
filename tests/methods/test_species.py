"""The cross-species methods, on simulated organisms that share protein families."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from ontotail.donors import Donors
from ontotail.inputs import Inputs
from ontotail.methods.species import frequencies, regression
from ontotail.methods.species.clade_vote import CladeVote
from ontotail.methods.species.cross_species import CrossSpecies
from ontotail.methods.species.evidence import Evidence
from ontotail.methods.species.holdouts import holdouts
from ontotail.methods.species.organisms import Organisms
from ontotail.tasks.protein.organism import infer_clade
from ontotail.taxonomy import Taxonomy

BACTERIA, EUKARYOTA, ANIMALS = 2, 2759, 33208
BACILLUS, COLI, FLY, MOUSE, YEAST = 1423, 562, 7227, 10090, 4932
PARENTS = {1: 0, 131567: 1, BACTERIA: 131567, EUKARYOTA: 131567, ANIMALS: EUKARYOTA}
PARENTS |= {BACILLUS: BACTERIA, COLI: BACTERIA, FLY: ANIMALS, MOUSE: ANIMALS, YEAST: EUKARYOTA}
FUNCTIONS = ["function", "GO:0005488", "GO:0005515", "kinase", "ligase"]
PLACES = ["place", "nucleus", "membrane"]
SIZE = 240


@pytest.fixture
def donors(tmp_path):
    nodes = pd.DataFrame({"parent": PARENTS, "name": "", "organism": False}).rename_axis("taxon")
    only_in = pd.DataFrame({"term": ["nucleus"], "relation": "only_in", "clades": str(EUKARYOTA)})
    Taxonomy(nodes, only_in).save(tmp_path)
    terms = pd.DataFrame({"namespace": ["F"] * 5 + ["C"] * 3}, FUNCTIONS + PLACES)
    terms["name"] = terms.index
    parents = ["function", "GO:0005488", "function", "function", "place", "place"]
    edges = pd.DataFrame({"child": FUNCTIONS[1:] + PLACES[1:], "parent": parents})
    rng = np.random.default_rng(0)
    taxa = np.resize([COLI, FLY, MOUSE, YEAST], SIZE)
    directions = rng.normal(size=(SIZE, 4)).astype("f")
    sequences = np.full(SIZE, "MKV" * 20, object)
    inputs = Inputs(np.arange(SIZE), sequences=sequences, directions=directions, taxa=taxa)
    found = Donors(pd.DataFrame({"taxon": taxa}), terms, edges, 8, None, inputs, tmp_path)
    return replace(found, carried=found.dag.propagate(rng.random((SIZE, 8)) < 0.3))


def hits_to(subjects, identity=0.5, queries=0):
    columns = {"subject": subjects, "evalue": 1e-20, "bitscore": 100.0, "identity": identity}
    return pd.DataFrame({"query": queries, **columns})


def query(donors, subjects, taxon):
    arrays = {"sequences": np.array(["MKV" * 30], object), "taxa": np.array([taxon])}
    return Inputs(
        np.arange(1), hits_to(subjects), directions=donors.inputs.directions[:1], **arrays
    )


def with_terms(donors, *first):
    """The first donors get these terms."""
    carried = donors.carried.toarray()
    carried[: len(first)] = [donors.terms.index.isin(terms) for terms in first]
    return replace(donors, carried=donors.dag.propagate(carried))


def test_a_missing_aspect_or_protein_binding_alone_does_not_vote(donors):
    donors = with_terms(donors, ["kinase"], ["membrane"], ["GO:0005515"], ["ligase"])
    kinase = donors.terms.index.get_loc("kinase")
    vote = CladeVote("", donors, {})
    scores = [vote.score(query(donors, hits, FLY))[0, kinase] for hits in ([0], [0, 1, 2], [0, 3])]
    assert scores[1] == pytest.approx(scores[0])
    assert scores[2] == pytest.approx(scores[0] - 0.3)


def test_relatedness_follows_the_tree(donors):
    organisms = Organisms(donors)
    found = dict(zip(organisms.taxa, organisms.relatedness(FLY), strict=True))
    assert found == pytest.approx({FLY: 1, MOUSE: 2 / 8, YEAST: 1 / 7, COLI: 0})
    assert not organisms.relatedness(0).any()


def test_a_forbidden_term_is_no_candidate(donors):
    donors = with_terms(donors, ["nucleus"])
    evidence = Evidence(Organisms(donors), np.ones(SIZE, bool))
    for taxon, allowed in ((FLY, True), (0, True), (BACILLUS, False), (BACTERIA, False)):
        found = evidence(query(donors, [0], taxon), np.zeros((1, 8), "f"), fast=False)
        assert ("nucleus" in donors.terms.index[found.terms]) == allowed


def test_a_hidden_organisms_labels_reach_no_feature(donors):
    hidden, flipped = donors.inputs.taxa == MOUSE, donors.carried.toarray()
    flipped[hidden] = True
    before, after = (
        Evidence(Organisms(known), ~hidden)(
            query(known, [0, 1], MOUSE), np.zeros((1, 8), "f"), False
        )
        for known in (donors, replace(donors, carried=sparse.csr_array(flipped)))
    )
    assert before.features["neighbour_vote"].any()
    np.testing.assert_equal(before.features, after.features)


def test_leaving_an_organism_out_of_the_regression_equals_scikit_learn_without_it(donors):
    organisms, x = Organisms(donors), donors.inputs.directions
    hidden, fitted = donors.inputs.taxa == MOUSE, regression.Regression(organisms, x)
    for term, weights in zip(fitted.terms, fitted.weights(hidden).T, strict=True):
        rows = ~hidden & organisms.annotated[:, organisms.aspect[term]]
        y = pd.Series(organisms.carried[:, [term]].toarray()[rows, 0], dtype=float)
        y -= y.groupby(donors.inputs.taxa[rows]).transform("mean")
        oracle = Ridge(100, fit_intercept=False).fit(x[rows], y)
        np.testing.assert_allclose(weights, oracle.coef_, atol=1e-5)
    assert len(fitted.terms) > 4


def test_examples_come_from_every_distance(donors):
    taxa, found = donors.inputs.taxa, list(holdouts(Organisms(donors), np.random.default_rng(0)))
    assert all(one.hidden[one.queries].all() for one in found)
    whole = {frozenset(t for t in set(taxa) if one.hidden[taxa == t].all()) for one in found}
    assert whole >= {frozenset(), frozenset([FLY]), frozenset([COLI]), frozenset([FLY, MOUSE])}


@pytest.mark.parametrize(
    ("organisms", "identity", "clade"),
    [
        ([COLI], 0.4, BACTERIA),
        ([MOUSE], 0.4, EUKARYOTA),  # a worm's best hits are mammals' too
        ([MOUSE, FLY], 0.8, ANIMALS),
        ([MOUSE], 1.0, MOUSE),
        ([MOUSE, COLI], 0.4, 0),
        ([MOUSE] * 4 + [COLI], 1.0, 0),
        ([MOUSE, YEAST], 1.0, 0),
    ],
)
def test_the_clade_of_a_proteome(donors, organisms, identity, clade):
    subjects = np.resize([list(donors.inputs.taxa).index(taxon) for taxon in organisms], 40)
    assert infer_clade(hits_to(subjects, identity, np.arange(40)), donors) == clade
    assert infer_clade(hits_to(subjects[:2], identity, [0, 1]), donors) == 0


def test_the_nearest_donors_are_those_of_a_full_sort(donors):
    kept, rng = np.arange(SIZE) % 7 > 0, np.random.default_rng(1)
    similarity = rng.normal(size=(6, SIZE)) - np.linspace(0, 4, 6)[:, None]
    found = Evidence(Organisms(donors), kept)._nearest(Inputs(np.arange(6)), similarity * kept, 9)
    for row, values in enumerate(similarity * kept):
        expected = [donor for donor in np.argsort(-values)[:9] if values[donor] > 0]
        assert list(found[1][found[0] == row]) == expected


def test_only_a_protein_without_a_clear_homologue_is_embedded(donors):
    hits = hits_to([0] * 4, [0.1, 0.2, 0.19, 0.9], [0, 0, 1, 2]).assign(evalue=[0, 0, 0, 0.5])
    method = CrossSpecies("", donors, {"settings": CrossSpecies.SETTINGS})
    assert method.needs_vectors(Inputs(np.arange(4), hits)).tolist() == [False, True, True, True]


def test_the_usual_vote_is_the_terms_frequency_in_the_voters_organisms(donors, monkeypatch):
    monkeypatch.setattr(frequencies, "_STUDIED", 1)
    donors = with_terms(donors, ["kinase"], ["ligase"])
    organisms, kinase = Organisms(donors), donors.terms.index.get_loc("kinase")
    evidence = Evidence(organisms, np.ones(SIZE, bool))
    found = evidence(query(donors, [0, 1], YEAST), np.zeros((1, 8), "f"), fast=True)
    known = organisms.annotated[:, organisms.aspect[kinase]]
    has = donors.carried.toarray()[:, kinase]
    expected = np.mean([has[known & (donors.inputs.taxa == one)].mean() for one in (COLI, FLY)])
    assert found.features["usual_vote"][found.terms == kinase] ** 2 == pytest.approx([expected])
