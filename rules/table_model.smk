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
