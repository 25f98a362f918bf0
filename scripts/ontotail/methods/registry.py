"""The names that `models` accepts. Each method is a module here with a `fit` function."""

from typing import NamedTuple


class Method(NamedTuple):
    module: str
    neural: bool  # trained by the torch loop, and open to the grid search


METHODS = {
    "blast": Method("best_hit", neural=False),
    "flat": Method("cnn", neural=True),
    "weighted": Method("cnn", neural=True),
    "bayesian": Method("cnn", neural=True),
}
