# Align the annotated proteins against each other, and against the inferred donors, once for every
# seed and split. SEARCH is blast, diamond or inferred.
#
# In:  results/proteins/sequences.parquet, results/inferred/sequences.parquet
# Out: results/search/SEARCH/hits.parquet   every hit, best first
#
# Hits are also kept in the store by sequence, so only new sequences are aligned. The aligners' own
# rules are in aligners.smk, and search_donors.smk narrows the hits down for each split.

from ontotail.tasks.protein.aligner_options import INFERRED_SEARCH

SEARCHES = {
    TOOL: {key: config["search"][key] for key in ("tool", "max_evalue", "cap")},
    "inferred": {"tool": "diamond", **INFERRED_SEARCH},
}
# DIAMOND indexes the subjects anew in each job, so only a large input is worth cutting up.
_DIAMOND_SHARDS = min(config["search"]["shards"], max(1, INPUTS.sequence_bytes // 4_000_000))
SHARDS = {
    "blast": range(config["search"]["shards"]),
    "diamond": range(_DIAMOND_SHARDS),
    "inferred": range(-(-_DIAMOND_SHARDS // 4)),
}


include: "aligners.smk"
include: "search_helpers.smk"


rule plan_search:
    input:
        **searched_files(TOOL),
    output:
        **planned_files(TOOL),
    log:
        "results/logs/plan_search.log",
    benchmark:
        "results/benchmarks/plan_search.tsv"
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=growing(lambda input: 400 + 40 * size_mb([input.queries]) + 5 * size_mb(input)),
        runtime=scaled(5, 0.01),
    params:
        ontotail=ontotail,
        search=json.dumps(SEARCHES[TOOL]),
        # Taking `output` keeps this from triggering a rerun.
        store=lambda wildcards, output: config["download"]["store"],
        shards=len(SHARDS[TOOL]),
        code=code("plan_search"),
    shell:
        r"""
        {params.ontotail} plan_search \
            --queries {input.queries:q} \
            --subjects {input.subjects:q} \
            --version {input.version:q} \
            --search {params.search:q} \
            --store={params.store:q} \
            --known {output.known:q} \
            --all-subjects {output.all_subjects:q} \
            --new-subjects {output.new_subjects:q} \
            --new-queries {output.new_queries:q} \
            --old-queries {output.old_queries:q} \
            2>&1 | tee {log:q}
        """


use rule plan_search as plan_inferred_search with:
    input:
        **searched_files("inferred"),
    output:
        **planned_files("inferred"),
    log:
        "results/logs/plan_inferred_search.log",
    benchmark:
        "results/benchmarks/plan_inferred_search.tsv"
    localrule: True
    params:
        search=json.dumps(SEARCHES["inferred"]),
        shards=len(SHARDS["inferred"]),


rule hits:
    input:
        unpack(lambda wildcards: searched_files(wildcards.search)),
        known="results/search/{search}/known.parquet",
        shards=lambda wildcards: collect(
            "results/search/{{search}}/hits/{name}.tsv.gz",
            name=shard_names(wildcards.search, "all") + shard_names(wildcards.search, "new"),
        ),
    output:
        hits="results/search/{search}/hits.parquet",
    log:
        "results/logs/hits/{search}.log",
    benchmark:
        "results/benchmarks/hits/{search}.tsv"
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(400, 12),
        runtime=scaled(5, 0.02),
    params:
        ontotail=ontotail,
        search=lambda wildcards: json.dumps(SEARCHES[wildcards.search]),
        store=lambda wildcards, output: config["download"]["store"],
        code=code("hits"),
    shell:
        r"""
        {params.ontotail} hits \
            --queries {input.queries:q} \
            --subjects {input.subjects:q} \
            --version {input.version:q} \
            --search {params.search:q} \
            --store={params.store:q} \
            --known {input.known:q} \
            --shards {input.shards:q} \
            --hits {output.hits:q} \
            2>&1 | tee {log:q}
        """


include: "search_donors.smk"
