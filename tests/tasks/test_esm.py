import h5py
import numpy as np
import pandas as pd
import pytest
import torch
from transformers import EsmModel, EsmTokenizer

from ontotail.errors import InputError
from ontotail.formats.embeddings import read_embeddings
from ontotail.tasks.protein.embedding_store import cached_embeddings
from ontotail.tasks.protein.esm import WINDOW, Esm, attend

IDS = pd.Index(["P1", "P2"])


@pytest.fixture(scope="module")
def esm(tiny_esm):
    return Esm(tiny_esm, torch.device("cpu"))


def test_an_embedding_equals_plain_transformers(esm, tiny_esm):
    tokens = EsmTokenizer.from_pretrained(tiny_esm)("MKVLUOBZXWW", return_tensors="pt")
    with torch.no_grad():
        layers = EsmModel.from_pretrained(tiny_esm)(
            **tokens, output_hidden_states=True
        ).hidden_states
    residues = [layer[0, 1:-1] for layer in layers[-3:]]
    expected = torch.cat([*(states.mean(0) for states in residues), residues[-1].amax(0)])
    np.testing.assert_allclose(esm.embed("MKVLUOBZJWW"), expected, atol=0.02)


@pytest.mark.parametrize("shift", [0, 200, -200])
def test_attention_ignores_padding_and_survives_extreme_logits(shift):
    q, k, v = torch.randn(3, 4, 32, 16, generator=torch.Generator().manual_seed(0)).bfloat16()
    q[..., 0], k[..., 0] = 4, shift
    weights = (q.float() @ k.float().mT / 4)[..., :21].softmax(dim=2)
    np.testing.assert_allclose(attend(q, k, v, 21).float(), weights @ v[:, :21].float(), atol=0.03)


def test_a_long_protein_is_covered_whole(esm):
    halves = "MKVL" * (WINDOW // 5), "WWHC" * (WINDOW // 5)
    first, second, whole = map(esm.embed, (*halves, "".join(halves)))
    np.testing.assert_allclose(whole[:48], (first + second)[:48] / 2, atol=1e-5)
    np.testing.assert_array_equal(whole[48:], np.maximum(first, second)[48:])


def test_no_sequence_is_embedded_twice(tmp_path):
    calls = []

    def embed(sequence):
        calls.append(sequence)
        return np.array([len(sequence)])

    assert cached_embeddings(["MKV", "M", "MKV"], tmp_path, embed).tolist() == [[3], [1], [3]]
    assert cached_embeddings(["MW", "MKV"], tmp_path, embed).tolist() == [[2], [3]]
    assert calls == ["M", "MKV", "MW"]


def test_a_users_own_embeddings(tmp_path):
    vectors = {"sp|P2|X": [3, 4], "P1": [1, 2], "P9": [5, 6]}
    with h5py.File(tmp_path / "uniprot.h5", "w") as file:
        file.update({name: np.float16(vector) for name, vector in vectors.items()})
    np.savez(tmp_path / "named.npz", **vectors)
    np.savez(tmp_path / "matrix.npz", ids=list(vectors), embeddings=list(vectors.values()))
    for path in tmp_path.iterdir():
        np.testing.assert_equal(read_embeddings(path, IDS), {"P1": [1, 2], "P2": [3, 4]})


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ([[1, 2], [3, 4]], "pool it"),
        ([1, np.nan], "2 finite"),
        ([1], "2 finite"),
        ([{}], "not HDF5"),
    ],
)
def test_faults_in_embeddings(tmp_path, second, message):
    np.savez(tmp_path / "own.npz", P1=[1, 2], P2=second)
    with pytest.raises(InputError, match=message):
        read_embeddings(tmp_path / "own.npz", IDS)
