# BLAST and DIAMOND, with the same columns out.
#
# In:  results/search/SEARCH/SUBJECTS.fasta, results/search/SEARCH/queries/SUBJECTS-SHARD.fasta
# Out: results/search/SEARCH/hits/SUBJECTS-SHARD.tsv.gz, results/search/SEARCH/version.txt
#
# An empty FASTA file means that the store has these hits, so there is nothing to align.
# Hits go through gzip, which fails on a full disk and whose checksum shows a file that was cut.
# They get their name only once whole: Snakemake can miss a job that is killed as it starts.
# Paths stay relative, since BLAST cannot open a database with a space in its path.


wildcard_constraints:
    search=one_of(SEARCHES),
    subjects="all|new",


rule aligner_version:
    input:
        # Asked again for each new search, since the store keeps each version's hits apart.
        "results/proteins/sequences.parquet",
    output:
        version="results/search/{search}/version.txt",
    log:
        "results/logs/aligner_version/{search}.log",
    benchmark:
        "results/benchmarks/aligner_version/{search}.tsv"
    localrule: True
    conda:
        lambda wildcards: aligner_env(SEARCHES[wildcards.search]["tool"])
    threads: 1
    resources:
        mem_mb=scaled(200),
        runtime=scaled(5),
    params:
        command=lambda wildcards: (
            "blastp -version" if wildcards.search == "blast" else "diamond --version"
        ),
    shell:
        r"""
        {params.command} 2>&1 >{output.version:q}.partial | tee {log:q}
        mv {output.version:q}.partial {output.version:q}
        """


rule blast_database:
    input:
        fasta="results/search/blast/{subjects}.fasta",
    output:
        database=directory("results/search/blast/{subjects}.database"),
        # Written last, so it shows that the database is whole.
        done="results/search/blast/{subjects}.done",
    log:
        "results/logs/blast_database/{subjects}.log",
    benchmark:
        "results/benchmarks/blast_database/{subjects}.tsv"
    localrule: True
    conda:
        aligner_env("blast")
    threads: 1
    resources:
        mem_mb=scaled(200, 5),
        runtime=scaled(5, 0.01),
    shell:
        r"""
        mkdir -p {output.database:q}
        test ! -s {input.fasta:q} || makeblastdb \
            -in {input.fasta:q} \
            -dbtype prot \
            -out {output.database:q}/proteins \
            2>&1 | tee {log:q}
        touch {output.done:q}
        """


rule blast:
    input:
        queries="results/search/blast/queries/{subjects}-{shard}.fasta",
        subjects="results/search/blast/{subjects}.fasta",
        database="results/search/blast/{subjects}.database",
        done="results/search/blast/{subjects}.done",
    output:
        hits="results/search/blast/hits/{subjects}-{shard}.tsv.gz",
    log:
        "results/logs/blast/{subjects}-{shard}.log",
    benchmark:
        "results/benchmarks/blast/{subjects}-{shard}.tsv"
    conda:
        aligner_env("blast")
    threads: 1
    resources:
        mem_mb=scaled(600, 30),
        runtime=search_minutes(4),
    params:
        options=aligner_options(**SEARCHES[TOOL] | {"tool": "blast"}),
    shell:
        r"""
        trap "rm -f {output.hits:q}.partial" EXIT
        (test ! -s {input.queries:q} || blastp \
            -query {input.queries:q} \
            -db {input.database:q}/proteins \
            {params.options:q} \
            -num_threads {threads}) \
            2>{log:q} | gzip -n >{output.hits:q}.partial
        mv {output.hits:q}.partial {output.hits:q}
        """


rule diamond:
    input:
        queries="results/search/{search}/queries/{subjects}-{shard}.fasta",
        subjects="results/search/{search}/{subjects}.fasta",
    output:
        hits="results/search/{search,diamond|inferred}/hits/{subjects}-{shard}.tsv.gz",
    log:
        "results/logs/{search}/{subjects}-{shard}.log",
    benchmark:
        "results/benchmarks/{search}/{subjects}-{shard}.tsv"
    conda:
        aligner_env("diamond")
    threads: 8
    resources:
        mem_mb=growing(
            lambda input: 1000 + 100 * size_mb([input.queries]) + 12 * size_mb([input.subjects])
        ),
        runtime=search_minutes(0.1),
    params:
        options=lambda wildcards: aligner_options(**SEARCHES[wildcards.search]),
    shell:
        r"""
        trap "rm -f {output.hits:q}.partial" EXIT
        (test ! -s {input.queries:q} || diamond blastp \
            --query {input.queries:q} \
            --db {input.subjects:q} \
            {params.options:q} \
            --threads {threads} \
            --tmpdir {resources.tmpdir:q}) \
            2>{log:q} | gzip -1n >{output.hits:q}.partial
        mv {output.hits:q}.partial {output.hits:q}
        """
