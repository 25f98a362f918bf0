# Record all that is needed to repeat a run.
#
# In:  the records that each stage left of its inputs and software
# Out: TREE/provenance.json
#      results/conda/ENV.txt   under --sdm conda, the packages of each env as it was solved
#
# This file is included last, since it gives every rule its recorded env when a run is reproduced.

from ontotail.launch.envs import PLATFORM, write_recorded_envs

USES_ESM = TASK.aligned and "embeddings" not in INPUTS.kinds
USES_ESM &= bool({"vectors", "directions"}.intersection(input_kinds(FITTED, METHODS)))
ALIGNERS = {TOOL: TOOL} if TASK.aligned else {}  # by search
ALIGNERS |= {"inferred": "diamond"} if TASK.aligned and INPUTS.inferred else {}
EARLIER = config["reproduce"] and rule_path(config["reproduce"])

try:
    RECORDED_ENVS = write_recorded_envs(EARLIER, Path(".snakemake/envs")) if EARLIER else {}
except OntotailError as error:
    raise WorkflowError(str(error)) from None


include: "provenance_helpers.smk"


rule list_env:
    output:
        packages="results/conda/{env}.txt",
    log:
        "results/logs/list_env/{env}.log",
    benchmark:
        "results/benchmarks/list_env/{env}.tsv"
    localrule: True
    conda:
        lambda wildcards: f"../envs/{wildcards.env}.yaml"
    threads: 1
    resources:
        mem_mb=scaled(200),
        runtime=scaled(5),
    shell:
        r"""
        conda list --export >{output.packages:q} 2>{log:q}
        """


rule provenance:
    input:
        inputs=records(*INPUTS.kinds) + (["results/inputs/esm.json"] if USES_ESM else []),
        embedding="results/embeddings/0.json" if USES_ESM else [],
        task=TASK_RECORD,
        aligners=collect("results/search/{search}/version.txt", search=ALIGNERS),
        trainings=training_records,
        evaluation=lambda wildcards: f"{first_run(wildcards)}/evaluation/software.json",
        envs=env_listings,
        earlier=ancient(str(EARLIER)) if EARLIER else [],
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
        platform=PLATFORM,
        code=code("provenance"),
    shell:
        r"""
        {params.ontotail} provenance \
            --run {params.run:q} \
            --inputs {input.inputs:q} \
            --task {input.task:q} \
            --aligners {input.aligners:q} \
            --embedding {input.embedding:q} \
            --trainings {input.trainings:q} \
            --evaluation {input.evaluation:q} \
            --envs {input.envs:q} \
            --platform {params.platform:q} \
            --earlier {input.earlier:q} \
            --provenance {output.provenance:q} \
            2>&1 | tee {log:q}
        """


for _rule in workflow.rules:
    # A workflow that uses this one as a module keeps its own rules' envs.
    if RECORDED_ENVS and str(_rule.basedir) == str(workflow.current_basedir):
        _rule.conda_env = recorded_env(_rule.conda_env)
