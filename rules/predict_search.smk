# Search each shard of a proteome against a model's donors, as the model's own searches were made.
# SEARCH is blast or diamond, and inferred if the model has inferred donors.
#
# In:  results/predictions/shards/NAME/PART.SEARCH.fasta, and the model
# Out: results/predictions/shards/NAME/PART.SEARCH.tsv.gz
#      results/predictions/donors/SEARCH.npz   which donors have each of the subjects' sequences
#      results/predictions/shards/NAME/clade.json   the clade that the hits point to


rule donor_sequences:
    input:
        model=MODEL,
    output:
        fasta=f"{DONORS}/{{against}}.fasta",
        distinct=f"{DONORS}/{{against}}.npz",
    log:
        "results/logs/donor_sequences/{against}.log",
    benchmark:
        "results/benchmarks/donor_sequences/{against}.tsv"
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(300, 4),
        runtime=scaled(5, 0.01),
    params:
        ontotail=ontotail,
        donors=lambda wildcards, input: os.path.join(
            input.model,
            "inferred.parquet" if wildcards.against == "inferred" else "donors.parquet",
        ),
        tool=lambda wildcards: MODEL_SEARCHES[wildcards.against]["tool"],
        checksum=USED["sha256"],
        code=code("subjects"),
    shell:
        r"""
        {params.ontotail} subjects \
            --donors={params.donors:q} \
            --tool {params.tool:q} \
            --fasta {output.fasta:q} \
            --distinct {output.distinct:q} \
            2>&1 | tee {log:q}
        """


use rule blast_database as donor_database with:
    input:
        fasta=f"{DONORS}/blast.fasta",
    output:
        database=directory(f"{DONORS}/database"),
        done=f"{DONORS}/database.done",
    log:
        "results/logs/donor_database.log",
    benchmark:
        "results/benchmarks/donor_database.tsv"
    localrule: True


use rule blast as proteome_blast with:
    input:
        queries=f"{PART}/{{part}}.blast.fasta",
        subjects=f"{DONORS}/blast.fasta",
        database=f"{DONORS}/database",
        done=f"{DONORS}/database.done",
    output:
        hits=f"{PART}/{{part}}.blast.tsv.gz",
    log:
        "results/logs/proteome_blast/{proteome}/{part}.log",
    benchmark:
        "results/benchmarks/proteome_blast/{proteome}/{part}.tsv"
    params:
        options=lambda wildcards: aligner_options(**MODEL_SEARCHES["blast"]),


use rule diamond as proteome_diamond with:
    input:
        queries=f"{PART}/{{part}}.{{against}}.fasta",
        subjects=f"{DONORS}/{{against}}.fasta",
    output:
        hits=f"{PART}/{{part}}.{{against,diamond|inferred}}.tsv.gz",
    log:
        "results/logs/proteome_diamond/{proteome}/{part}.{against}.log",
    benchmark:
        "results/benchmarks/proteome_diamond/{proteome}/{part}.{against}.tsv"
    threads: 1
    params:
        options=lambda wildcards: aligner_options(**MODEL_SEARCHES[wildcards.against]),


# One answer for the whole proteome, so that no protein's scores depend on its shard.
rule clade:
    input:
        model=MODEL,
        sequences=rules.proteome.output.sequences,
        aligned=[f"{PART}/{part}.{MODEL_TOOL}.tsv.gz" for part in PARTS],
        subjects=f"{DONORS}/{MODEL_TOOL}.npz",
    output:
        clade=f"{PART}/clade.json",
    log:
        "results/logs/clade/{proteome}.log",
    benchmark:
        "results/benchmarks/clade/{proteome}.tsv"
    conda:
        "../envs/model.yaml"
    threads: 1
    resources:
        mem_mb=growing(
            lambda input: 800 + 3 * model_mb(input) + 10 * size_mb(input.aligned) / len(PARTS)
        ),
        runtime=scaled(5, 0.01),
    params:
        ontotail=ontotail,
        taxon=lambda wildcards: PREDICT["taxa"].get(wildcards.proteome, []),
        checksum=USED["sha256"],
        code=code("clade"),
    shell:
        r"""
        {params.ontotail} clade \
            --model={input.model:q} \
            --sequences {input.sequences:q} \
            --aligned {input.aligned:q} \
            --subjects {input.subjects:q} \
            --taxon {params.taxon} \
            --clade {output.clade:q} \
            2>&1 | tee {log:q}
        """
