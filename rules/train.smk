# Fit each method in `models`, as parallel jobs.
#
# In:  RUN/dataset/
# Out: RUN/scores/MODEL.{valid,test}.npz
#      RUN/training/MODEL.json          settings, software and a network's learning curve
#      RUN/training/MODEL.safetensors   a network's weights

CUDA = config["train"]["device"] == "cuda"


rule baseline:
    input:
        dataset=dataset_files(),
        hits="{run}/dataset/hits.parquet",
    output:
        scores=multiext("{run}/scores/{model}", ".valid.npz", ".test.npz"),
        record="{run}/training/{model}.json",
    log:
        "{run}/logs/baseline/{model}.log",
    benchmark:
        "{run}/benchmarks/baseline/{model}.tsv"
    wildcard_constraints:
        model=one_of(name for name in METHODS if not METHODS[name].neural),
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(500, 60),
        runtime=scaled(5, 0.05),
    params:
        ontotail=ontotail,
        dataset=input_folder("dataset"),
        module=lambda wildcards: METHODS[wildcards.model].module,
        job=lambda wildcards: job(wildcards),
    shell:
        r"""
        {params.ontotail} fit \
            --dataset {params.dataset:q} \
            --module {params.module:q} \
            --job {params.job:q} \
            --scores {output.scores:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """


# One thread: heads, seeds and trials are parallel already, and the result of floating-point
# sums depends on the thread count. `--set-threads train=4` overrides it.
rule train:
    input:
        dataset=dataset_files(),
        hits="{run}/dataset/hits.parquet",
        sequences="{run}/dataset/sequences.parquet",
        chosen="{run}/grid/{model}.json" if config["grid"]["enabled"] else [],
    output:
        scores=multiext("{run}/scores/{model}", ".valid.npz", ".test.npz"),
        record="{run}/training/{model}.json",
        weights="{run}/training/{model}.safetensors",
    log:
        "{run}/logs/train/{model}.log",
    benchmark:
        "{run}/benchmarks/train/{model}.tsv"
    wildcard_constraints:
        model=one_of(name for name in METHODS if METHODS[name].neural),
    # The longest jobs start first.
    priority: 5
    conda:
        "../envs/train-cuda.yaml" if CUDA else "../envs/train.yaml"
    threads: 1
    resources:
        mem_mb=scaled(3000 if CUDA else 1200, 80),
        runtime=scaled(10, 2),
        gpu=int(CUDA),
    params:
        ontotail=ontotail,
        dataset=input_folder("dataset"),
        module=lambda wildcards: METHODS[wildcards.model].module,
        job=lambda wildcards: job(wildcards),
        checkpoint=checkpoint_file,
    shell:
        r"""
        {params.ontotail} fit \
            --dataset {params.dataset:q} \
            --module {params.module:q} \
            --job {params.job:q} \
            --chosen {input.chosen:q} \
            --checkpoint {params.checkpoint:q} \
            --scores {output.scores:q} \
            --weights {output.weights:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """
