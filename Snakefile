# ontotail: predict labels from a large ontology, above all the rare ones.
#
# config.yaml lists every setting. Each file in rules/ is one stage.

from snakemake.utils import min_version

min_version("9.0")


include: "rules/common.smk"
include: "rules/resources.smk"


report: "rules/report.rst"


rule all:
    default_target: True
    input:
        targets(),


include: "rules/download.smk"


if config["task"] == "protein":

    include: "rules/dataset.smk"
    include: "rules/search.smk"
    include: "rules/embed.smk"
    include: "rules/predict.smk"

elif config["task"] == "disease":

    include: "rules/disease.smk"

else:

    include: "rules/table.smk"


include: "rules/train.smk"
include: "rules/grid.smk"
include: "rules/model.smk"
include: "rules/evaluate.smk"
include: "rules/two_stage.smk"
include: "rules/report.smk"
# These two come last, since they read every rule: one gives every rule its recorded conda env when a
# run is reproduced, and the other moves outputs of other settings out of results/.
include: "rules/provenance.smk"
include: "rules/stale.smk"
