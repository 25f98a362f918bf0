# `ontotail demo` copies this folder into its working directory, and runs with this file.
data:
  sequences: example/sequences.fasta.gz
  annotations: example/annotations.gaf.gz
  ontology: example/ontology.obo.gz
search:
  shards: 4
