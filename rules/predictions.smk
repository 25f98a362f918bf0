# Gather a proteome's scored shards into files of calls.
#
# In:  results/predictions/shards/NAME/
# Out: results/predictions/NAME.FORMAT        the calls
#      results/predictions/NAME.FORMAT.json   how many proteins had none


# It holds a few hundred proteins at a time, so only the model sets its memory.
rule predictions:
    input:
        model=MODEL,
        scored=[f"{PART}/{part}.scored.zip" for part in PARTS],
        summaries=[f"{PART}/summary.json", *(f"{PART}/{part}.summary.json" for part in PARTS)],
    output:
        calls="results/predictions/{proteome}.{form}",
        summary="results/predictions/{proteome}.{form}.json",
    log:
        "results/logs/predictions/{proteome}.{form}.log",
    benchmark:
        "results/benchmarks/predictions/{proteome}.{form}.tsv"
    conda:
        "../envs/model.yaml"
    threads: 1
    resources:
        mem_mb=growing(lambda input: 1000 + 4 * model_mb(input)),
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
        code=code("predictions", "report/templates/*", "prediction/go_subsets.txt"),
    shell:
        r"""
        {params.ontotail} predictions \
            --model={input.model:q} \
            --scored {input.scored:q} \
            --summaries {input.summaries:q} \
            --settings {params.settings:q} \
            --calls {output.calls:q} \
            --summary {output.summary:q} \
            2>&1 | tee {log:q}
        """
