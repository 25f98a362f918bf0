"""The clade that a proteome belongs to, as far as its hits among the donors show it."""

import pandas as pd

from ontotail.donors import Donors

SAMPLE = 2000  # proteins, evenly spaced in the file, are enough


def infer_clade(hits: pd.DataFrame, donors: Donors) -> int:
    return 0
