"""The trials of a grid search."""

from collections.abc import Mapping
from itertools import product
from typing import Any


def trials(grid: Mapping[str, Any]) -> dict[str, dict[str, float]]:
    """Each combination, named by its values, so that a wider grid keeps the trials it has."""
    axes = {name: values for name, values in grid.items() if name != "enabled"}
    return {
        "_".join(f"{name[0]}{value}" for name, value in zip(axes, values, strict=True)): dict(
            zip(axes, values, strict=True)
        )
        for values in product(*axes.values())
    }
