# Search each shard of a proteome against a model's donors, as the model's own search was made.
#
# In:  results/predictions/shards/NAME/PART.fasta, and the model
# Out: results/predictions/shards/NAME/PART.TOOL.tsv.gz

DONORS = "results/predictions/donors"


rule donors:
    input:
        model=MODEL,
    output:
        fasta=f"{DONORS}/proteins.fasta",
    log:
        "results/logs/donors.log",
    benchmark:
        "results/benchmarks/donors.tsv"
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(300, 10),
        runtime=scaled(5, 0.01),
    params:
        ontotail=ontotail,
        sequences=lambda wildcards, input: f"{input.model}/donors.parquet",
        tool=USED["search"]["tool"],
        checksum=USED["sha256"],
        code=code("queries"),
    shell:
        r"""
        {params.ontotail} queries \
            --sequences={params.sequences:q} \
            --tool {params.tool:q} \
            --fasta {output.fasta:q} \
            2>&1 | tee {log:q}
        """


use rule blast_database as donor_database with:
    input:
        fasta=rules.donors.output.fasta,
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
        queries=f"{PART}/{{part}}.fasta",
        subjects=rules.donors.output.fasta,
        database=f"{DONORS}/database",
        done=f"{DONORS}/database.done",
    output:
        hits=f"{PART}/{{part}}.blast.tsv.gz",
    log:
        "results/logs/proteome_blast/{proteome}/{part}.log",
    benchmark:
        "results/benchmarks/proteome_blast/{proteome}/{part}.tsv"
    params:
        options=aligner_options("blast", USED["search"]["max_evalue"], USED["search"].get("cap")),


use rule diamond as proteome_diamond with:
    input:
        queries=f"{PART}/{{part}}.fasta",
        subjects=rules.donors.output.fasta,
    output:
        hits=f"{PART}/{{part}}.diamond.tsv.gz",
    log:
        "results/logs/proteome_diamond/{proteome}/{part}.log",
    benchmark:
        "results/benchmarks/proteome_diamond/{proteome}/{part}.tsv"
    threads: 1
    params:
        options=aligner_options("diamond", USED["search"]["max_evalue"], USED["search"].get("cap")),
