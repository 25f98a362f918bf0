# Every other species as a reference, over human.yaml, for docs/results.md.
data:
  references:
    - sequences: data/multispecies/proteins.fasta.gz
      annotations: data/multispecies/annotations.tsv.gz
models: [vote, ensemble]
search: {tool: diamond, max_evalue: 1, cap: 500}
esm: {residues: 158}
train: {max_epochs: 8, batch_size: 256}
mlp: {learning_rate: 0.001}
evaluate: {bootstrap_samples: 100}
