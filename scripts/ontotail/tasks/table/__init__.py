"""Any table of features, with labels from any ontology."""
