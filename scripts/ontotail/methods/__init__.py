"""A method turns a `Dataset` into `Scores`."""
