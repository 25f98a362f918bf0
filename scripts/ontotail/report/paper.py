"""The protein results of Steinberg and Liu (2019), Tables 1 and 2."""

import pandas as pd

HUMAN = 9606
PROTEINS = 15_497

_BINS = ("5-10", "11-25", "26-50", "51-100", "101-250", "251-500", "501-1000", "micro")
_VALUES = {
    ("blast", "auroc"): (0.62, 0.61, 0.63, 0.63, 0.64, 0.64, 0.65, None),
    ("blast", "ap"): (0.19, 0.15, 0.13, 0.12, 0.12, 0.12, 0.16, None),
    ("flat", "auroc"): (0.73, 0.74, 0.77, 0.78, 0.77, 0.76, 0.75, 0.945),
    ("flat", "ap"): (0.16, 0.18, 0.21, 0.21, 0.21, 0.22, 0.27, 0.436),
    ("bayesian", "auroc"): (0.80, 0.80, 0.80, 0.81, 0.79, 0.78, 0.77, 0.935),
    ("bayesian", "ap"): (0.23, 0.21, 0.21, 0.20, 0.21, 0.22, 0.27, 0.430),
}


def published() -> pd.Series:
    """By model, metric and bin."""
    return pd.Series(
        {
            (*key, name): value
            for key, values in _VALUES.items()
            for name, value in zip(_BINS, values, strict=True)
            if value is not None
        }
    )
