# Five organisms held out of one training, for docs/species.md. Put the files in data/.
preset: all-species
data:
  sequences: data/multispecies/proteins.fasta.gz
  annotations: data/multispecies/annotations.tsv.gz
  ontology: data/ecoli/go-basic_2020-01-01.obo.gz
  taxonomy: data/go_extras/lineage.tsv
  taxon_constraints: data/go_extras/taxon_constraints_2020-01
split:
  test_taxa: [10090, 7227, 559292, 3702, 83333] # mouse, fly, yeast, Arabidopsis, E. coli
  valid_taxa: [10116, 6239, 284812] # rat, worm, S. pombe
models: [vote, deepgoplus, interlabelgo, clade_vote, cross_species]
train: {max_epochs: 12, batch_size: 256}
mlp: {each: {mlp_ranking: {learning_rate: 0.001}}}
cnn: {flat: {learning_rate: 0.003}}
model: {refit: false}
