"""Predict labels from a large ontology, above all the rare ones."""
