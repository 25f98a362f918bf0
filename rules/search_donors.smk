# Narrow the searches down to the donors that a split allows.
#
# In:  results/search/SEARCH/hits.parquet, and a data set
# Out: RUN/dataset/hits.parquet            the hits whose subject is a training protein
#      RUN/dataset/identity.tsv            each protein's identity to the nearest training protein
#      RUN/dataset/inferred_hits.parquet   the hits among inferred donors, less held-out proteins
#      RUN/dataset/inferred.npz            `twin`: the data set's row that each such donor repeats


rule training_hits:
    input:
        hits=f"results/search/{TOOL}/hits.parquet",
        instances="{run}/dataset/instances.tsv",
    output:
        kept="{run}/dataset/hits.parquet",
        identity="{run}/dataset/identity.tsv",
    log:
        "{run}/logs/training_hits.log",
    benchmark:
        "{run}/benchmarks/training_hits.tsv"
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(400, 20),
        runtime=scaled(5, 0.02),
    params:
        ontotail=ontotail,
        max_hits=config["search"]["max_hits"],
        code=code("training_hits"),
    shell:
        r"""
        {params.ontotail} training_hits \
            --hits {input.hits:q} \
            --instances {input.instances:q} \
            --max-hits {params.max_hits:q} \
            --kept {output.kept:q} \
            --identity {output.identity:q} \
            2>&1 | tee {log:q}
        """


rule inferred_hits:
    input:
        hits="results/search/inferred/hits.parquet" if INPUTS.inferred else [],
        donors="results/inferred/sequences.parquet" if INPUTS.inferred else [],
        instances="{run}/dataset/instances.tsv",
        sequences="{run}/dataset/sequences.parquet",
    output:
        kept="{run}/dataset/inferred_hits.parquet",
        twins="{run}/dataset/inferred.npz",
    log:
        "{run}/logs/inferred_hits.log",
    benchmark:
        "{run}/benchmarks/inferred_hits.tsv"
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(400, 8),
        runtime=scaled(5, 0.02),
    params:
        ontotail=ontotail,
        code=code("inferred_hits"),
    shell:
        r"""
        {params.ontotail} inferred_hits \
            --hits {input.hits:q} \
            --donors {input.donors:q} \
            --instances {input.instances:q} \
            --sequences {input.sequences:q} \
            --kept {output.kept:q} \
            --twins {output.twins:q} \
            2>&1 | tee {log:q}
        """
