import os
import re
import sys

from ontotail.launch.paths import WORKFLOW
from support.project import Project, execute


def requests(output):
    """(rule, resources) for each job in Snakemake's output."""
    return re.findall(r"^(?:local)?rule (\w+):.*?resources: (.*?)$", output, re.M | re.S)


def test_no_job_used_more_than_it_asked_for(finished):
    table = execute(
        [sys.executable, WORKFLOW / "benchmarks" / "resources.py", "."], finished.results
    )
    assert "| `train` | 1 |" in table


def test_every_rule_states_its_needs_and_only_torch_jobs_ask_for_a_gpu(tmp_path):
    grid = {"enabled": True, "learning_rate": 0.1, "filters": 1, "hidden": 1}
    settings = {"models": ["interlabelgo"], "train": {"device": "cuda"}, "grid": grid}
    jobs = requests(Project.create(tmp_path, **settings).run("--dry-run"))
    assert {rule for rule, asked in jobs if "gpu=1" in asked} == {"embed", "trial", "train"}
    assert {rule for rule, asked in jobs if "mem_mb" not in asked or "runtime" not in asked} == {
        "all"
    }


def test_a_retry_asks_for_twice_as_much(tmp_path):
    project = Project.create(tmp_path)
    (tmp_path / "in.fasta").write_text("not FASTA")
    jobs = requests(project.run("--retries", "1", fails=True))
    first, second = (
        int(re.search(r"mem_mb=(\d+)", asked)[1]) for rule, asked in jobs if rule == "proteins"
    )
    assert abs(second - 2 * first) <= 1


def test_writing_the_calls_of_a_large_proteome_asks_for_no_more_memory(best, tmp_path):
    project = best.copy(tmp_path / "copy")

    def asked():
        output = project.run("results/predictions/in.tsv", "--dry-run", "--force")
        return re.search(r"mem_mb=(\d+)", dict(requests(output))["predictions"])[1]

    before = asked()
    os.truncate(project.results / "predictions/shards/in/0.scored.zip", 250 * 2**20)
    assert asked() == before
