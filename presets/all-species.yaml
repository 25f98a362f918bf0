# A model for any organism. With no files given, it downloads Swiss-Prot, GO and GO's taxon
# constraints. Whole organisms are held out to measure it; the saved model has them all as donors.
models: [clade_vote, cross_species]
download: {all_species: true, uniprot_release: current, go_release: current}
split: {method: species}
search: {tool: diamond, max_evalue: 1, cap: 500, max_hits: 250}
esm: {residues: 158}
evaluate: {bootstrap_samples: 100}
