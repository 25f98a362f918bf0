"""What each threshold gave on validation data, and the choice of one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.errors import OntotailError
from ontotail.ontology import Dag

LOWEST = 0.01
_GRID = np.arange(1, 100) / 100
_FEWEST_CALLS = 30  # a precision from fewer is too uncertain to promise


def validation_curve(scores: np.ndarray, truth: sparse.csr_array, dag: Dag) -> pd.DataFrame:
    """By threshold: the calls and the correct ones, with ancestors and most specific. No roots."""
    counts = np.zeros((4, len(_GRID) + 1))
    parents = dag.parents.tocoo()
    for values, carried in zip(scores, truth, strict=True):
        true = carried.toarray()
        level = np.where(dag.depth > 0, np.searchsorted(_GRID, values, side="right"), 0)
        # A term is most specific at the thresholds that it passes and no child does.
        below = np.zeros_like(level)
        np.maximum.at(below, parents.col, level[parents.row])
        for row, passed in enumerate((level, np.minimum(level, below))):
            counts[2 * row] += np.bincount(passed, minlength=len(_GRID) + 1)
            counts[2 * row + 1] += np.bincount(passed[true], minlength=len(_GRID) + 1)
    calls, correct, covered, covered_correct = counts[:, ::-1].cumsum(axis=1)[:, ::-1][:, 1:]
    return pd.DataFrame(
        {
            "threshold": _GRID,
            "calls": calls,
            "correct": correct,
            "specific_calls": calls - covered,
            "specific_correct": correct - covered_correct,
            "annotated": (truth @ (dag.depth > 0).astype(np.int64)).sum(),
        }
    ).round(2)


@dataclass(frozen=True)
class Selection:
    """Which scores become calls."""

    threshold: float
    ancestors: bool  # or only the most specific terms
    precision: float | None  # of such calls on validation data, where that is known

    def describe(self) -> str:
        terms = "terms" if self.ancestors else "the most specific terms"
        text = f"{terms} that score {self.threshold:g} or more"
        if self.precision is None:
            return text
        return f"{text}; on validation data, {self.precision:.0%} of such calls were right"


def select(
    curve: pd.DataFrame | Sequence[dict[str, float]],
    min_score: float | None = None,
    precision: float | None = None,
    ancestors: bool = False,
) -> Selection:
    """`min_score`; or the lowest threshold that gave `precision`; or that of the best F1."""
    if min_score is not None and precision is not None:
        raise OntotailError("give a minimum score or a precision, not both")
    for name, value in (("minimum score", min_score), ("precision", precision)):
        if value is not None and not 0 <= value <= 1:
            raise OntotailError(f"the {name} must be between 0 and 1, not {value:g}")
    table, kind = pd.DataFrame(curve).set_index("threshold"), "" if ancestors else "specific_"
    enough = table[table[f"{kind}calls"] >= _FEWEST_CALLS]
    reached = enough[f"{kind}correct"] / enough[f"{kind}calls"]
    if min_score is not None:
        threshold = min_score
    elif precision is None:
        threshold = (table["correct"] / (table["calls"] + table["annotated"] + 1)).idxmax()
    elif (reached >= precision).any():
        threshold = (reached >= precision).idxmax()
    else:
        best = f"the best was {reached.max():.2f}" if len(reached) else "there were too few calls"
        raise OntotailError(f"no threshold gave a precision of {precision:g} on validation: {best}")
    return Selection(float(threshold), ancestors, reached.get(threshold))
