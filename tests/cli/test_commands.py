import argparse
import re

import pytest
import yaml

from ontotail.cli.main import main
from ontotail.cli.run import snakemake_command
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
    command, _ = snakemake_command(argparse.ArgumentParser(allow_abbrev=False), arguments)
    assert "-n" in command
    assert command[command.index("--profile") + 1] == str(WORKFLOW / "profiles" / "slurm")
    assert command[-3:] == ["--config", "seed=3", "preset=paper"]


@pytest.mark.parametrize(
    ("arguments", "added"),
    [("", True), ("--configfile c.yaml", True), ("-c2", False), ("--profile slurm", False)],
)
def test_run_uses_all_cores_unless_told_otherwise(arguments, added):
    command, _ = snakemake_command(argparse.ArgumentParser(allow_abbrev=False), arguments.split())
    assert ("all" in command) == added
