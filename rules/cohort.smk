# Split the patients, choose the labels and features, and featurise each shard.
#
# In:  results/patients/
# Out: RUN/dataset/
#      RUN/meds/MODEL.parquet, on request

COHORT_SETTINGS = ["labels", "label_months", "enrolment", "training_share", "target_depth"]


rule cohort:
    input:
        timelines=collect(rules.timelines.output.timelines, shard=PATIENT_SHARDS),
        records=collect(rules.timelines.output.record, shard=PATIENT_SHARDS),
        survey=TASK_RECORD,
        split=source("split"),
        split_record=records("split"),
        hierarchy=rules.hierarchy.output.edges,
    output:
        tables=dataset_files(),
        annotations="{run}/dataset/annotations.tsv.gz",
        summary="{run}/dataset/summary.tsv",
        described="{run}/dataset/shards.json",
        splits="{run}/dataset/splits.npz",
    log:
        "{run}/logs/cohort.log",
    benchmark:
        "{run}/benchmarks/cohort.tsv"
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1200, 2),
        runtime=scaled(10, 0.03),
    params:
        ontotail=ontotail,
        folder=output_folder,
        settings=lambda wildcards: json.dumps(
            {
                "seed": RUNS[wildcards.run],
                "bins": len(COHORT["history_months"]),
                "min_positives": config["labels"]["min_positives"],
                **{key: config["split"][key] for key in ("valid", "test")},
                "min_match": config["data"]["min_match"],
                **{key: COHORT[key] for key in COHORT_SETTINGS},
            }
        ),
        code=code("cohort"),
    shell:
        r"""
        {params.ontotail} cohort \
            --timelines {input.timelines:q} \
            --records {input.records:q} \
            --survey {input.survey:q} \
            --split {input.split:q} \
            --hierarchy {input.hierarchy:q} \
            --settings {params.settings:q} \
            --folder {params.folder:q} \
            2>&1 | tee {log:q}
        """


rule featurise:
    input:
        timelines=rules.timelines.output.timelines,
        hierarchy=rules.hierarchy.output.edges,
        described=rules.cohort.output.described,
        splits=rules.cohort.output.splits,
    output:
        shard="{run}/dataset/shards/{shard}.npz",
    log:
        "{run}/logs/featurise/{shard}.log",
    benchmark:
        "{run}/benchmarks/featurise/{shard}.tsv"
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=growing(lambda input: 800 + 30 * size_mb([input.timelines, input.hierarchy])),
        runtime=scaled(5, 0.02),
    params:
        ontotail=ontotail,
        code=code("featurise"),
    shell:
        r"""
        {params.ontotail} featurise \
            --timelines {input.timelines:q} \
            --hierarchy {input.hierarchy:q} \
            --described {input.described:q} \
            --splits {input.splits:q} \
            --shard {output.shard:q} \
            2>&1 | tee {log:q}
        """


# On request only, since it has a row for each test patient and label.
rule meds:
    input:
        dataset=dataset_files(),
        timelines=collect(rules.timelines.output.timelines, shard=PATIENT_SHARDS),
        scores="{run}/scores/{model}.test.npz",
    output:
        predictions="{run}/meds/{model}.parquet",
    log:
        "{run}/logs/meds/{model}.log",
    benchmark:
        "{run}/benchmarks/meds/{model}.tsv"
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=STREAMING_MEMORY,
        runtime=scaled(10, 0.05),
    params:
        ontotail=ontotail,
        dataset=input_folder("dataset"),
        code=code("meds"),
    shell:
        r"""
        {params.ontotail} meds \
            --dataset {params.dataset:q} \
            --timelines {input.timelines:q} \
            --scores {input.scores:q} \
            --predictions {output.predictions:q} \
            2>&1 | tee {log:q}
        """
