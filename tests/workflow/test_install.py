"""The workflow from an installed package, and as a module.

Each virtual environment is new, but borrows its dependencies from the one that runs the tests.
`checks/install` does the same with nothing borrowed.
"""

import shutil
import sys
import sysconfig
import venv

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


@pytest.fixture(params=["wheel", "git"])
def ontotail(request, repository, tmp_path):
    source = f"git+{repository.as_uri()}"
    if request.param == "wheel":
        build = ["-m", "build", "--no-isolation", "--wheel", "--outdir", tmp_path]
        execute([sys.executable, *build], repository)
        [source] = tmp_path.glob("*.whl")
    venv.create(folder := tmp_path / "new env é", symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    execute([folder / "bin" / "python", "-m", "pip", "install", *options, source], tmp_path)
    return folder / "bin" / "ontotail"


def test_an_installed_package(ontotail, repository, finished, tmp_path):
    project = Project.create(tmp_path / "work")
    execute([ontotail, "init"], project.folder)
    assert "labels" in yaml.safe_load((project.folder / "ontotail.yaml").read_text())

    execute([ontotail, "run", "--cores", "1", "--configfile", "my.yaml"], project.folder)
    assert project.tables() == finished.tables()
    commit = execute(["git", "rev-parse", "HEAD"], repository).strip()
    assert read_json(project.results / "provenance.json")["commit"] == commit

    demo = [ontotail, "demo", "--cores", "1", "--preset", "paper", "--profile", "slurm", "-n"]
    assert {"blast", "trial", "page"} <= rules_in(execute(demo, tmp_path))


def test_as_a_module_of_another_snakefile(finished, tmp_path):
    project = Project.create(tmp_path)
    (tmp_path / "Snakefile").write_text(
        f"""
module ontotail:
    snakefile: {str(WORKFLOW / "Snakefile")!r}
    config: config

use rule * from ontotail as ontotail_*
"""
    )
    project.workflow = tmp_path
    project.run("ontotail_all")
    assert project.tables() == finished.tables()
