# From a table of features to a labelled, split data set.
#
# In:  features, annotations and an ontology, or three Clus ARFF files; perhaps a split file
# Out: RUN/dataset/   the tables, the encoded features, and a summary of what was dropped

TABLE_INPUTS = ["features", "annotations", "ontology", "train", "valid", "test", "split"]


rule table:
    input:
        **{kind: source(kind) for kind in TABLE_INPUTS},
        records=records(*TABLE_INPUTS),
    output:
        tables=dataset_files(),
        annotations="{run}/dataset/annotations.tsv.gz",
        parts=multiext("{run}/dataset/", "embeddings.npy", "scaling.npz"),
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
                **{key: config["data"][key] for key in ("columns", "min_match")},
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
