# The human data behind docs/results.md. Put these files in data/human/ of the working directory.
data:
  sequences: data/human/swissprot_human_2025-10.fasta.gz
  annotations: data/human/goa_human_2019-01-14.gaf.gz
  ontology: data/human/go_2019-01-27.obo.gz
