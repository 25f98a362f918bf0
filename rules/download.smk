# Get and record the inputs. These rules are local, since compute nodes often have no internet.
#
# In:  a path, a URL or a release for each of sequences, annotations and ontology
# Out: results/inputs/KIND.json       source, release and SHA-256
#      results/inputs/KIND.download   the file, if it was not local


# No hash of the code: an upgrade must not swap the data for a newer "current" release.
rule download:
    output:
        file="results/inputs/{kind}.download",
        record="results/inputs/{kind}.json",
    log:
        "results/logs/download/{kind}.log",
    benchmark:
        "results/benchmarks/download/{kind}.tsv"
    wildcard_constraints:
        kind=one_of(INPUTS.remote),
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(500),
        runtime=scaled(120),
    params:
        ontotail=ontotail,
        request=lambda wildcards: json.dumps(INPUTS.remote[wildcards.kind]),
        expect=lambda wildcards: INPUTS.checksums.get(wildcards.kind, ""),
        # Taking `output` keeps these from triggering a new download.
        download=lambda wildcards, output: json.dumps(config["download"]),
    shell:
        r"""
        {params.ontotail} fetch \
            --request {params.request:q} \
            --download {params.download:q} \
            --expect={params.expect:q} \
            --file {output.file:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """


rule describe:
    input:
        file=lambda wildcards: source(wildcards.kind),
    output:
        record="results/inputs/{kind}.json",
    log:
        "results/logs/describe/{kind}.log",
    benchmark:
        "results/benchmarks/describe/{kind}.tsv"
    wildcard_constraints:
        kind=one_of(INPUTS.local),
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(200),
        runtime=scaled(5, 0.01),
    params:
        ontotail=ontotail,
        expect=lambda wildcards: INPUTS.checksums.get(wildcards.kind, ""),
    shell:
        r"""
        {params.ontotail} describe \
            --file={input.file:q} \
            --expect={params.expect:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """
