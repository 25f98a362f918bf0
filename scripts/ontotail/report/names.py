"""What readers see in place of the names used in files."""

from collections.abc import Mapping
from typing import Any

from ontotail.methods.registry import BY_TASK

METRIC_NAMES = {
    "auroc": "AUROC",
    "ap": "Average precision",
    "rare_ap": "Average precision, rare labels",
    "fmax": "Fmax",
    "weighted_fmax": "Weighted Fmax",
    "smin": "Smin",
    "coverage": "Coverage",
    "ece": "Calibration error",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "inconsistent": "Inconsistent calls",
    "threshold": "Threshold",
    "optimal": "Share proven optimal",
    "time_limit_hits": "Hit the time limit",
}
STAGE_NAMES = {
    "raw": "Raw calls",
    "propagated": "Propagated upwards",
    "map": "MAP (Stage II)",
    "scores": "Scores",
    "rates": "Local precision rates",
}


def model_name(model: str) -> str:
    return next((known[model].title for known in BY_TASK.values() if model in known), model)


def data_note(config: Mapping[str, Any]) -> str:
    """What a reader of any figure must know of its data."""
    if config["task"] == "protein":
        return f"{'With' if config['data'].get('references') else 'No'} reference proteomes"
    return "Simulated claims" if config["data"]["simulated_patients"] else ""


def split_name(config: Mapping[str, Any]) -> str:
    """ARFF files come split."""
    return "file" if config["data"]["train"] else str(config["split"]["method"])
