# Fit each method in `models` as parallel jobs: networks in `train`, all others in `fit`.
#
# In:  RUN/dataset/
# Out: RUN/scores/MODEL.{valid,test}.npz
#      RUN/training/MODEL.json          the predictor: settings, fitted values, any learning curve
#      RUN/training/MODEL.safetensors   its arrays, such as a network's weights


rule fit:
    input:
        dataset=dataset_files(),
        inputs=method_inputs,
        members=member_scores,
        like=first_training,
    output:
        scores=multiext("{run}/scores/{model}", ".valid.npz", ".test.npz"),
        record="{run}/training/{model}.json",
        arrays="{run}/training/{model}.safetensors",
    log:
        "{run}/logs/fit/{model}.log",
    benchmark:
        "{run}/benchmarks/fit/{model}.tsv"
    wildcard_constraints:
        model=one_of(name for name in METHODS if not METHODS[name].network),
    conda:
        "../envs/metrics.yaml"
    threads: 8 if TASK.sharded else 1
    resources:
        mem_mb=method_memory(700),
        runtime=scaled(180, 0.01) if TASK.sharded else scaled(10, 0.05),
    params:
        ontotail=ontotail,
        dataset=input_folder("dataset"),
        job=job_json,
        inferred=lambda wildcards: inferred_folder(METHODS[wildcards.model].inputs),
    shell:
        r"""
        {params.ontotail} fit \
            --dataset {params.dataset:q} \
            --job {params.job:q} \
            --members {input.members:q} \
            --like {input.like:q} \
            --inferred {params.inferred:q} \
            --scores {output.scores:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """


# One thread: heads, seeds and trials are parallel already, and the result of floating-point
# sums depends on the thread count. `--set-threads train=4` overrides it.
rule train:
    input:
        dataset=dataset_files(),
        inputs=method_inputs,
        chosen=grid_choice,
        like=first_training,
    output:
        scores=multiext("{run}/scores/{model}", ".valid.npz", ".test.npz"),
        record="{run}/training/{model}.json",
        weights="{run}/training/{model}.safetensors",
    log:
        "{run}/logs/train/{model}.log",
    benchmark:
        "{run}/benchmarks/train/{model}.tsv"
    wildcard_constraints:
        model=one_of(name for name in METHODS if METHODS[name].network),
    # The longest jobs start first.
    priority: 5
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
        inferred=lambda wildcards: inferred_folder(METHODS[wildcards.model].inputs),
        checkpoint=checkpoint_file,
    shell:
        r"""
        {params.ontotail} fit \
            --dataset {params.dataset:q} \
            --job {params.job:q} \
            --chosen {input.chosen:q} \
            --like {input.like:q} \
            --inferred {params.inferred:q} \
            --checkpoint {params.checkpoint:q} \
            --scores {output.scores:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """
