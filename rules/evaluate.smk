# Measure each model on the test set.
#
# In:  RUN/dataset/, RUN/scores/MODEL.test.npz
# Out: RUN/tables/TABLE.tsv
#      results/tables/ with their mean and spread, if `seed` is a list

TABLES = ["binned", "micro", "calibration", "reliability", "differences", "terms"]
TABLES += ["cafa"] * (not TASK.sharded) + ["identity"] * TASK.aligned
BY_ORGANISM = config["split"]["method"] == "species"
TABLES += ["organisms"] * BY_ORGANISM + ["first_diagnoses"] * TASK.sharded
TWO_STAGE_TABLES = ["calls", "rates", "precision_recall"] if CORRECTED else []
EVALUATION_MEMORY = scaled(500 + config["evaluate"]["bootstrap_samples"], 12)


rule evaluate:
    input:
        dataset=dataset_files(),
        identity="{run}/dataset/identity.tsv" if TASK.aligned else [],
        shards=input_files("{run}", ["shards"] * TASK.sharded),
        organisms=input_files("{run}", ["taxa"] * BY_ORGANISM),
        scores="{run}/scores/{model}.test.npz",
    output:
        evaluation="{run}/evaluation/{model}.npz",
    log:
        "{run}/logs/evaluate/{model}.log",
    benchmark:
        "{run}/benchmarks/evaluate/{model}.tsv"
    conda:
        "../envs/metrics.yaml"
    threads: 1
    resources:
        mem_mb=STREAMING_MEMORY if TASK.sharded else EVALUATION_MEMORY,
        runtime=scaled(5, 0.02),
    params:
        ontotail=ontotail,
        dataset=input_folder("dataset"),
        samples=config["evaluate"]["bootstrap_samples"],
        seed=lambda wildcards: RUNS[wildcards.run],
        code=code("evaluate"),
    shell:
        r"""
        {params.ontotail} evaluate \
            --dataset {params.dataset:q} \
            --identity {input.identity:q} \
            --organisms {input.organisms:q} \
            --shards {input.shards:q} \
            --scores {input.scores:q} \
            --samples {params.samples:q} \
            --seed {params.seed:q} \
            --evaluation {output.evaluation:q} \
            2>&1 | tee {log:q}
        """


rule tables:
    input:
        dataset=dataset_files(),
        evaluations=collect("{{run}}/evaluation/{model}.npz", model=EVALUATED),
    output:
        tables=collect("{{run}}/tables/{table}.tsv", table=TABLES),
        record="{run}/evaluation/software.json",
    log:
        "{run}/logs/tables.log",
    benchmark:
        "{run}/benchmarks/tables.tsv"
    localrule: True
    conda:
        "../envs/metrics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(500, 60),
        runtime=scaled(5, 0.02),
    params:
        ontotail=ontotail,
        dataset=input_folder("dataset"),
        folder=output_folder,
        models=EVALUATED,
        names=TABLES,
        code=code("tables"),
    shell:
        r"""
        {params.ontotail} tables \
            --dataset {params.dataset:q} \
            --evaluations {input.evaluations:q} \
            --names {params.names:q} \
            --folder {params.folder:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """


rule across_seeds:
    input:
        tables=collect("{run}/tables/{{table}}.tsv", run=RUNS),
    output:
        mean="results/tables/{table}.tsv",
    log:
        "results/logs/across_seeds/{table}.log",
    benchmark:
        "results/benchmarks/across_seeds/{table}.tsv"
    wildcard_constraints:
        table=one_of([] if "results" in RUNS else TABLES + TWO_STAGE_TABLES),
    localrule: True
    conda:
        "../envs/metrics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(400, 10),
        runtime=scaled(5),
    params:
        ontotail=ontotail,
        code=code("across_seeds"),
    shell:
        r"""
        {params.ontotail} across_seeds \
            --tables {input.tables:q} \
            --mean {output.mean:q} \
            2>&1 | tee {log:q}
        """
