"""Steps that draw, typeset and record a run."""
