# The grid search of the paper's Table 7, if `grid.enabled`: one job a trial.
#
# In:  RUN/dataset/
# Out: RUN/grid/MODEL.tsv    the trials, best first
#      RUN/grid/MODEL.json   the best one's settings, with which `train` fits the model
#
# A trial keeps no weights or scores: 225 of them would take tens of gigabytes.


rule trial:
    input:
        dataset=dataset_files(),
        inputs=method_inputs,
    output:
        record="{run}/grid/{model}/{trial}.json",
    log:
        "{run}/logs/trial/{model}/{trial}.log",
    benchmark:
        "{run}/benchmarks/trial/{model}/{trial}.tsv"
    conda:
        torch_env("train")
    threads: 1
    resources:
        mem_mb=method_memory(3000 if CUDA else 1200),
        runtime=training_minutes,
        gpu=int(CUDA),
    params:
        ontotail=ontotail,
        dataset=input_folder("dataset"),
        job=job_json,
        checkpoint=checkpoint_file,
    shell:
        r"""
        {params.ontotail} fit \
            --trial \
            --dataset {params.dataset:q} \
            --job {params.job:q} \
            --checkpoint {params.checkpoint:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """


rule choose:
    input:
        trials=lambda wildcards: collect(
            "{{run}}/grid/{{model}}/{trial}.json", trial=trials(config, wildcards.model)
        ),
    output:
        ranking="{run}/grid/{model}.tsv",
        chosen="{run}/grid/{model}.json",
    log:
        "{run}/logs/choose/{model}.log",
    benchmark:
        "{run}/benchmarks/choose/{model}.tsv"
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(300, 10),
        runtime=scaled(5),
    params:
        ontotail=ontotail,
        axes=lambda wildcards: list(next(iter(trials(config, wildcards.model).values()))),
        code=code("choose"),
    shell:
        r"""
        {params.ontotail} choose \
            --trials {input.trials:q} \
            --axes {params.axes:q} \
            --ranking {output.ranking:q} \
            --chosen {output.chosen:q} \
            2>&1 | tee {log:q}
        """
