"""Reading provenance.json, rebuilding its conda envs, and saying what differs from it.

stored/provenance-1.json is of ontotail 0.3.0, on the simulated proteins, with its paths made
relative. stored/provenance-2.json is of the same proteins under --sdm conda, with one env kept.
"""

import copy
import json
from pathlib import Path

import pytest
import yaml

from ontotail.cli.steps.reporting.provenance import differences
from ontotail.errors import InputError
from ontotail.launch.code import VERSION
from ontotail.launch.config import resolve
from ontotail.launch.envs import PLATFORM, write_recorded_envs

STORED = sorted((Path(__file__).parent / "stored").glob("provenance-*.json"))
RUN = {
    "version": VERSION,
    "commit": "abc",
    "platform": PLATFORM,
    "software": {"train flat": {"torch": "2.13.0", "device": "cpu"}},
    "envs": {
        "train-cuda": ["libzlib=1.3.1=hb9d3cd8_2", "pip=25.2=pyh8b19718_0", "torch=2.13.0=pypi_0"],
        "diamond": ["diamond=2.1.11=h5ca1c30_2"],
    },
}


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_every_released_format_opens(path):
    config, recorded = resolve({"reproduce": str(path)}), json.loads(path.read_text())
    assert (config["data"]["sequences"], config["search"]["tool"]) == ("in.fasta", "diamond")
    assert config["cnn"]["bayesian"]["filters"] == 8
    chosen = config["grid"]["method"], config["two_stage"]["output"]
    assert chosen == (("full", "map") if recorded["format"] == 1 else ("halving", "marginals"))
    assert differences(recorded, recorded) == []
    assert f"commit was {recorded['commit']}, and is abc" in differences(recorded, RUN)


def test_recorded_envs_become_files_with_exact_builds(write, tmp_path):
    files = write_recorded_envs(write(json.dumps(RUN)), tmp_path / "envs")
    envs = {name: yaml.safe_load(file.read_text()) for name, file in files.items()}
    assert envs["diamond"]["channels"] == ["conda-forge", "bioconda"]
    assert envs["diamond"]["dependencies"] == ["diamond=2.1.11=h5ca1c30_2"]
    assert envs["train-cuda"]["dependencies"] == [
        *RUN["envs"]["train-cuda"][:2],
        {"pip": ["torch==2.13.0"]},
    ]


@pytest.mark.parametrize("other", [{"platform": "Plan9 mips"}, {"version": "0.0.1"}])
def test_another_platform_or_version_takes_the_bundled_envs(write, tmp_path, other):
    assert write_recorded_envs(write(json.dumps(RUN | other)), tmp_path) == {}


@pytest.mark.parametrize("package", ["--index-url=http://127.0.0.1=pypi_0", "other::numpy=2=0", 3])
def test_only_packages_are_taken_from_a_record(write, tmp_path, package):
    with pytest.raises(InputError, match="not name=version=build"):
        write_recorded_envs(write(json.dumps(RUN | {"envs": {"data": [package]}})), tmp_path)


def test_each_difference_is_named():
    now = copy.deepcopy(RUN)
    now["software"]["train flat"]["device"] = "A100"
    now["envs"] = {"train-cuda": ["libzlib=1.3.1=other_3", "torch=2.13.0=pypi_0"]}
    assert differences(RUN, now) == [
        "train flat: device was cpu, and is A100",
        "env diamond: only that run recorded it",
        "env train-cuda: libzlib was 1.3.1=hb9d3cd8_2, and is 1.3.1=other_3",
        "env train-cuda: pip was 25.2=pyh8b19718_0, and is absent",
    ]
