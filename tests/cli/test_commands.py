import argparse
import re

import pytest
import yaml
from snakemake.cli import parse_config

from ontotail.cli.main import main
from ontotail.cli.run import snakemake_arguments
from ontotail.launch.config import resolve
from ontotail.launch.paths import WORKFLOW


def test_init_writes_a_config_that_changes_nothing_until_it_is_edited(tmp_path, capsys):
    path = tmp_path / "my.yaml"
    assert main(["init", str(path)]) == 0
    text = path.read_text()
    paper = {"preset": "paper"}
    assert resolve(yaml.safe_load(text) | paper) == resolve(paper)
    uncommented = re.sub(r"^( *)# (\w+: )", r"\1\2", text, flags=re.MULTILINE)
    assert yaml.safe_load(uncommented) == yaml.safe_load((WORKFLOW / "config.yaml").read_text())

    path.write_text("mine")
    assert main(["init", str(path)]) == 1
    assert "already exists" in capsys.readouterr().err
    assert path.read_text() == "mine"


def test_run_adds_its_own_options_to_the_users():
    arguments = ["--config", "seed=3", "--preset", "paper", "-n", "--profile", "slurm"]
    command, _ = snakemake_arguments(argparse.ArgumentParser(allow_abbrev=False), arguments)
    assert "-n" in command
    assert command[command.index("--profile") + 1] == str(WORKFLOW / "profiles" / "slurm")
    assert command[:3] == ["--config", "seed=3", "preset=paper"]


def test_a_setting_within_a_section(capsys):
    settings = [
        "train.max_epochs=3",
        "train.patience=2",
        "cnn.flat.learning_rate=1e-4",
        "labels.evidence=[EXP, IDA]",
        "report.names.flat=Ours: #1, naïve",
        "download.uniprot_release=2020_01",
    ]
    command, _ = snakemake_arguments(argparse.ArgumentParser(), ["--config", *settings])
    config = resolve(parse_config(command[1 : len(settings) + 1]))
    assert (config["train"]["max_epochs"], config["train"]["patience"]) == (3, 2)
    assert config["cnn"]["flat"]["learning_rate"] == 1e-4
    assert config["labels"]["evidence"] == ["EXP", "IDA"]
    assert config["report"]["names"] == {"flat": "Ours: #1, naïve"}
    assert config["download"]["uniprot_release"] == "2020_01"

    for wrong in ("train.max_epochs", "train..seed=1", "labels.evidence=[EXP"):
        assert main(["run", "--config", wrong]) == 1
        assert wrong in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "added"),
    [("", True), ("--configfile c.yaml", True), ("-c2", False), ("--profile slurm", False)],
)
def test_run_uses_all_cores_unless_told_otherwise(arguments, added):
    command, _ = snakemake_arguments(argparse.ArgumentParser(allow_abbrev=False), arguments.split())
    assert ("all" in command) == added
