# Stage II and local precision rates, for each model in `two_stage.models`.
#
# In:  RUN/dataset/, RUN/scores/MODEL.{valid,test}.npz
# Out: RUN/two_stage/MODEL.fitted.npz      what they learnt from the validation scores
#      RUN/two_stage/MODEL.rates.npz       the test scores as local precision rates
#      RUN/two_stage/MODEL.marginals.npz   and as Stage II's posterior marginals
#      RUN/two_stage/MODEL.labels.tsv.gz   each test instance's consistent labels
#      RUN/tables/{calls,rates,precision_recall}.tsv

TWO_STAGE = config["two_stage"]
TWO_STAGE_MEMORY = STREAMING_MEMORY if TASK.sharded else EVALUATION_MEMORY


rule rates:
    input:
        dataset=dataset_files(),
        valid="{run}/scores/{model}.valid.npz",
        test="{run}/scores/{model}.test.npz",
    output:
        fitted="{run}/two_stage/{model}.fitted.npz",
        rates="{run}/two_stage/{model}.rates.npz",
        marginals="{run}/two_stage/{model}.marginals.npz",
    log:
        "{run}/logs/rates/{model}.log",
    benchmark:
        "{run}/benchmarks/rates/{model}.tsv"
    conda:
        "../envs/metrics.yaml"
    threads: 1
    resources:
        mem_mb=TWO_STAGE_MEMORY,
        runtime=scaled(10, 0.05),
    params:
        ontotail=ontotail,
        dataset=input_folder("dataset"),
        threshold=TWO_STAGE["threshold"] or [],
        code=code("rates"),
    shell:
        r"""
        {params.ontotail} rates \
            --dataset {params.dataset:q} \
            --valid {input.valid:q} \
            --test {input.test:q} \
            --threshold {params.threshold:q} \
            --fitted {output.fitted:q} \
            --rates {output.rates:q} \
            --marginals {output.marginals:q} \
            2>&1 | tee {log:q}
        """


rule correct:
    input:
        fitted="{run}/two_stage/{model}.fitted.npz",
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
        mem_mb=scaled(3000) if TASK.sharded else EVALUATION_MEMORY,
        runtime=scaled(20, 0.2 / TWO_STAGE["shards"]),
    params:
        ontotail=ontotail,
        shards=TWO_STAGE["shards"],
        seconds=TWO_STAGE["time_limit"],
        code=code("correct"),
    shell:
        r"""
        {params.ontotail} correct \
            --fitted {input.fitted:q} \
            --test {input.test:q} \
            --shard {wildcards.shard:q} {params.shards:q} \
            --seconds {params.seconds:q} \
            --calls {output.calls:q} \
            2>&1 | tee {log:q}
        """


if CORRECTED:

    rule two_stage:
        input:
            dataset=dataset_files(),
            scores=collect("{{run}}/scores/{model}.test.npz", model=CORRECTED),
            fitted=collect("{{run}}/two_stage/{model}.fitted.npz", model=CORRECTED),
            rates=collect("{{run}}/two_stage/{model}.rates.npz", model=CORRECTED),
            marginals=collect("{{run}}/two_stage/{model}.marginals.npz", model=CORRECTED),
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
            output=TWO_STAGE["output"],
            samples=config["evaluate"]["bootstrap_samples"],
            seed=lambda wildcards: RUNS[wildcards.run],
            code=code("two_stage"),
        shell:
            r"""
            {params.ontotail} two_stage \
                --dataset {params.dataset:q} \
                --scores {input.scores:q} \
                --fitted {input.fitted:q} \
                --rates {input.rates:q} \
                --marginals {input.marginals:q} \
                --shards {input.shards:q} \
                --output {params.output:q} \
                --samples {params.samples:q} \
                --seed {params.seed:q} \
                --labels {output.labels:q} \
                --tables {output.tables:q} \
                2>&1 | tee {log:q}
            """
