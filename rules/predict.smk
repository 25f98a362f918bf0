# Annotate each of `predict.proteomes` in shards, with this run's model or with `predict.model`.
#
# In:  a FASTA file and a model folder
# Out: results/predictions/NAME.FORMAT           the calls
#      results/predictions/NAME.FORMAT.json      how many proteins had none
#      results/predictions/shards/               what they are made from
#
# The search is in predict_search.smk.

PARTS = range(PREDICT["shards"])
PART = "results/predictions/shards/{proteome}"


wildcard_constraints:
    proteome=one_of(PREDICT["proteomes"]),
    form=one_of(FORMATS),
    part=r"\d+",


rule proteome:
    input:
        fasta=lambda wildcards: source(f"proteome-{wildcards.proteome}"),
        record="results/inputs/proteome-{proteome}.json",
    output:
        queries=[f"{PART}/{part}.fasta" for part in PARTS],
        sequences=[f"{PART}/{part}.parquet" for part in PARTS],
        skipped=f"{PART}/skipped.json",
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
        tool=USED["search"]["tool"],
        code=code("proteome"),
    shell:
        r"""
        {params.ontotail} proteome \
            --fasta={input.fasta:q} \
            --tool {params.tool:q} \
            --queries {output.queries:q} \
            --sequences {output.sequences:q} \
            --skipped {output.skipped:q} \
            2>&1 | tee {log:q}
        """


include: "predict_search.smk"


rule score:
    input:
        model=MODEL,
        sequences=f"{PART}/{{part}}.parquet",
        aligned=f"{PART}/{{part}}.{USED['search']['tool']}.tsv.gz",
        embeddings=source("proteome_embeddings"),
        record=records("proteome_embeddings"),
    output:
        hits=f"{PART}/{{part}}.hits.parquet",
        scores=f"{PART}/{{part}}.npz",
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
        options=json.dumps({"device": config["train"]["device"]}),
        code=code("score", *method_code()),
    shell:
        r"""
        {params.ontotail} score \
            --model={input.model:q} \
            --sequences {input.sequences:q} \
            --aligned {input.aligned:q} \
            --embeddings {input.embeddings:q} \
            --options {params.options:q} \
            --hits {output.hits:q} \
            --scores {output.scores:q} \
            2>&1 | tee {log:q}
        """


rule predictions:
    input:
        model=MODEL,
        sequences=rules.proteome.output.sequences,
        hits=[f"{PART}/{part}.hits.parquet" for part in PARTS],
        scores=[f"{PART}/{part}.npz" for part in PARTS],
        skipped=rules.proteome.output.skipped,
    output:
        calls="results/predictions/{proteome}.{form}",
        summary="results/predictions/{proteome}.{form}.json",
    log:
        "results/logs/predictions/{proteome}.{form}.log",
    benchmark:
        "results/benchmarks/predictions/{proteome}.{form}.tsv"
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=scaled(800, 40 / len(PARTS)),
        runtime=scaled(5, 0.02),
    params:
        ontotail=ontotail,
        settings=lambda wildcards: json.dumps(
            {
                "name": wildcards.proteome,
                "format": wildcards.form,
                "ancestors": PREDICT["all"],
                "taxon": PREDICT["taxa"].get(wildcards.proteome),
                **{key: PREDICT[key] for key in ("min_score", "precision")},
            }
        ),
        code=code("predictions", "report/templates/*"),
    shell:
        r"""
        {params.ontotail} predictions \
            --model={input.model:q} \
            --sequences {input.sequences:q} \
            --hits {input.hits:q} \
            --scores {input.scores:q} \
            --skipped {input.skipped:q} \
            --settings {params.settings:q} \
            --calls {output.calls:q} \
            --summary {output.summary:q} \
            2>&1 | tee {log:q}
        """
