"""Steps that fit a method."""
