# Embed the annotated proteins, once for every seed and split, if a method needs that.
#
# In:  results/proteins/sequences.parquet and an ESM-2 model, or the user's own embeddings
# Out: results/embeddings/SHARD.npz
#      RUN/dataset/embeddings.npy   in the data set's order, standardised
#
# Vectors are also kept in the store by sequence and model, so none is computed twice.

from ontotail.checksums import sha256

ESM_FOLDER = Path(config["esm"]["model"]).expanduser()
EMBEDDING_SHARDS = range(config["esm"]["shards"])


rule esm_model:
    output:
        folder=directory("results/inputs/esm"),
        record="results/inputs/esm.json",
    log:
        "results/logs/esm_model.log",
    benchmark:
        "results/benchmarks/esm_model.tsv"
    localrule: True
    conda:
        torch_env("embed")
    threads: 1
    resources:
        mem_mb=scaled(500),
        runtime=scaled(60),
    params:
        ontotail=ontotail,
        model=lambda wildcards: config["esm"]["model"],
        checksum=lambda wildcards: sha256(ESM_FOLDER) if ESM_FOLDER.is_dir() else None,
        expect=INPUTS.checksums.get("esm", ""),
    shell:
        r"""
        {params.ontotail} esm_model \
            --name={params.model:q} \
            --expect={params.expect:q} \
            --folder {output.folder:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """


rule embed:
    input:
        sequences="results/proteins/sequences.parquet",
        model="results/inputs/esm",
        model_record="results/inputs/esm.json",
    output:
        embeddings="results/embeddings/{shard}.npz",
        record="results/embeddings/{shard}.json",
    log:
        "results/logs/embed/{shard}.log",
    benchmark:
        "results/benchmarks/embed/{shard}.tsv"
    conda:
        torch_env("embed")
    threads: 1
    resources:
        mem_mb=embedding_memory(4500 if CUDA else 3200),
        runtime=embedding_minutes(0.02 if CUDA else 0.5, len(EMBEDDING_SHARDS)),
        gpu=int(CUDA),
    params:
        ontotail=ontotail,
        settings=lambda wildcards: json.dumps(
            {
                "shard": int(wildcards.shard),
                "shards": len(EMBEDDING_SHARDS),
                "residues": config["esm"]["residues"],
                "device": config["train"]["device"],
            }
        ),
        # Taking `output` keeps this from triggering a rerun.
        store=lambda wildcards, output: config["download"]["store"],
        code=code("embed"),
    shell:
        r"""
        {params.ontotail} embed \
            --sequences {input.sequences:q} \
            --model {input.model:q} \
            --model-record {input.model_record:q} \
            --settings {params.settings:q} \
            --store={params.store:q} \
            --embeddings {output.embeddings:q} \
            --record {output.record:q} \
            2>&1 | tee {log:q}
        """


rule features:
    input:
        instances="{run}/dataset/instances.tsv",
        embeddings=source("embeddings")
        or collect("results/embeddings/{shard}.npz", shard=EMBEDDING_SHARDS),
        record=records("embeddings"),
    output:
        features="{run}/dataset/embeddings.npy",
        scaling="{run}/dataset/scaling.npz",
    log:
        "{run}/logs/features.log",
    benchmark:
        "{run}/benchmarks/features.tsv"
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(600, 8),
        runtime=scaled(5, 0.01),
    params:
        ontotail=ontotail,
        folder=output_folder,
        code=code("features"),
    shell:
        r"""
        {params.ontotail} features \
            --instances {input.instances:q} \
            --embeddings {input.embeddings:q} \
            --folder {params.folder:q} \
            2>&1 | tee {log:q}
        """
