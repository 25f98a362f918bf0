"""Stage II's labels and the local precision rates for new instances."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.errors import InputError, OntotailError
from ontotail.methods.two_stage.stage_two import StageTwo
from ontotail.tasks.encoder import Block

FILE = "two_stage.npz"  # in the model's folder
_SECONDS = 10  # for one instance's MAP


def labels(
    folder: Path,
    terms: pd.DataFrame,
    scored: Iterable[tuple[Block, np.ndarray]],
    id_column: str,
    output: str = "marginals",
) -> Iterator[pd.DataFrame]:
    """A row for each label, ancestors included. `scored` has the scores for the model's `terms`."""
    if output not in ("marginals", "map"):
        raise OntotailError(f"Stage II's output is marginals or map, not {output}")
    if not (folder / FILE).exists():
        raise InputError(folder, "has no Stage II; train with its method in two_stage.models")
    stage = StageTwo.load(folder / FILE)
    known = terms.index.get_indexer(pd.Index(stage.terms))
    for block, every_score in scored:
        scores = every_score[:, known]
        rates = stage.rates(scores)
        marginals = stage.marginals(scores, rates)
        if output == "map":
            on, proven = stage.likeliest(scores, _SECONDS)
            if not proven.all():
                message = "%d instances reached the time limit, and keep the best set found"
                logging.getLogger(__name__).warning(message, (~proven).sum())
        else:
            on = marginals >= stage.marginals.threshold
        rows, columns = cells = on.nonzero()
        table = {
            id_column: block.instances.index[rows],
            "term": stage.terms[columns],
            "name": terms["name"].to_numpy()[known[columns]],
            "score": scores[cells],
            "rate": rates[cells],
            "marginal": marginals[cells],
        }
        yield pd.DataFrame(table).iloc[np.lexsort((-marginals[cells], rows))]
