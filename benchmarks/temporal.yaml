# The temporal split, over human.yaml.
data: {later_annotations: data/human/annotations_2022-09.tsv.gz}
split: {method: temporal}
