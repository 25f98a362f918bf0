# Stage II and local precision rates, for each model in `two_stage.models`.
#
# In:  RUN/dataset/, RUN/scores/MODEL.{valid,test}.npz
# Out: RUN/two_stage/MODEL.labels.tsv.gz   each test instance's likeliest consistent labels
#      RUN/two_stage/MODEL.rates.npz       its test scores as local precision rates
#      RUN/tables/{calls,rates,precision_recall}.tsv

TWO_STAGE = {key: value for key, value in config["two_stage"].items() if key != "models"}
TWO_STAGE_MEMORY = STREAMING_MEMORY if DISEASE else EVALUATION_MEMORY


rule correct:
    input:
        dataset=dataset_files(),
        valid="{run}/scores/{model}.valid.npz",
        test="{run}/scores/{model}.test.npz",
    output:
        calls="{run}/two_stage/shards/{model}/{shard}.npz",
    log:
        "{run}/logs/correct/{model}/{shard}.log",
    benchmark:
        "{run}/benchmarks/correct/{model}/{shard}.tsv"
    conda:
        "../envs/metrics.yaml"
    threads: 1
    resources:
        mem_mb=TWO_STAGE_MEMORY,
        runtime=scaled(20, 0.2 / TWO_STAGE["shards"]),
    params:
        ontotail=ontotail,
        dataset=input_folder("dataset"),
        settings=lambda wildcards: json.dumps(TWO_STAGE | {"shard": int(wildcards.shard)}),
        code=code("correct"),
    shell:
        r"""
        {params.ontotail} correct \
            --dataset {params.dataset:q} \
            --valid {input.valid:q} \
            --test {input.test:q} \
            --settings {params.settings:q} \
            --calls {output.calls:q} \
            2>&1 | tee {log:q}
        """


rule rates:
    input:
        dataset=dataset_files(),
        valid="{run}/scores/{model}.valid.npz",
        test="{run}/scores/{model}.test.npz",
    output:
        rates="{run}/two_stage/{model}.rates.npz",
    log:
        "{run}/logs/rates/{model}.log",
    benchmark:
        "{run}/benchmarks/rates/{model}.tsv"
    conda:
        "../envs/metrics.yaml"
    threads: 1
    resources:
        mem_mb=TWO_STAGE_MEMORY,
        runtime=scaled(5, 0.02),
    params:
        ontotail=ontotail,
        dataset=input_folder("dataset"),
        code=code("rates"),
    shell:
        r"""
        {params.ontotail} rates \
            --dataset {params.dataset:q} \
            --valid {input.valid:q} \
            --test {input.test:q} \
            --rates {output.rates:q} \
            2>&1 | tee {log:q}
        """


if CORRECTED:

    rule two_stage:
        input:
            dataset=dataset_files(),
            scores=collect("{{run}}/scores/{model}.test.npz", model=CORRECTED),
            rates=collect("{{run}}/two_stage/{model}.rates.npz", model=CORRECTED),
            shards=collect(
                "{{run}}/two_stage/shards/{model}/{shard}.npz",
                model=CORRECTED,
                shard=range(TWO_STAGE["shards"]),
            ),
        output:
            tables=collect("{{run}}/tables/{table}.tsv", table=TWO_STAGE_TABLES),
            labels=collect("{{run}}/two_stage/{model}.labels.tsv.gz", model=CORRECTED),
        log:
            "{run}/logs/two_stage.log",
        benchmark:
            "{run}/benchmarks/two_stage.tsv"
        conda:
            "../envs/metrics.yaml"
        threads: 1
        resources:
            mem_mb=TWO_STAGE_MEMORY,
            runtime=scaled(5, 0.02),
        params:
            ontotail=ontotail,
            dataset=input_folder("dataset"),
            samples=config["evaluate"]["bootstrap_samples"],
            seed=lambda wildcards: RUNS[wildcards.run],
            code=code("two_stage"),
        shell:
            r"""
            {params.ontotail} two_stage \
                --dataset {params.dataset:q} \
                --scores {input.scores:q} \
                --rates {input.rates:q} \
                --shards {input.shards:q} \
                --samples {params.samples:q} \
                --seed {params.seed:q} \
                --labels {output.labels:q} \
                --tables {output.tables:q} \
                2>&1 | tee {log:q}
            """
