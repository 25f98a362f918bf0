# E. coli K-12, in place of the files of human.yaml.
data:
  sequences: data/ecoli/uniprot_ecoli_83333.fasta.gz
  annotations: data/ecoli/goa_ecoli_2020-03.gaf.gz
  ontology: data/ecoli/go-basic_2020-01-01.obo.gz
