# Annotate each of `predict.proteomes` in shards, with this run's model or with `predict.model`.
#
# In:  a FASTA file and a model folder
# Out: results/predictions/shards/NAME/PART.scored.zip   the scores, for predictions.smk
#      results/predictions/shards/NAME/*summary.json     what was skipped or assumed
#
# The searches are in predict_search.smk.

PARTS = range(PREDICT["shards"])
PART = "results/predictions/shards/{proteome}"
DONORS = "results/predictions/donors"
MODEL_TOOL = USED["search"]["tool"]
MODEL_SEARCHES = {MODEL_TOOL: {key: USED["search"].get(key) for key in SEARCHES[TOOL]}}
if MANIFEST.get("donors", {}).get("inferred") if MANIFEST else inferred_folder(SAVED_INPUTS):
    MODEL_SEARCHES["inferred"] = SEARCHES["inferred"]


wildcard_constraints:
    proteome=one_of(PREDICT["proteomes"]),
    form=one_of(FORMATS),
    against=one_of(MODEL_SEARCHES),
    part=r"\d+",


rule proteome:
    input:
        fasta=lambda wildcards: source(f"proteome-{wildcards.proteome}"),
        record="results/inputs/proteome-{proteome}.json",
    output:
        queries=[f"{PART}/{part}.{search}.fasta" for part in PARTS for search in MODEL_SEARCHES],
        sequences=[f"{PART}/{part}.parquet" for part in PARTS],
        summary=f"{PART}/summary.json",
    log:
        "results/logs/proteome/{proteome}.log",
    benchmark:
        "results/benchmarks/proteome/{proteome}.tsv"
    # Before any training, so that a fault in the file shows at once.
    priority: 10
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(400, 3),
        runtime=scaled(5, 0.02),
    params:
        ontotail=ontotail,
        tools=[search["tool"] for search in MODEL_SEARCHES.values()],
        code=code("proteome"),
    shell:
        r"""
        {params.ontotail} proteome \
            --fasta={input.fasta:q} \
            --tools {params.tools:q} \
            --queries {output.queries:q} \
            --sequences {output.sequences:q} \
            --summary {output.summary:q} \
            2>&1 | tee {log:q}
        """


include: "predict_search.smk"


rule score:
    input:
        model=MODEL,
        sequences=f"{PART}/{{part}}.parquet",
        aligned=[f"{PART}/{{part}}.{search}.tsv.gz" for search in MODEL_SEARCHES],
        subjects=[f"{DONORS}/{search}.npz" for search in MODEL_SEARCHES],
        clade=f"{PART}/clade.json",
        embeddings=source("proteome_embeddings"),
        record=records("proteome_embeddings"),
    output:
        scored=f"{PART}/{{part}}.scored.zip",
        summary=f"{PART}/{{part}}.summary.json",
    log:
        "results/logs/score/{proteome}/{part}.log",
    benchmark:
        "results/benchmarks/score/{proteome}/{part}.tsv"
    conda:
        torch_env("embed")
    threads: 1
    resources:
        mem_mb=scoring_memory(1500 + 2000 * CUDA + 2000 * (USED["method"] == "ensemble")),
        runtime=scoring_minutes(USED["method"] == "ensemble" and not CUDA),
        gpu=int(CUDA),
    params:
        ontotail=ontotail,
        checksum=USED["sha256"],
        options=lambda wildcards: json.dumps(
            {"device": config["train"]["device"], "taxon": PREDICT["taxa"].get(wildcards.proteome)}
        ),
        code=code("score", *method_code()),
    shell:
        r"""
        {params.ontotail} score \
            --model={input.model:q} \
            --sequences {input.sequences:q} \
            --aligned {input.aligned:q} \
            --subjects {input.subjects:q} \
            --clade {input.clade:q} \
            --embeddings {input.embeddings:q} \
            --options {params.options:q} \
            --scored {output.scored:q} \
            --summary {output.summary:q} \
            2>&1 | tee {log:q}
        """


include: "predictions.smk"
