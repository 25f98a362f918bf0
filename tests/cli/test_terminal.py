"""What `ontotail run` prints, with real Snakemake on a workflow of a few shell commands."""

import os
import pty
import subprocess
import sys

from ontotail.cli.terminal.ending import ending

SNAKEFILE = r'''
rule all:
    input: "flat.txt"

rule dataset:
    output: touch("dataset.txt")
    log: "dataset.log"
    shell: r"printf '12:00:00 a.gaf: kept 5 of 7 rows\n  id: [column 2]\n' | tee {log}"

rule train:
    input: "dataset.txt"
    output: touch("{model}.txt")
    log: "{model}.log"
    params: end=config.get("end", "true")
    shell:
        r"""
        (echo '12:00:01 flat, seed 0, epoch 1: loss 2.5'; echo 'ontotail: warning: no GPU'
        {params.end}) 2>&1 | tee {log}
        """
'''


def run(folder, *arguments, **streams):
    (folder / "Snakefile").write_text(SNAKEFILE)
    call = "import sys; from ontotail.cli.run import run_snakemake as run; "
    call += "sys.exit(run(sys.argv[1:], False))"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TERM": "xterm"}
    command = [sys.executable, "-c", call, "--cores", "1", *arguments]
    streams = streams or {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=folder, env=environment, text=True, **streams)


def test_plain_lines_and_a_failures_cause_first(tmp_path):
    done = run(tmp_path, "--config", "end=echo 'ontotail: error: line 3 is wrong'; false")
    lines = [line.partition(" jobs  ")[2] or line for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert lines == [
        "Building the data set",
        "a.gaf: kept 5 of 7 rows",
        "  id: [column 2]",
        "Training flat",
        "warning: no GPU",
        "ontotail: error: line 3 is wrong",
        f"Training flat failed (rule train). Its log: {tmp_path / 'flat.log'}",
    ]
    (log,) = (tmp_path / ".snakemake" / "log").iterdir()
    assert "localrule train:" in log.read_text()


def test_a_terminal_shows_the_epoch_and_a_killed_job_says_so(tmp_path):
    screen, terminal = pty.openpty()
    run(tmp_path, "--config", "end=sleep 1.2; exit 137", stdout=terminal, stderr=terminal)
    shown = os.read(screen, 65536).decode()
    assert "1/3 jobs" in shown
    assert "Training flat: epoch 1: loss 2.5" in shown
    assert "it was killed" in shown


def test_a_run_ends_with_its_result_and_the_next_command(finished):
    text = "\n".join(ending(finished.results, finished.folder.parent))
    assert "AP, pooled" in text
    assert "has the highest average precision" in text
    assert "Report: 'première analyse/results/report.html'" in text
    assert "Next: ontotail predict 'première analyse/results/model' proteins.fasta" in text
