"""Steps that download and record the input files."""
