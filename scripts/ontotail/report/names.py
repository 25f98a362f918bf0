"""What readers see in place of the names used in files."""

from collections.abc import Mapping
from typing import Any

from ontotail.methods.registry import DISEASE_METHODS, METHODS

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
    known = METHODS | DISEASE_METHODS
    return known[model].title if model in known else model


def data_note(config: Mapping[str, Any]) -> str:
    """What a reader of any figure must know of its data."""
    if config["task"] == "protein":
        return f"{'With' if config['data'].get('references') else 'No'} reference proteomes"
    return "Simulated claims" if config["data"]["simulated_patients"] else ""
