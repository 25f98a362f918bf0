import numpy as np
import pandas as pd
import pytest

from ontotail.errors import OntotailError
from ontotail.limits import DEPTH
from ontotail.ontology import Dag, Ontology
from support.simulated import ancestors_by_walking, random_dag, random_truth


def dag_of(*edges):
    table = pd.DataFrame(edges, columns=["child", "parent"])
    return Dag.from_edges(pd.Index(np.unique(table)), table)


@pytest.mark.parametrize("seed", range(10))
def test_graph_algebra_equals_a_plain_walk(seed):
    rng = np.random.default_rng(seed)
    dag = random_dag(rng, 20)
    for label in range(20):
        assert set(dag.ancestors[[label]].indices) == ancestors_by_walking(dag, label)
    scores = rng.random((3, 20))
    above = dag.ancestors.toarray()
    for label in range(20):
        assert (dag.capped_by_ancestors(scores)[:, label] == scores[:, above[label]].min(1)).all()
        assert (
            dag.raised_to_descendants(scores)[:, label] == scores[:, above.T[label]].max(1)
        ).all()
    truth = random_truth(rng, dag, 30)
    expected = [truth.toarray()[:, parents].all(axis=1).sum() for parents in dag.parents.toarray()]
    assert dag.with_all_parents(truth).tolist() == expected


def test_depth_is_the_longest_path():
    assert dag_of(("b", "a"), ("c", "b"), ("c", "a")).depth.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("edges", "members"), [([("a", "b"), ("b", "a"), ("c", "a")], "a, b"), ([("a", "a")], "a")]
)
def test_a_cycle_is_named(edges, members):
    with pytest.raises(OntotailError, match=f"cycle through {members}$"):
        dag_of(*edges)


def test_depth_has_a_limit():
    chain = dag_of(*((f"t{n + 1}", f"t{n}") for n in range(DEPTH.most + 1)))
    with pytest.raises(OntotailError, match="deeper than the limit"):
        _ = chain.ancestors


def test_edges_that_cannot_propagate_are_counted():
    terms = pd.DataFrame({"namespace": ["P", "P", "F"]}, index=["a", "b", "c"])
    edges = pd.DataFrame(
        [("b", "a", "is_a"), ("c", "a", "part_of"), ("b", "z", "is_a"), ("a", "b", "has_part")],
        columns=["child", "parent", "relation"],
    )
    kept, dropped = Ontology(terms, edges).edges_of(["is_a", "part_of"])
    assert kept.to_numpy().tolist() == [["b", "a", "is_a"]]
    assert list(dropped.values()) == [1, 1]


@pytest.mark.parametrize("seed", range(5))
def test_consistent_scores_are_the_mean_of_the_raised_and_the_capped(seed):
    rng = np.random.default_rng(seed)
    dag = random_dag(rng, 40)
    scores = rng.random((3, 40)) * (rng.random((3, 40)) < 0.2 * seed)
    expected = (dag.raised_to_descendants(scores) + dag.capped_by_ancestors(scores)) / 2
    np.testing.assert_array_equal(dag.consistent(scores), expected)
