# From the input files to a labelled, split data set.
#
# In:  sequences, annotations, ontology, and perhaps references, later annotations, lineages,
#      taxon constraints, a split file or the hits
# Out: results/proteins/   the annotated proteins, shared by all seeds
#      RUN/dataset/        instances, labels, edges, annotations, and a summary of what was dropped

HOMOLOGY = config["split"]["method"] == "homology"
HELD_OUT_TAXA = {name: sorted(config["split"][f"{name}_taxa"]) for name in ("test", "valid")}
MATCHING = {key: config["data"][key] for key in ("columns", "min_match")}
RELATIONS, EVIDENCE = (sorted(config["labels"][key]) for key in ("relations", "evidence"))
REFERENCES = [f"reference{n}" for n in range(1, len(config["data"]["references"]) + 1)]
# Most of a large input, such as a flat file or go-plus, is passed over as it streams.
READING_MEMORY = growing(lambda input: min(600 + 50 * size_mb(input), 3000 + 6 * size_mb(input)))


rule proteins:
    input:
        sequences=source("sequences"),
        annotations=source("annotations"),
        ontology=source("ontology"),
        later=source("later_annotations"),
        embeddings=source("embeddings"),
        taxonomy=source("taxonomy"),
        taxon_constraints=source("taxon_constraints"),
        reference_sequences=[source(f"{name}-sequences") for name in REFERENCES],
        reference_annotations=[source(f"{name}-annotations") for name in REFERENCES],
        records=records("sequences", "annotations", "ontology", "later_annotations")
        + records("embeddings", "taxonomy", "taxon_constraints")
        + records(*collect("{name}-{kind}", name=REFERENCES, kind=["sequences", "annotations"])),
    output:
        sequences="results/proteins/sequences.parquet",
        unannotated="results/proteins/unannotated.parquet",
        annotations="results/proteins/annotations.parquet",
        terms="results/proteins/terms.parquet",
        edges="results/proteins/edges.parquet",
        record="results/proteins/proteins.json",
        taxonomy=[f"results/proteins/{name}" for name in TAXONOMY_FILES],
    log:
        "results/logs/proteins.log",
    benchmark:
        "results/benchmarks/proteins.tsv"
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=READING_MEMORY,
        runtime=scaled(5, 0.05),
    params:
        ontotail=ontotail,
        folder=output_folder,
        settings=json.dumps({"evidence": EVIDENCE, "relations": RELATIONS, **MATCHING}),
        code=code("proteins"),
    shell:
        r"""
        {params.ontotail} proteins \
            --sequences={input.sequences:q} \
            --annotations {input.annotations:q} \
            --ontology={input.ontology:q} \
            --later {input.later:q} \
            --embeddings {input.embeddings:q} \
            --taxonomy {input.taxonomy:q} \
            --taxon-constraints {input.taxon_constraints:q} \
            --reference-sequences {input.reference_sequences:q} \
            --reference-annotations {input.reference_annotations:q} \
            --settings {params.settings:q} \
            --folder {params.folder:q} \
            2>&1 | tee {log:q}
        """


rule dataset:
    input:
        proteins=rules.proteins.output,
        split=source("split"),
        record=records("split"),
        hits=f"results/search/{TOOL}/hits.parquet" if HOMOLOGY else [],
    output:
        tables=dataset_files(),
        annotations="{run}/dataset/annotations.tsv.gz",
        sequences="{run}/dataset/sequences.parquet",
        summary="{run}/dataset/summary.tsv",
        taxonomy=[f"{{run}}/dataset/{name}" for name in TAXONOMY_FILES],
    log:
        "{run}/logs/dataset.log",
    benchmark:
        "{run}/benchmarks/dataset.tsv"
    # Before the long search, so that a fault in the split or the labels shows at once.
    priority: 10
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=scaled(500, 60),
        runtime=scaled(5, 0.05),
    params:
        ontotail=ontotail,
        proteins=input_folder("proteins"),
        folder=output_folder,
        settings=lambda wildcards: json.dumps(
            {
                "seed": SEEDS[wildcards.run],
                "refit": wildcards.run not in RUNS,
                "valid": config["split"]["valid"],
                "test": config["split"]["test"],
                "max_identity": config["split"]["max_identity"] if HOMOLOGY else None,
                "taxa": HELD_OUT_TAXA if config["split"]["method"] == "species" else None,
                "relations": RELATIONS,
                **MATCHING,
                "min_positives": config["labels"]["min_positives"],
            }
        ),
        code=code("dataset"),
    shell:
        r"""
        {params.ontotail} dataset \
            --proteins {params.proteins:q} \
            --split-file {input.split:q} \
            --hits {input.hits:q} \
            --settings {params.settings:q} \
            --folder {params.folder:q} \
            2>&1 | tee {log:q}
        """


include: "inferred.smk"
