# The functions that rules share.


def one_of(names):
    """A wildcard constraint. With no names it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"


def python(wildcards, threads):
    """Taking `threads` keeps its path from triggering reruns."""
    deployed = {method.name for method in workflow.deployment_settings.deployment_method}
    return shlex.join(["python", "-I"] if "CONDA" in deployed else [sys.executable, "-P"])


def ontotail(wildcards, threads):
    """The library's command line."""
    return f"{python(wildcards, threads)} -X utf8 {shlex.quote(str(LIBRARY / 'job.py'))}"


def code(step, *others):
    """A hash of the code that a step runs. As a param, it reruns the step after an edit."""
    return fingerprint(step_module(step), *others)


def input_folder(name):
    return lambda wildcards, input: os.path.dirname(input[name][0])


def output_folder(wildcards, output):
    return os.path.dirname(output[0])


def source(kind):
    """An input's file, if it is set. A local one is tracked by checksum in `describe`, not by date."""
    if kind in INPUTS.local:
        return ancient(INPUTS.file(kind))
    return INPUTS.file(kind) if kind in INPUTS.remote else []


def records(*kinds):
    return [f"results/inputs/{kind}.json" for kind in kinds if kind in INPUTS.kinds]


def dataset_files(run="{run}"):
    names = ["instances.tsv", "labels.tsv", "terms.tsv.gz", "edges.tsv.gz", "annotations.npz"]
    return [f"{run}/dataset/{name}" for name in names]


def first_run(wildcards):
    """The run whose data set stands for a tree in figures."""
    return wildcards.tree if wildcards.tree in RUNS else next(iter(RUNS))


def training_records(wildcards):
    run = first_run(wildcards)
    return [f"{run}/training/{model}.json" for model in FITTED]


def cohort_record(wildcards):
    return f"{first_run(wildcards)}/dataset/shards.json" if TASK.sharded else []


def shown(path, category):
    """An output that `snakemake --report` shows."""
    labels = {"file": os.path.basename(path), "folder": "{tree}"}
    return report(path, category=category, labels=labels)


def aligner_env(tool):
    return None if config["search"]["from_path"] else f"../envs/{tool}.yaml"


def torch_env(name):
    return f"../envs/{name}-cuda.yaml" if CUDA else f"../envs/{name}.yaml"


def input_files(run, kinds):
    """What a method reads beside the data set's tables."""
    files = {
        "hits": ["hits.parquet"],
        "sequences": ["sequences.parquet"],
        "vectors": ["embeddings.npy", "scaling.npz"],
        "directions": ["embeddings.npy", "scaling.npz"],
        "taxa": ["sequences.parquet", *TAXONOMY_FILES],
        "inferred_hits": ["inferred_hits.parquet", "inferred.npz"],
        "shards": ["shards.json", *(f"shards/{shard}.npz" for shard in PATIENT_SHARDS)],
    }
    paths = sorted({f"{run}/dataset/{name}" for kind in kinds for name in files[kind]})
    shared = collect("{folder}/{name}", folder=inferred_folder(kinds), name=INFERRED_FILES)
    return paths + shared


def inferred_folder(kinds):
    """As a list, which is empty unless there are inferred donors and the method reads them."""
    return ["results/inferred"] if INPUTS.inferred and "inferred_hits" in kinds else []


def method_inputs(wildcards):
    kinds = METHODS[wildcards.model].inputs
    return input_files(wildcards.run, kinds) + records(f"scores-{wildcards.model}")


def method_code():
    """The modules that a saved model may load, which no step imports by name."""
    used = with_members([USED["method"]], METHODS)
    return [f"tasks.{config['task']}.encoder", *(METHODS[name].module for name in used)]


def member_scores(wildcards):
    members = METHODS[wildcards.model].members
    return collect(
        f"{wildcards.run}/scores/{{member}}.{{split}}.npz", member=members, split=["valid", "test"]
    )


def job_json(wildcards):
    return json.dumps(job(config, INPUTS, wildcards.model, SEEDS[wildcards.run]))


def checkpoint_file(wildcards, output):
    """Not an output, since Snakemake deletes those when a job fails."""
    return os.path.splitext(output.record)[0] + ".checkpoint"


def run_record(wildcards):
    resolved = config | {"seed": TREES[wildcards.tree], "reproduce": None}
    return json.dumps({"version": VERSION, "commit": commit(), "config": resolved})


def grid_choice(wildcards):
    searched = config["grid"]["enabled"] and wildcards.run in RUNS
    return f"{wildcards.run}/grid/{wildcards.model}.json" if searched else []


def first_training(wildcards):
    """A refit repeats its settings and its number of epochs."""
    run = os.path.dirname(wildcards.run)
    return [] if wildcards.run in RUNS else f"{run}/training/{wildcards.model}.json"


def targets():
    """With a model given, nothing is trained."""
    files = collect(
        "results/predictions/{name}.{form}", name=PREDICT["proteomes"], form=PREDICT["formats"]
    )
    if not GIVEN:
        files += collect("{tree}/{file}", tree=TREES, file=["report.html", "tables/table1.tsv"])
        files += collect("{run}/model", run=RUNS)
        files += collect("{run}/split", run=RUNS if TASK.aligned else [])
    return files
