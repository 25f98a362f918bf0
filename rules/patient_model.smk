rule patient_model:
    input:
        dataset=dataset_files(),
        described=rules.cohort.output.described,
        hierarchy=rules.hierarchy.output.edges,
        scores="{run}/scores/bayesian.valid.npz",
        weights="{run}/training/bayesian.safetensors",
        record="{run}/training/bayesian.json",
        inputs=records(*INPUTS.kinds),
    output:
        folder=directory("{run}/model"),
    log:
        "{run}/logs/patient_model.log",
    benchmark:
        "{run}/benchmarks/patient_model.tsv"
    conda:
        "../envs/metrics.yaml"
    threads: 1
    resources:
        mem_mb=STREAMING_MEMORY,
        runtime=scaled(10),
    params:
        ontotail=ontotail,
        dataset=input_folder("dataset"),
        settings=lambda wildcards: json.dumps(
            {
                **model_card(wildcards),
                "simulated": bool(SIMULATED),
                "cohort": {key: COHORT[key] for key in TIMELINE_SETTINGS},
            }
        ),
        code=code("patient_model", "report/templates/card.md"),
    shell:
        r"""
        {params.ontotail} patient_model \
            --dataset {params.dataset:q} \
            --hierarchy {input.hierarchy:q} \
            --scores {input.scores:q} \
            --weights {input.weights:q} \
            --inputs {input.inputs:q} \
            --settings {params.settings:q} \
            --folder {output.folder:q} \
            2>&1 | tee {log:q}
        """
