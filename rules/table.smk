# From a table of features to a labelled, split data set; and from a finished run to its model.
#
# In:  features, annotations and an ontology, or three Clus ARFF files; perhaps a split file
# Out: RUN/dataset/   the tables, the encoded features, and a summary of what was dropped
#      RUN/model/

TABLE_INPUTS = ["features", "annotations", "ontology", "train", "valid", "test", "split"]


rule table:
    input:
        **{kind: source(kind) for kind in TABLE_INPUTS},
        records=records(*TABLE_INPUTS),
    output:
        tables=dataset_files(),
        annotations="{run}/dataset/annotations.tsv.gz",
        parts=multiext("{run}/dataset/", "embeddings.npy", "scaling.npz", "hits.parquet"),
        encoding="{run}/dataset/encoding.json",
        record="{run}/dataset/table.json",
        summary="{run}/dataset/summary.tsv",
    log:
        "{run}/logs/table.log",
    benchmark:
        "{run}/benchmarks/table.tsv"
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(800, 40),
        runtime=scaled(5, 0.05),
    params:
        ontotail=ontotail,
        folder=output_folder,
        settings=lambda wildcards: json.dumps(
            {
                "seed": SEEDS[wildcards.run],
                "refit": wildcards.run not in RUNS,
                **{key: config["split"][key] for key in ("valid", "test")},
                **config["labels"],
            }
        ),
        code=code("table"),
    shell:
        r"""
        {params.ontotail} table \
            --features {input.features:q} \
            --annotations {input.annotations:q} \
            --ontology {input.ontology:q} \
            --train {input.train:q} \
            --valid {input.valid:q} \
            --test {input.test:q} \
            --split-file {input.split:q} \
            --settings {params.settings:q} \
            --folder {params.folder:q} \
            2>&1 | tee {log:q}
        """


rule table_model:
    input:
        evaluated=dataset_files(),
        dataset=dataset_files(TRAINED),
        parts=multiext(f"{TRAINED}/dataset/", "embeddings.npy", "scaling.npz", "encoding.json"),
        scores=f"{{run}}/scores/{SAVED}.valid.npz",
        record=f"{{run}}/training/{SAVED}.json",
        weights=[f"{TRAINED}/training/{name}.safetensors" for name in NETWORKS],
        records=[f"{TRAINED}/training/{name}.json" for name in NETWORKS],
        inputs=records(*TABLE_INPUTS),
    output:
        folder=directory("{run}/model"),
    log:
        "{run}/logs/table_model.log",
    benchmark:
        "{run}/benchmarks/table_model.tsv"
    conda:
        "../envs/metrics.yaml"
    threads: 1
    resources:
        mem_mb=method_memory(700),
        runtime=scaled(10, 0.05),
    params:
        ontotail=ontotail,
        evaluated=input_folder("evaluated"),
        dataset=input_folder("dataset"),
        settings=lambda wildcards: json.dumps(
            model_card(wildcards) | {"trained_on_valid": config["evaluate"]["refit"]}
        ),
        code=code("table_model", "report/templates/card.md"),
    shell:
        r"""
        {params.ontotail} table_model \
            --evaluated {params.evaluated:q} \
            --dataset {params.dataset:q} \
            --scores {input.scores:q} \
            --record {input.record:q} \
            --weights {input.weights:q} \
            --inputs {input.inputs:q} \
            --settings {params.settings:q} \
            --folder {output.folder:q} \
            2>&1 | tee {log:q}
        """
