"""CPU time and peak memory of each stage of the disease task, on simulated claims.

    python benchmarks/disease_scale.py FOLDER PATIENTS [--model ensemble] [--until featurise]

It trains for one epoch. Memory is the largest job's; time includes Snakemake's few seconds.
"""

import argparse
import os
import subprocess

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("patients", type=int)
    parser.add_argument("--model", default="bayesian")
    parser.add_argument("--labels", default="ICD10CM", choices=["ICD9CM", "ICD10CM"])
    parser.add_argument("--until", default="all", choices=STAGES)
    args = parser.parse_args()
    command = ["ontotail", "run", "--preset", "disease-example", "--cores", "1"]
    command += ["--directory", args.folder]
    settings = [
        f"data.simulated_patients={args.patients}",
        f"cohort.labels={args.labels}",
        f"cohort.shards={-(-args.patients // PATIENTS_IN_A_SHARD)}",
        f"models={args.model}",
        "train.max_epochs=1",
    ]
    for stage in STAGES[: STAGES.index(args.until) + 1]:
        job = subprocess.Popen([*command, "--until", stage, "--config", *settings])
        _, status, used = os.wait4(job.pid, 0)
        if status:
            raise SystemExit(f"{stage} failed")
        seconds, peak = used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20
        print(f"| `{stage}` | {seconds:,.0f} s | {peak:.1f} GB |", flush=True)


if __name__ == "__main__":
    main()
