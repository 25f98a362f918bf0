import os
from pathlib import Path

import pytest
import torch
from filelock import FileLock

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
