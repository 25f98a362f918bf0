"""CPU time and peak memory of each stage of the disease task, on simulated claims.

    python benchmarks/disease_scale.py FOLDER PATIENTS [--model ensemble] [--until featurise]

The network trains for one epoch. Memory is that of the stage's largest job, and time includes
Snakemake's few seconds. 5% of the patients are tested, as by default, but only 1% validate: the
ensemble's scores at a million patients then take 30 GB of disk, and not 50.
"""

import argparse
import os
import subprocess

from ontotail.methods.registry import DISEASE_METHODS, with_members

PREPARATION = ["simulate", "events", "timelines", "cohort", "featurise"]
PATIENTS_IN_A_SHARD = 60_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("patients", type=int)
    parser.add_argument("--model", default="bayesian", choices=DISEASE_METHODS)
    parser.add_argument("--labels", default="ICD10CM", choices=["ICD9CM", "ICD10CM"])
    parser.add_argument("--until", default="all", help="the last stage to run")
    args = parser.parse_args()
    options = ["--preset", "disease-example", "--cores", "1", "--directory", args.folder]
    settings = [
        f"data.simulated_patients={args.patients}",
        f"cohort.labels={args.labels}",
        f"cohort.shards={-(-args.patients // PATIENTS_IN_A_SHARD)}",
        f"models={args.model}",
        "split.valid=0.01",
        "train.max_epochs=1",
    ]
    stages = {rule: ["--until", rule] for rule in PREPARATION}
    for method in with_members([args.model], DISEASE_METHODS):
        stages[method] = [f"results/scores/{method}.test.npz"]
    stages |= {"evaluate": ["--until", "evaluate"], "model": ["results/model"], "all": []}
    if args.until not in stages:
        parser.error(f"--until must be one of {', '.join(stages)}")
    for stage, target in stages.items():
        job = subprocess.Popen(["ontotail", "run", *target, *options, "--config", *settings])
        _, status, used = os.wait4(job.pid, 0)
        if status:
            raise SystemExit(f"{stage} failed")
        seconds, peak = used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20
        print(f"| `{stage}` | {seconds:,.0f} s | {peak:.1f} GB |", flush=True)
        if stage == args.until:
            break


if __name__ == "__main__":
    main()
