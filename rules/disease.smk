# From patients' events to a data set in shards. No job holds more than one shard's events.
#
# In:  data.events, or simulated ones; perhaps index dates and further hierarchies
# Out: results/patients/   events and timelines by shard, shared by all seeds
#      RUN/dataset/        the tables, and shards/ with each patient's features and labels

COHORT = config["cohort"]
SIMULATED = config["data"]["simulated_patients"]
HIERARCHIES = [kind for kind in INPUTS.kinds if kind.startswith("hierarchy")]


wildcard_constraints:
    shard=r"\d+",


rule simulate:
    output:
        events="results/patients/simulated.parquet",
    log:
        "results/logs/simulate.log",
    benchmark:
        "results/benchmarks/simulate.tsv"
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(5 + (SIMULATED or 0) / 500_000),
    params:
        ontotail=ontotail,
        patients=SIMULATED,
        labels=COHORT["labels"] or "",
        code=code("simulate", "tasks/disease/*.gz"),
    shell:
        r"""
        {params.ontotail} simulate \
            --patients {params.patients:q} \
            --labels={params.labels:q} \
            --events {output.events:q} \
            2>&1 | tee {log:q}
        """


rule events:
    input:
        events=rules.simulate.output.events if SIMULATED else source("events"),
        index_dates=source("index_dates"),
        records=records("events", "index_dates"),
    output:
        shards=collect("results/patients/events/{shard}.parquet", shard=PATIENT_SHARDS),
        record=TASK_RECORD,
    log:
        "results/logs/events.log",
    benchmark:
        "results/benchmarks/events.tsv"
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(2500),
        runtime=scaled(10, 0.03),
    params:
        ontotail=ontotail,
        options=json.dumps(
            {
                "date_format": COHORT["date_format"],
                **{key: config["data"][key] for key in ("min_match", "columns")},
            }
        ),
        code=code("events", "tasks/disease/*.gz"),
    shell:
        r"""
        {params.ontotail} events \
            --events={input.events:q} \
            --index-dates {input.index_dates:q} \
            --options {params.options:q} \
            --shards {output.shards:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """


rule hierarchy:
    input:
        sources=[source(kind) for kind in HIERARCHIES],
        records=records(*HIERARCHIES),
    output:
        edges="results/patients/hierarchy.parquet",
    log:
        "results/logs/hierarchy.log",
    benchmark:
        "results/benchmarks/hierarchy.tsv"
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(2500 if HIERARCHIES else 600),
        runtime=scaled(5, 0.005),
    params:
        ontotail=ontotail,
        code=code("hierarchy", "tasks/disease/*.gz"),
    shell:
        r"""
        {params.ontotail} hierarchy \
            --sources {input.sources:q} \
            --edges {output.edges:q} \
            2>&1 | tee {log:q}
        """


rule timelines:
    input:
        events="results/patients/events/{shard}.parquet",
        survey=TASK_RECORD,
    output:
        timelines="results/patients/timelines/{shard}.npz",
        record="results/patients/timelines/{shard}.json",
    log:
        "results/logs/timelines/{shard}.log",
    benchmark:
        "results/benchmarks/timelines/{shard}.tsv"
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(600, 50),
        runtime=scaled(5, 0.05),
    params:
        ontotail=ontotail,
        cohort=json.dumps({key: COHORT[key] for key in [*TIMELINE_SETTINGS, "date_format"]}),
        code=code("timelines"),
    shell:
        r"""
        {params.ontotail} timelines \
            --events {input.events:q} \
            --survey {input.survey:q} \
            --cohort {params.cohort:q} \
            --timelines {output.timelines:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """


include: "cohort.smk"
