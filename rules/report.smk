# Render a run, or the mean of several.
#
# In:  TREE/tables/, and the data set and training records of its (first) run
# Out: TREE/figures/, TREE/report.html

SHOWN = TABLES + TWO_STAGE_TABLES
FIGURE_OF = {
    "binned": "figure3_binned",
    "identity": "by_identity",
    "reliability": "reliability",
    "precision_recall": "precision_recall",
}
DRAWN = [table for table in SHOWN if table in FIGURE_OF]
FIGURES = ["figure1_subgraph", "figure4_frequency", "curves", "learning_curves"]
FIGURES += [FIGURE_OF[table] for table in DRAWN] + (["figure2_timeline"] if TASK.sharded else [])


include: "manuscript.smk"


rule figures:
    input:
        dataset=lambda wildcards: dataset_files(first_run(wildcards)),
        trainings=training_records,
        tables=collect("{{tree}}/tables/{table}.tsv", table=DRAWN),
        curves=lambda wildcards: f"{first_run(wildcards)}/tables/curves.tsv",
        cohort=cohort_record,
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
            config["report"]
            | {"note": data_note(config), "history_months": config["cohort"]["history_months"]}
        ),
        code=code("figures"),
    shell:
        r"""
        {params.ontotail} figures \
            --dataset {params.dataset:q} \
            --trainings {input.trainings:q} \
            --tables {input.tables:q} {input.curves:q} \
            --cohort {input.cohort:q} \
            --settings {params.settings:q} \
            --folder {params.folder:q} \
            2>&1 | tee {log:q}
        """


rule page:
    input:
        tables=collect("{{tree}}/tables/{table}.tsv", table=SHOWN),
        figures=collect("{{tree}}/figures/{name}.png", name=FIGURES),
        summary=lambda wildcards: f"{first_run(wildcards)}/dataset/summary.tsv",
        provenance="{tree}/provenance.json",
        cohort=cohort_record,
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
            --cohort {input.cohort:q} \
            --page {output.page:q} \
            2>&1 | tee {log:q}
        """
