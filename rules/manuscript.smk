# What a manuscript needs beside the figures.
#
# In:  TREE/tables/, RUN/scores/, RUN/dataset/
# Out: TREE/tables/NAME.{md,tex}, RUN/tables/curves.tsv, RUN/split/

from ontotail.report.names import Names

CAFA = ["cafa"] if "cafa" in TABLES else []
TYPESET = ["table1", "table2", *CAFA]
if len(EVALUATED) > 1:
    TYPESET += ["differences", *(f"{name}_differences" for name in CAFA)]


rule typeset:
    input:
        tables=collect(
            "{{tree}}/tables/{table}.tsv", table=["binned", "micro", "differences", *CAFA]
        ),
    output:
        tsv=[shown(f"{{tree}}/tables/table{n}.tsv", "Tables") for n in (1, 2)],
        text=collect("{{tree}}/tables/{name}.{form}", name=TYPESET, form=("md", "tex")),
    log:
        "{tree}/logs/typeset.log",
    benchmark:
        "{tree}/benchmarks/typeset.tsv"
    localrule: True
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=scaled(300),
        runtime=scaled(5),
    params:
        ontotail=ontotail,
        names=lambda wildcards: json.dumps(vars(Names.of(config))),
        folder=output_folder,
        code=code("typeset"),
    shell:
        r"""
        {params.ontotail} typeset \
            --tables {input.tables:q} \
            --names {params.names:q} \
            --folder {params.folder:q} \
            2>&1 | tee {log:q}
        """


rule curves:
    input:
        dataset=dataset_files(),
        scores=collect("{{run}}/scores/{model}.test.npz", model=EVALUATED),
    output:
        curves="{run}/tables/curves.tsv",
    log:
        "{run}/logs/curves.log",
    benchmark:
        "{run}/benchmarks/curves.tsv"
    conda:
        "../envs/metrics.yaml"
    threads: 1
    resources:
        mem_mb=STREAMING_MEMORY if TASK.sharded else EVALUATION_MEMORY,
        runtime=scaled(5, 0.02),
    params:
        ontotail=ontotail,
        dataset=input_folder("dataset"),
        code=code("curves"),
    shell:
        r"""
        {params.ontotail} curves \
            --dataset {params.dataset:q} \
            --scores {input.scores:q} \
            --curves {output.curves:q} \
            2>&1 | tee {log:q}
        """


rule split_files:
    input:
        dataset=dataset_files(),
        sequences="{run}/dataset/sequences.parquet",
    output:
        folder=directory("{run}/split"),
    log:
        "{run}/logs/split_files.log",
    benchmark:
        "{run}/benchmarks/split_files.tsv"
    localrule: True
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=scaled(500, 60),
        runtime=scaled(5, 0.02),
    params:
        ontotail=ontotail,
        dataset=input_folder("dataset"),
        code=code("split_files"),
    shell:
        r"""
        {params.ontotail} split_files \
            --dataset {params.dataset:q} \
            --folder {output.folder:q} \
            2>&1 | tee {log:q}
        """
