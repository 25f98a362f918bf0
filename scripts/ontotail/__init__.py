"""Predict labels from a large ontology, above all the rare ones.

The names in `__all__` are the Python API, which docs/python.md describes. Each loads on first use.
"""

import importlib
from typing import Any

_HOMES = {
    "Model": "prediction.model",
    "TableModel": "prediction.model",
    "BayesianHead": "methods.neural.heads",
    "FlatHead": "methods.neural.heads",
    "dag_of": "api",
    "binned_metrics": "api",
    "OntotailError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ontotail' has no attribute {name!r}")
    return getattr(importlib.import_module(f"ontotail.{_HOMES[name]}"), name)
