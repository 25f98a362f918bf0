import h5py
import numpy as np
import pandas as pd
import pytest

from ontotail.errors import InputError, OntotailError
from ontotail.formats.embeddings import read_embeddings
from ontotail.tasks.protein.annotations import annotated_proteins, with_embeddings
from ontotail.tasks.summary import Summary
from support.simulated import write_inputs


def test_bio_embeddings_keeps_the_id_in_an_attribute(tmp_path):
    with h5py.File(tmp_path / "reduced.h5", "w") as file:
        file.create_dataset("9f86d081", data=[1, 2]).attrs["original_id"] = "sp|P1|A_HUMAN"
    np.testing.assert_equal(read_embeddings(tmp_path / "reduced.h5"), {"P1": [1, 2]})


@pytest.mark.parametrize(
    ("ids", "message"),
    [(np.array(["P1", "P2"], object), r"astype\(str\)"), (["P1", "P1"], "two different vectors")],
)
def test_faults_in_ids(tmp_path, ids, message):
    np.savez(tmp_path / "own.npz", ids=ids, embeddings=np.eye(2))
    with pytest.raises(InputError, match=message):
        read_embeddings(tmp_path / "own.npz")


def test_proteins_with_no_vector_are_left_out_and_counted(tmp_path):
    files = (tmp_path / name for name in write_inputs(tmp_path).values())
    proteins = annotated_proteins(*files, ["IDA"], Summary())
    ids = proteins.table.index[3:]
    np.savez(tmp_path / "own.npz", ids=list(ids), embeddings=np.ones((len(ids), 2)))
    kept = with_embeddings(proteins, tmp_path / "own.npz", 0.5, summary := Summary())
    assert kept.table.index.equals(ids)
    assert pd.Index(kept.direct["id"]).equals(ids)
    assert summary.table()["count"].tolist() == [120, 3, 117]
    with pytest.raises(OntotailError, match=r"only 97\.5%"):
        with_embeddings(proteins, tmp_path / "own.npz", 0.99, Summary())
