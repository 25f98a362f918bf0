import os
from pathlib import Path

import pytest
import torch
from filelock import FileLock

from ontotail.dataset import Dataset
from support.project import Project
from support.server import serving

torch.set_num_threads(1)


@pytest.fixture(scope="session")
def real_data():
    """The folder of full public data sets; see docs/development.md."""
    if not os.environ.get("ONTOTAIL_TEST_DATA"):
        pytest.skip("ONTOTAIL_TEST_DATA is not set")
    return Path(os.environ["ONTOTAIL_TEST_DATA"])


@pytest.fixture
def write(tmp_path):
    def to_file(content, name="input.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return to_file


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """One whole run with BLAST, in a folder with a space and an accent. Copy it to change it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "première analyse"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "results" / "report.html").exists():
            Project.create(folder).run()
    return Project(folder)


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "copie à part")


@pytest.fixture(scope="session")
def dataset(finished):
    return Dataset.load(finished.results / "dataset")


@pytest.fixture(scope="session")
def tiny_esm(tmp_path_factory):
    """ESM-2's architecture with random weights, so that nothing is downloaded."""
    from transformers import EsmConfig, EsmModel, EsmTokenizer

    folder = tmp_path_factory.mktemp("tiny esm")
    tokens = ["<cls>", "<pad>", "<eos>", "<unk>", *"LAGVSERTIDPKQNFYMHWCXBUZO", "<mask>"]
    (folder / "vocab.txt").write_text("\n".join(tokens))
    EsmTokenizer(folder / "vocab.txt").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 16,
        "intermediate_size": 32,
        "num_hidden_layers": 3,
        "num_attention_heads": 2,
    }
    ids = {"vocab_size": len(tokens), "mask_token_id": len(tokens) - 1, "pad_token_id": 1}
    config = EsmConfig(**ids, position_embedding_type="rotary", **sizes)
    EsmModel(config, add_pooling_layer=False).save_pretrained(folder)
    return folder
