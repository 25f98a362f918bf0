# Align all annotated proteins against each other, once for every seed and split.
#
# In:  results/proteins/sequences.parquet
# Out: results/search/TOOL/hits.parquet   every hit, best first
#      RUN/dataset/hits.parquet           those whose subject is a training protein
#      RUN/dataset/identity.tsv           each protein's to the nearest training protein
#
# The hits that are left are those of a search against the training set alone. The aligners' own
# rules are in aligners.smk.

SHARDS = {"blast": config["search"]["shards"], "diamond": 1}


rule subjects:
    input:
        sequences="results/proteins/sequences.parquet",
    output:
        fasta="results/search/{tool}/proteins.fasta",
    log:
        "results/logs/subjects/{tool}.log",
    benchmark:
        "results/benchmarks/subjects/{tool}.tsv"
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(300, 10),
        runtime=scaled(5, 0.01),
    params:
        ontotail=ontotail,
        sequences=lambda wildcards, input: input.sequences,
        tool="{tool}",
        code=code("queries"),
    shell:
        r"""
        {params.ontotail} queries \
            --sequences={params.sequences:q} \
            --tool {params.tool:q} \
            --shards {output:q} \
            2>&1 | tee {log:q}
        """


use rule subjects as queries with:
    output:
        shards=collect("results/search/blast/queries/{shard}.fasta", shard=range(SHARDS["blast"])),
    log:
        "results/logs/queries.log",
    benchmark:
        "results/benchmarks/queries.tsv"
    localrule: True
    params:
        tool="blast",
        shards=SHARDS["blast"],


include: "aligners.smk"


rule hits:
    input:
        sequences="results/proteins/sequences.parquet",
        shards=lambda wildcards: collect(
            "results/search/{{tool}}/hits/{shard}.tsv.gz",
            shard=range(SHARDS[wildcards.tool]),
        ),
    output:
        hits="results/search/{tool}/hits.parquet",
    log:
        "results/logs/hits/{tool}.log",
    benchmark:
        "results/benchmarks/hits/{tool}.tsv"
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(400, 30),
        runtime=scaled(5, 0.02),
    params:
        ontotail=ontotail,
        code=code("hits"),
    shell:
        r"""
        {params.ontotail} hits \
            --sequences {input.sequences:q} \
            --shards {input.shards:q} \
            --hits {output.hits:q} \
            2>&1 | tee {log:q}
        """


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
        mem_mb=scaled(400, 40),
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
