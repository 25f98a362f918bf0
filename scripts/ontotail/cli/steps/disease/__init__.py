"""Steps that build the disease task's data set."""
