"""Downloads from UniProt, the Gene Ontology and plain URLs."""
