"""Methods for a protein of any organism, which weigh each donor by how closely it is related."""
