# As near to Steinberg and Liu's protein experiment as public archives allow.
# The grid is 225 trainings for each head: run it on a cluster.
download:
  # UniProt promises to keep only each year's first release. If this one is gone, use "2019_01".
  uniprot_release: "2018_07"
  go_release: "2018-07-02"
labels:
  # The paper does not name its relations; these give nearly its number of terms.
  relations: [is_a, part_of, regulates, positively_regulates, negatively_regulates]
search:
  tool: blast
cnn: # two choices that it leaves open, made on human validation proteins
  neighbour_weight: 0
  adam_epsilon: 0.001
grid:
  enabled: true
