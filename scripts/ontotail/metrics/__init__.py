"""Evaluation. It reads only `Dataset` and `Scores`."""
