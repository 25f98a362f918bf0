# The inferred donors: proteins whose terms are evidence, and never truth.
#
# In:  data.inferred, or the download of all of Swiss-Prot
# Out: results/inferred/sequences.parquet   the donors, or an empty table if there are none
#      results/inferred/terms.npz           `carried`: their direct terms, donors x ontology
#      results/inferred/summary.tsv         what was dropped


rule inferred_donors:
    input:
        sequences=source(INPUTS.inferred),
        annotations=source("inferred-annotations"),
        ontology=source("ontology"),
        # Only for the number of terms where there are no donors, which spares reading the ontology.
        terms=[] if INPUTS.inferred else "results/proteins/terms.parquet",
        records=records(INPUTS.inferred, "inferred-annotations", "ontology"),
    output:
        sequences="results/inferred/sequences.parquet",
        terms="results/inferred/terms.npz",
        summary="results/inferred/summary.tsv",
    log:
        "results/logs/inferred_donors.log",
    benchmark:
        "results/benchmarks/inferred_donors.tsv"
    # Before the long search, so that a fault in these files shows at once.
    priority: 10
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=READING_MEMORY,
        runtime=scaled(5, 0.05),
    params:
        ontotail=ontotail,
        folder=output_folder,
        settings=json.dumps({"relations": RELATIONS, "min_match": MATCHING["min_match"]}),
        code=code("inferred"),
    shell:
        r"""
        {params.ontotail} inferred \
            --sequences {input.sequences:q} \
            --annotations {input.annotations:q} \
            --ontology={input.ontology:q} \
            --terms {input.terms:q} \
            --settings {params.settings:q} \
            --folder {params.folder:q} \
            2>&1 | tee {log:q}
        """
