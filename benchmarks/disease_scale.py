"""CPU time and peak memory of each stage of the disease task, on simulated claims.

    python benchmarks/disease_scale.py FOLDER PATIENTS [MODEL] [ICD9CM|ICD10CM]

It trains for one epoch. Memory is the largest job's; time includes Snakemake's few seconds.
"""

import os
import subprocess
import sys

STAGES = [
    "simulate",
    "events",
    "timelines",
    "cohort",
    "featurise",
    "train",
    "fit",
    "evaluate",
    "all",
]
PATIENTS_IN_A_SHARD = 60_000


def main(folder: str, patients: str, model: str = "bayesian", labels: str = "ICD10CM") -> None:
    command = [
        "ontotail",
        "run",
        "--preset",
        "disease-example",
        "--directory",
        folder,
        "--cores",
        "1",
    ]
    settings = [
        f"data={{simulated_patients: {patients}}}",
        f"cohort={{labels: {labels}, shards: {-(-int(patients) // PATIENTS_IN_A_SHARD)}}}",
        f"models={model}",
        "train={max_epochs: 1}",
    ]
    for stage in STAGES:
        job = subprocess.Popen([*command, "--until", *stage.split(), "--config", *settings])
        _, status, used = os.wait4(job.pid, 0)
        if status:
            raise SystemExit(f"{stage} failed")
        seconds, peak = used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20
        print(f"| `{stage}` | {seconds:,.0f} s | {peak:.1f} GB |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
