# BLAST and DIAMOND, with the same columns out.
#
# In:  results/search/TOOL/proteins.fasta, and BLAST's shards of it
# Out: results/search/TOOL/hits/SHARD.tsv.gz, results/search/TOOL/version.txt
#
# Hits go through gzip, which fails on a full disk and whose checksum shows a file that was cut.
# They get their name only once whole: Snakemake can miss a job that is killed as it starts.
# Paths stay relative, since BLAST cannot open a database with a space in its path.


rule blast_database:
    input:
        fasta="results/search/blast/proteins.fasta",
    output:
        database=directory("results/search/blast/database"),
        version="results/search/blast/version.txt",
    log:
        "results/logs/blast_database.log",
    benchmark:
        "results/benchmarks/blast_database.tsv"
    localrule: True
    conda:
        aligner_env("blast")
    threads: 1
    resources:
        mem_mb=scaled(200, 5),
        runtime=scaled(5, 0.01),
    shell:
        r"""
        makeblastdb \
            -in {input.fasta:q} \
            -dbtype prot \
            -out {output.database:q}/proteins \
            2>&1 | tee {log:q}
        blastp -version >{output.version:q}.partial
        mv {output.version:q}.partial {output.version:q}
        """


rule blast:
    input:
        queries="results/search/blast/queries/{shard}.fasta",
        subjects="results/search/blast/proteins.fasta",
        database="results/search/blast/database",
        # Written last, so it shows that the database is whole.
        version="results/search/blast/version.txt",
    output:
        hits="results/search/blast/hits/{shard}.tsv.gz",
    log:
        "results/logs/blast/{shard}.log",
    benchmark:
        "results/benchmarks/blast/{shard}.tsv"
    conda:
        aligner_env("blast")
    threads: 1
    resources:
        mem_mb=scaled(600, 30),
        runtime=search_minutes(4),
    params:
        options=aligner_options("blast", config["search"]["max_evalue"]),
    shell:
        r"""
        trap "rm -f {output.hits:q}.partial" EXIT
        blastp \
            -query {input.queries:q} \
            -db {input.database:q}/proteins \
            {params.options:q} \
            -num_threads {threads} \
            2>{log:q} | gzip -n >{output.hits:q}.partial
        mv {output.hits:q}.partial {output.hits:q}
        """


# One job: DIAMOND indexes the database anew in every call, and uses many threads well.
rule diamond:
    input:
        queries="results/search/diamond/proteins.fasta",
        subjects="results/search/diamond/proteins.fasta",
    output:
        hits="results/search/diamond/hits/0.tsv.gz",
        version="results/search/diamond/version.txt",
    log:
        "results/logs/diamond.log",
    benchmark:
        "results/benchmarks/diamond.tsv"
    conda:
        aligner_env("diamond")
    threads: 8
    resources:
        mem_mb=scaled(1000, 100),
        runtime=search_minutes(0.1),
    params:
        options=aligner_options("diamond", config["search"]["max_evalue"]),
    shell:
        r"""
        trap "rm -f {output.hits:q}.partial" EXIT
        diamond --version >{output.version:q}
        diamond blastp \
            --query {input.queries:q} \
            --db {input.subjects:q} \
            {params.options:q} \
            --threads {threads} \
            --tmpdir {resources.tmpdir:q} \
            2>{log:q} | gzip -n >{output.hits:q}.partial
        mv {output.hits:q}.partial {output.hits:q}
        """
