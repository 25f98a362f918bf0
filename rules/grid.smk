# The grid search of the paper's Table 7, if `grid.enabled`: one job for each trial in each round.
#
# In:  RUN/dataset/
# Out: RUN/grid/MODEL.tsv    the trials, best first
#      RUN/grid/MODEL.json   the best one's settings, with which `train` fits the model
#
# In the first round, a job is named for its settings. In a later round it is named for its place
# in the round before, and goes on from the checkpoint that `promote` has moved there.

from ontotail.launch import grid


wildcard_constraints:
    round=r"\d+",


include: "grid_helpers.smk"


rule trial:
    input:
        dataset=dataset_files(),
        inputs=method_inputs,
        places=places_before,
    output:
        record="{run}/grid/{model}/round-{round}/{entry}.json",
    log:
        "{run}/logs/trial/{model}/round-{round}/{entry}.log",
    benchmark:
        "{run}/benchmarks/trial/{model}/round-{round}/{entry}.tsv"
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
        inferred=lambda wildcards: inferred_folder(METHODS[wildcards.model].inputs),
        job=trial_job,
        chosen=lambda wildcards, input: input.places and f"{input.places}/{wildcards.entry}.json",
        checkpoint=checkpoint_file,
    shell:
        r"""
        {params.ontotail} fit \
            --trial \
            --dataset {params.dataset:q} \
            --inferred {params.inferred:q} \
            --job {params.job:q} \
            --chosen {params.chosen:q} \
            --checkpoint {params.checkpoint:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """


rule promote:
    input:
        trials=trial_records,
    output:
        places=directory("{run}/grid/{model}/after-{round}"),
    log:
        "{run}/logs/promote/{model}/{round}.log",
    benchmark:
        "{run}/benchmarks/promote/{model}/{round}.tsv"
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(300, 10),
        runtime=scaled(5),
    params:
        ontotail=ontotail,
        axes=grid_axes,
        checkpoints=next_checkpoints,
        code=code("choose"),
    shell:
        r"""
        {params.ontotail} choose \
            --trials {input.trials:q} \
            --axes {params.axes:q} \
            --places {output.places:q} \
            --checkpoints {params.checkpoints:q} \
            2>&1 | tee {log:q}
        """


rule choose:
    input:
        trials=trial_records,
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
        axes=grid_axes,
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
