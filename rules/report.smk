# Render a run, or the mean of several.
#
# In:  TREE/tables/, and the data set and training records of its (first) run
# Out: TREE/figures/, TREE/tables/table{1,2}.{tsv,md,tex}, TREE/report.html

FIGURES = ["figure1_subgraph", "figure3_binned", "figure4_frequency", "learning_curves"]
FIGURES += ["reliability"] + ["by_identity"] * PROTEIN + ["figure2_timeline"] * DISEASE
FIGURES += ["precision_recall"] if CORRECTED else []
SHOWN = TABLES + TWO_STAGE_TABLES
DRAWN = [
    name for name in SHOWN if name in ("binned", "identity", "reliability", "precision_recall")
]
MONTHS = DISEASE and [config["cohort"][key] for key in ("history_months", "label_months")]


rule figures:
    input:
        dataset=lambda wildcards: dataset_files(first_run(wildcards)),
        trainings=training_records,
        tables=collect("{{tree}}/tables/{table}.tsv", table=DRAWN),
    output:
        pdf=collect("{{tree}}/figures/{name}.pdf", name=FIGURES),
        png=[shown(f"{{tree}}/figures/{name}.png", "Figures") for name in FIGURES],
    log:
        "{tree}/logs/figures.log",
    benchmark:
        "{tree}/benchmarks/figures.tsv"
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
        folder=output_folder,
        settings=lambda wildcards: json.dumps(
            config["report"] | {"note": data_note(config), "months": MONTHS}
        ),
        code=code("figures"),
    shell:
        r"""
        {params.ontotail} figures \
            --dataset {params.dataset:q} \
            --trainings {input.trainings:q} \
            --tables {input.tables:q} \
            --settings {params.settings:q} \
            --folder {params.folder:q} \
            2>&1 | tee {log:q}
        """


rule typeset:
    input:
        binned="{tree}/tables/binned.tsv",
        micro="{tree}/tables/micro.tsv",
    output:
        tsv=[shown(f"{{tree}}/tables/table{n}.tsv", "Tables") for n in (1, 2)],
        text=collect("{{tree}}/tables/table{n}.{form}", n=(1, 2), form=("md", "tex")),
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
        folder=output_folder,
        code=code("typeset"),
    shell:
        r"""
        {params.ontotail} typeset \
            --binned {input.binned:q} \
            --micro {input.micro:q} \
            --folder {params.folder:q} \
            2>&1 | tee {log:q}
        """


rule page:
    input:
        tables=collect("{{tree}}/tables/{table}.tsv", table=SHOWN),
        figures=collect("{{tree}}/figures/{name}.png", name=FIGURES),
        summary=lambda wildcards: f"{first_run(wildcards)}/dataset/summary.tsv",
        provenance="{tree}/provenance.json",
    output:
        page=shown("{tree}/report.html", "Report"),
    log:
        "{tree}/logs/page.log",
    benchmark:
        "{tree}/benchmarks/page.tsv"
    localrule: True
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=scaled(300, 20),
        runtime=scaled(5),
    params:
        ontotail=ontotail,
        code=code("report", "report/templates/*"),
    shell:
        r"""
        {params.ontotail} report \
            --tables {input.tables:q} \
            --figures {input.figures:q} \
            --summary {input.summary:q} \
            --provenance {input.provenance:q} \
            --page {output.page:q} \
            2>&1 | tee {log:q}
        """
