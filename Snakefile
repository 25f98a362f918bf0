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


if PROTEIN:

    include: "rules/dataset.smk"
    include: "rules/search.smk"
    include: "rules/embed.smk"
    include: "rules/model.smk"
    include: "rules/predict.smk"

elif DISEASE:

    include: "rules/disease.smk"
    include: "rules/patient_model.smk"

else:

    include: "rules/table.smk"
    include: "rules/table_model.smk"


include: "rules/train.smk"
include: "rules/grid.smk"
include: "rules/evaluate.smk"
include: "rules/two_stage.smk"
include: "rules/provenance.smk"
include: "rules/report.smk"
