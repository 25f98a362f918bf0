# Record all that is needed to repeat a run.
#
# In:  the records that each stage left of its inputs and software
# Out: TREE/provenance.json

USES_ESM = PROTEIN and "embeddings" not in INPUTS.kinds
USES_ESM &= bool({"vectors", "directions"}.intersection(input_kinds(FITTED, METHODS)))


rule provenance:
    input:
        inputs=records(*INPUTS.kinds) + (["results/inputs/esm.json"] if USES_ESM else []),
        embedding="results/embeddings/0.json" if USES_ESM else [],
        task=TASK_RECORD,
        aligner=f"results/search/{TOOL}/version.txt" if PROTEIN else [],
        trainings=training_records,
        evaluation=lambda wildcards: f"{first_run(wildcards)}/evaluation/software.json",
    output:
        provenance="{tree}/provenance.json",
    log:
        "{tree}/logs/provenance.log",
    benchmark:
        "{tree}/benchmarks/provenance.tsv"
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(200),
        runtime=scaled(5),
    params:
        ontotail=ontotail,
        run=run_record,
        code=code("provenance"),
    shell:
        r"""
        {params.ontotail} provenance \
            --run {params.run:q} \
            --inputs {input.inputs:q} \
            --task {input.task:q} \
            --aligner {input.aligner:q} \
            --embedding {input.embedding:q} \
            --trainings {input.trainings:q} \
            --evaluation {input.evaluation:q} \
            --provenance {output.provenance:q} \
            2>&1 | tee {log:q}
        """
