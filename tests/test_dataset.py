import pandas as pd

from ontotail.dataset import Dataset


def test_a_saved_data_set_loads_even_if_pandas_dropped_an_index_name(tmp_path):
    terms = pd.DataFrame({"name": ["root", "leaf"]}, ["a", "b"])
    edges = pd.DataFrame({"child": ["b"], "parent": ["a"]})
    pairs = pd.DataFrame({"id": "x", "label": ["a", "b"]})
    Dataset(tmp_path, pd.DataFrame({"split": ["train"]}, ["x"]), terms, terms, edges, pairs).save()
    loaded = Dataset.load(tmp_path)
    assert (list(loaded.labels.index), loaded.truth.toarray().tolist()) == (["a", "b"], [[1, 1]])
