# Leave a model that `ontotail predict` can use anywhere, for any task and any method.
#
# In:  RUN/dataset/, and the method's predictors and validation scores
#      RUN/refit/, where every annotated instance trains, as far as `model.refit` needs it
# Out: RUN/model/, and on request RUN/model.zip

_EMBEDS = bool({"vectors", "directions"}.intersection(SAVED_INPUTS))
_SAVES_ESM = TASK.aligned and _EMBEDS and "embeddings" not in INPUTS.kinds
_LEARNT_FROM = [kind for kind in INPUTS.kinds if not kind.startswith(("scores-", "proteome"))]

# What the task's encoder needs: files, by their names in the model, and settings.
_FILES, _SETTINGS = {
    "protein": (
        {name: f"{{run}}/dataset/{name}" for name in TAXONOMY_FILES}
        | {"unannotated.parquet": "results/proteins/unannotated.parquet"}
        | ({"esm": "results/inputs/esm"} if _SAVES_ESM else {}),
        {
            "labels": config["labels"],
            "search": {
                key: config["search"][key] for key in ("tool", "max_evalue", "cap", "max_hits")
            },
            "embeddings": "esm" if _SAVES_ESM else "own" if _EMBEDS else None,
            "residues": config["esm"]["residues"],
            "identical_donor_score": 0.95,
            "fast": SAVED == "cross_species",
            "fast_inferred_mode": "fastest",
        },
    ),
    "disease": (
        {
            "features.json": "{run}/dataset/shards.json",
            "hierarchy.parquet": "results/patients/hierarchy.parquet",
        },
        {
            "simulated": bool(config["data"]["simulated_patients"]),
            "cohort": {key: config["cohort"][key] for key in TIMELINE_SETTINGS},
        },
    ),
    "table": ({name: f"{TRAINED}/dataset/{name}" for name in ("encoding.json", "scaling.npz")}, {}),
}[config["task"]]
if _EMBEDS:
    _FILES["scaling.npz"] = f"{TRAINED}/dataset/scaling.npz"
if SAVED in CORRECTED:
    _FILES["two_stage.npz"] = f"{{run}}/two_stage/{SAVED}.fitted.npz"

# The run whose data set gives the donors. A protein's hits and rows depend on the split.
_EVERYONE = None
if config["model"]["refit"] == "donors" and not TASK.sharded:
    _EVERYONE = "{run}/refit" if TASK.aligned else "{run}"


rule saved_model:
    input:
        dataset=dataset_files() + input_files("{run}", ["hits"] * TASK.aligned),
        trained=dataset_files(TRAINED) + input_files(TRAINED, SAVED_INPUTS),
        everyone=(
            dataset_files(_EVERYONE) + input_files(_EVERYONE, SAVED_INPUTS) if _EVERYONE else []
        ),
        scores=f"{{run}}/scores/{SAVED}.valid.npz",
        predictors=[
            f"{TRAINED}/training/{name}.{suffix}"
            for name in with_members([SAVED], METHODS)
            for suffix in ("json", "safetensors")
        ],
        files=list(_FILES.values()),
        inputs=records(*_LEARNT_FROM) + (["results/inputs/esm.json"] if _SAVES_ESM else []),
        aligner=f"results/search/{TOOL}/version.txt" if TASK.aligned else [],
    output:
        folder=directory("{run}/model"),
    log:
        "{run}/logs/saved_model.log",
    benchmark:
        "{run}/benchmarks/saved_model.tsv"
    conda:
        "../envs/model.yaml"
    threads: 1
    resources:
        mem_mb=method_memory(1200),
        runtime=scaled(10, 0.05),
    params:
        ontotail=ontotail,
        trained=lambda wildcards, input: os.path.dirname(os.path.dirname(input.trained[0])),
        inferred=inferred_folder(SAVED_INPUTS),
        everyone=lambda wildcards, input: os.path.dirname(input.everyone[0]) if _EVERYONE else [],
        files=lambda wildcards, input: json.dumps(dict(zip(_FILES, input.files))),
        settings=lambda wildcards: json.dumps(
            {
                "version": VERSION,
                "task": config["task"],
                "method": SAVED,
                "seed": RUNS[wildcards.run],
                "split": split_name(config),
                "refit": config["model"]["refit"],
                "trained_on_valid": config["evaluate"]["refit"],
                **_SETTINGS,
            }
        ),
        code=code("model", "report/templates/card.md", "prediction/go_subsets.txt", *method_code()),
    shell:
        r"""
        {params.ontotail} model \
            --evaluated {wildcards.run:q} \
            --trained {params.trained:q} \
            --everyone {params.everyone:q} \
            --inferred {params.inferred:q} \
            --scores {input.scores:q} \
            --files {params.files:q} \
            --inputs {input.inputs:q} \
            --aligner {input.aligner:q} \
            --settings {params.settings:q} \
            --folder {output.folder:q} \
            2>&1 | tee {log:q}
        """


rule model_archive:
    input:
        folder="{run}/model",
    output:
        archive="{run}/model.zip",
    log:
        "{run}/logs/model_archive.log",
    benchmark:
        "{run}/benchmarks/model_archive.tsv"
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(200),
        runtime=scaled(10),
    params:
        python=python,
    shell:
        r"""
        {params.python} -m zipfile --create {output.archive:q} {input.folder:q} 2>&1 | tee {log:q}
        """
