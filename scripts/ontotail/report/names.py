"""What readers see in place of the names used in files."""

from ontotail.methods.registry import METHODS

METRIC_NAMES = {
    "auroc": "AUROC",
    "ap": "Average precision",
    "rare_ap": "Average precision, rare labels",
    "fmax": "Fmax",
    "weighted_fmax": "Weighted Fmax",
    "smin": "Smin",
    "coverage": "Coverage",
    "ece": "Calibration error",
}


def model_name(model: str) -> str:
    return METHODS[model].title if model in METHODS else model
