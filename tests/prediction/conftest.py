import shutil

import pytest

from ontotail.cli.main import main
from ontotail.formats.tables import read_tsv


@pytest.fixture(params=["finished", "best"], ids=["cnn", "ensemble"])
def run(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def model(finished, tmp_path):
    """The CNN's folder, moved."""
    return shutil.copytree(finished.results / "model", tmp_path / "déplacé ici")


@pytest.fixture
def predict(model, finished, tmp_path):
    def command(*options, fasta=finished.folder / "in.fasta", output="calls.tsv", status=0):
        path = tmp_path / output
        assert main(["predict", str(model), str(fasta), "-o", str(path), *options]) == status
        assert path.exists() == (status == 0)
        return read_tsv(path) if path.exists() and output.endswith(".tsv") else path

    return command
