"""The choice of a threshold for each namespace, from what each gave on validation data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ontotail.errors import OntotailError

LOWEST = 0.01
GAF_PRECISION = 0.7  # a GAF's calls are held to this, unless the user sets another
_FEWEST = 30  # calls or annotations; a figure from fewer is too uncertain to go by


@dataclass(frozen=True)
class Selection:
    """Which scores become calls."""

    thresholds: Mapping[str, float]  # by namespace; infinite where none gave the precision
    ancestors: bool = False  # every term that passes, or only the most specific informative ones
    precision: float | None = None  # of such calls on validation data, where that is known
    gaf: bool = False  # only calls that have a donor, to terms that GO's rules allow
    by_score: bool = False  # the user set the threshold, so nothing else decides
    consensus: bool = False  # also the terms that close inferred donors agree on, as by default

    @property
    def threshold(self) -> float:
        """The lowest."""
        return min(*self.thresholds.values(), 1)

    def of(self, namespaces: Sequence[str]) -> np.ndarray:
        """A namespace with no threshold of its own takes the highest."""
        fallback = max(self.thresholds.values())
        return np.array([self.thresholds.get(name, fallback) for name in namespaces], float)

    def describe(self) -> str:
        terms = "terms" if self.ancestors else "the most specific terms"
        named = {name.replace("_", " "): value for name, value in self.thresholds.items()}
        usable = {name: value for name, value in named.items() if value <= 1}
        if not usable:
            return "only the terms of identical donors, since no threshold was precise enough"
        if len({*usable.values()}) == 1:
            limits = f"{self.threshold:g} or more"
        else:
            limits = "at least " + ", ".join(f"{x:g} in {name}" for name, x in usable.items())
        text = f"{terms} that {'have a donor and ' * self.gaf}score {limits}"
        if unreached := [name for name in named if name not in usable]:
            text += f" (in {' and '.join(unreached)} no threshold was precise enough)"
        if self.precision is None:
            return text
        return f"{text}; on validation data, {self.precision:.0%} of such calls were right"


def select(
    manifest: Mapping[str, Any],
    min_score: float | None = None,
    precision: float | None = None,
    ancestors: bool = False,
    gaf: bool = False,
) -> Selection:
    """`min_score`; or in each namespace the lowest threshold that gave `precision`; or the default.

    The manifest's `thresholds` are a row for each namespace and threshold, from validation.py.
    A model of 0.3.0 has one curve for all namespaces, and no columns for the GAF.
    """
    if min_score is not None and precision is not None:
        raise OntotailError("give a minimum score or a precision, not both")
    for name, value in (("minimum score", min_score), ("precision", precision)):
        if value is not None and not 0 <= value <= 1:
            raise OntotailError(f"the {name} must be between 0 and 1, not {value:g}")
    table = pd.DataFrame(manifest["thresholds"])
    table = table.assign(namespace=table.get("namespace", "")).set_index(["namespace", "threshold"])
    kind = "" if ancestors else "gaf_" if gaf and "gaf_calls" in table else "specific_"
    curves = {str(name): table.loc[name] for name in table.index.unique("namespace")}
    wanted = GAF_PRECISION if gaf and precision is None else precision

    if min_score is not None:
        thresholds = dict.fromkeys(curves, min_score)
    elif wanted is None:
        pooled, least = table.groupby("threshold").sum(), manifest["default_precision"]
        thresholds = {
            name: _default(curve if curve["annotated"].iloc[0] >= _FEWEST else pooled, least)
            for name, curve in curves.items()
        }
        for name in thresholds.keys() & manifest["least_scores"]:
            thresholds[name] = max(thresholds[name], manifest["least_scores"][name])
    else:
        thresholds = {name: _lowest(_precision(x, kind) >= wanted) for name, x in curves.items()}
    if precision is not None and np.isinf([*thresholds.values()]).all():
        best = _precision(table, kind).max()
        cause = "there were too few calls" if np.isnan(best) else f"the best was {best:.2f}"
        raise OntotailError(f"no threshold gave a precision of {wanted:g} on validation: {cause}")
    chosen = table.reindex(list(thresholds.items())).sum().to_frame().T
    measured = float(_precision(chosen, kind).iloc[0])
    known = None if np.isnan(measured) else measured
    by_score = min_score is not None
    return Selection(thresholds, ancestors, known, gaf, by_score, not by_score and wanted is None)


def _default(curve: pd.DataFrame, least_precision: float) -> float:
    """The threshold of the best F1, raised until the calls have the `least_precision`.

    If they never do, it is raised to where they were most precise.
    """
    best_f1 = (curve["correct"] / (curve["calls"] + curve["annotated"] + 1)).idxmax()
    precision = _precision(curve, "specific_").loc[best_f1:].dropna()
    if precision.empty:
        return float(best_f1)
    return _lowest(precision >= min(least_precision, precision.max()))


def _precision(curve: pd.DataFrame, kind: str) -> pd.Series:
    calls = curve[f"{kind}calls"]
    return curve[f"{kind}correct"] / calls.where(calls >= _FEWEST)


def _lowest(reached: pd.Series) -> float:
    return float(reached.idxmax()) if reached.any() else np.inf
