import os
import shutil
from pathlib import Path

import pytest
import torch
from playwright.sync_api import sync_playwright

from ontotail.dataset import Dataset
from support.project import Project, run_once
from support.server import serving
from support.simulated import proteome, write_inputs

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


@pytest.fixture
def browse():
    """Opens a page in Chromium. It must then ask for nothing else, and raise no error."""
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    requests, errors = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        yield lambda path: page.goto(path.as_uri()) and page
    assert len(requests) == 1
    assert not errors


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """One whole run with BLAST, in a folder with a space and an accent. Copy it to change it."""
    return run_once(tmp_path_factory, "première analyse", Project.create)


@pytest.fixture(scope="session")
def best(tmp_path_factory, tiny_esm):
    """A run of the ensemble, with DIAMOND and a reference, that annotates a proteome too."""

    def create(folder):
        others = proteome(160)[120:].assign(id=lambda rows: "M" + rows["id"])
        files = write_inputs(folder / "mouse", others, cites="PMID:2")
        reference = {kind: f"mouse/{files[kind]}" for kind in ("sequences", "annotations")}
        return Project.create(
            folder,
            models=["ensemble"],
            data={"references": [reference]},
            labels={"min_positives": 8},
            search={"tool": "diamond"},
            esm={"model": str(tiny_esm), "shards": 1},
            model={"refit": "donors"},
            predict={"proteomes": ["in.fasta"], "shards": 2},
        )

    return run_once(tmp_path_factory, "meilleur modèle", create)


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
