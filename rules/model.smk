# Leave a model folder that `ontotail predict` can use anywhere.
#
# In:  RUN/dataset/, and the weights, records and validation scores of the method
#      with `model.refit`, the data set and weights of RUN/refit/, where every protein trains
# Out: RUN/model/

SAVES_ESM = SAVED == "ensemble" and "embeddings" not in INPUTS.kinds
_LEARNT_FROM = [kind for kind in INPUTS.kinds if not kind.startswith(("scores-", "proteome"))]
_PARTS = ["sequences.parquet", "hits.parquet"]
_PARTS += ["embeddings.npy", "scaling.npz"] if SAVED == "ensemble" else []


rule saved_model:
    input:
        evaluated=dataset_files(),
        dataset=dataset_files(TRAINED),
        parts=[f"{TRAINED}/dataset/{name}" for name in _PARTS],
        scores=f"{{run}}/scores/{SAVED}.valid.npz",
        record=f"{{run}}/training/{SAVED}.json",
        weights=[f"{TRAINED}/training/{name}.safetensors" for name in NETWORKS],
        records=[f"{TRAINED}/training/{name}.json" for name in NETWORKS],
        esm="results/inputs/esm" if SAVES_ESM else [],
        inputs=records(*_LEARNT_FROM) + (["results/inputs/esm.json"] if SAVES_ESM else []),
        aligner=f"results/search/{TOOL}/version.txt",
    output:
        folder=directory("{run}/model"),
    log:
        "{run}/logs/saved_model.log",
    benchmark:
        "{run}/benchmarks/saved_model.tsv"
    conda:
        "../envs/metrics.yaml"
    threads: 1
    resources:
        mem_mb=method_memory(700),
        runtime=scaled(10, 0.02),
    params:
        ontotail=ontotail,
        evaluated=input_folder("evaluated"),
        dataset=input_folder("dataset"),
        settings=lambda wildcards: json.dumps(
            {
                **model_card(wildcards),
                "labels": config["labels"],
                "search": {
                    key: config["search"][key] for key in ("tool", "max_evalue", "max_hits")
                },
            }
        ),
        code=code("model", "report/templates/card.md"),
    shell:
        r"""
        {params.ontotail} model \
            --evaluated {params.evaluated:q} \
            --dataset {params.dataset:q} \
            --scores {input.scores:q} \
            --record {input.record:q} \
            --weights {input.weights:q} \
            --esm {input.esm:q} \
            --inputs {input.inputs:q} \
            --aligner {input.aligner:q} \
            --settings {params.settings:q} \
            --folder {output.folder:q} \
            2>&1 | tee {log:q}
        """
