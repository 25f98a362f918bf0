"""What readers see in place of the names used in files."""

METRIC_NAMES = {"auroc": "AUROC", "ap": "Average precision"}
_MODEL_NAMES = {"blast": "Best hit", "flat": "Flat", "weighted": "Weighted", "bayesian": "Bayesian"}


def model_name(model: str) -> str:
    return _MODEL_NAMES.get(model, model)
