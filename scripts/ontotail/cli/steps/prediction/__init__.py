"""Steps that save a model, and annotate proteomes with it."""
