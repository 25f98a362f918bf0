"""Steps that build the protein task's data set."""
