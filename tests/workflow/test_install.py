"""The workflow from an installed package.

Each virtual environment is new, but borrows its dependencies from the one that runs the tests.
`checks/install` does the same with nothing borrowed.
"""

import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import yaml

from ontotail.formats.files import read_json
from ontotail.launch.paths import WORKFLOW
from support.project import Project, execute, rules_in


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree as it stands."""
    folder = tmp_path_factory.mktemp("repository")
    ignored = [line.strip("/") for line in (WORKFLOW / ".gitignore").read_text().split()]
    ignore = shutil.ignore_patterns(".git", *ignored)
    shutil.copytree(WORKFLOW, folder, ignore=ignore, dirs_exist_ok=True)
    commit = ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "test"]
    for arguments in (["init"], ["add", "."], commit):
        execute(["git", *arguments], folder)
    return folder


def install(source, folder):
    """Into a new virtual environment. Returns the content of each file of the package."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    pip = [folder / "bin" / "python", "-m", "pip", "install", "--no-compile", *options, source]
    execute(pip, folder)
    files = filter(Path.is_file, (packages / "ontotail").rglob("*"))
    return {file.relative_to(packages): file.read_bytes() for file in files}


def test_a_package_installed_from_a_wheel_or_from_git(repository, finished, tmp_path):
    """Both give the same files, so only one is run."""
    build = ["-m", "build", "--no-isolation", "--wheel", "--outdir", tmp_path]
    execute([sys.executable, *build], repository)
    from_wheel = install(next(tmp_path.glob("*.whl")), tmp_path / "wheel")
    assert install(f"git+{repository.as_uri()}", tmp_path / "new env é") == from_wheel

    ontotail = tmp_path / "new env é" / "bin" / "ontotail"
    project = Project.create(tmp_path / "work")
    execute([ontotail, "init"], project.folder)
    assert "labels" in yaml.safe_load((project.folder / "ontotail.yaml").read_text())

    execute([ontotail, "run", "--cores", "1", "--configfile", "my.yaml"], project.folder)
    assert project.tables() == finished.tables()
    commit = execute(["git", "rev-parse", "HEAD"], repository).strip()
    assert read_json(project.results / "provenance.json")["commit"] == commit

    demo = [ontotail, "demo", "--cores", "1", "--preset", "paper", "--profile", "slurm", "-n"]
    assert {"blast", "trial", "page"} <= rules_in(execute(demo, tmp_path))
