"""Why a protein got a term: the term's ancestors, the donors, and the residues."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ontotail.errors import OntotailError
from ontotail.methods.neural.cnn import OnSequences
from ontotail.methods.neural.sequence_cnn import WINDOW, tokenize
from ontotail.prediction.calls import describe_hits
from ontotail.prediction.model import Model
from ontotail.tasks.encoder import Block

_WINDOWS = 8
_TYPICAL = 128  # donors, whose mean response to each filter is the baseline


@dataclass(frozen=True)
class Explanation:
    term: str
    ancestors: pd.DataFrame  # with the term, by id: name, namespace, score, conditional
    donors: pd.DataFrame  # the hits that carry it, best first
    windows: pd.DataFrame | None  # start, end, residues, effect; for the CNN


class Explainer:
    """For one protein."""

    def __init__(self, model: Model, block: Block) -> None:
        self._predictor, self._donors, self._inputs = model.predictor, model.donors, block.inputs
        self._sequences, hits = block.instances["sequence"], block.inputs.hits
        self.hits = describe_hits(hits, self._sequences, self._donors)
        self.hits["rank"] = range(1, len(hits) + 1)
        self.scores = next(model.score(block))[1][0]

    def __call__(self, term: str) -> Explanation:
        donors, cnn = self._donors, self._predictor
        place = term_place(donors.terms.index, term)
        above = donors.dag.ancestors[[place]].indices
        if isinstance(cnn, OnSequences) and cnn.name == "bayesian" and place < cnn.width:
            conditional, windows = self._from_cnn(cnn, above)
        else:  # all of a term's parents are at most as likely as the least likely one
            parents = (self.scores[row.indices].min(initial=1) for row in donors.dag.parents[above])
            conditional, windows = self.scores[above] / np.fromiter(parents, float), None
        ancestors = donors.terms.iloc[above].assign(
            score=self.scores[above], conditional=conditional
        )
        carries = donors.carried[:, [place]].toarray()[self.hits["subject"], 0]
        return Explanation(donors.terms.index[place], ancestors, self.hits[carries], windows)

    def _from_cnn(self, cnn: OnSequences, above: np.ndarray) -> tuple[np.ndarray, pd.DataFrame]:
        """The sigmoids of the labels `above`, and the windows that most raise their product.

        A filter's effect is the slope of log P(term) in its response, times how far that response
        exceeds a typical protein's. It belongs to the window where the filter responds most.
        """
        network, batch = cnn.network, cnn.batch(self._inputs)
        encoder = network.get_submodule("encoder")
        known = self._donors.instances["sequence"]
        with torch.no_grad():
            typical = _responses(encoder, tokenize(known[:: len(known) // _TYPICAL + 1]))[0].mean(0)
            response, starts = _responses(encoder, batch.inputs)
        encoded = encoder.get_submodule("dense")(response.requires_grad_())
        conditional = network.head.logits(encoded, batch.hints)[0, above].sigmoid()
        (slope,) = torch.autograd.grad(conditional.log().sum(), response)
        raised = (response.detach() - typical).clamp(min=0)
        effect = pd.Series((slope * raised)[0].tolist()).groupby(starts[0].cpu().numpy()).sum()
        effect, sequence = effect[effect > 0].nlargest(_WINDOWS), self._sequences.iloc[0]
        windows = pd.DataFrame(
            [
                (start + 1, min(start + WINDOW, len(sequence)), sequence[start:][:WINDOW], value)
                for start, value in zip(effect.index, effect, strict=True)
            ],
            columns=["start", "end", "residues", "effect"],
        )
        return conditional.detach().cpu().numpy(), windows


def _responses(encoder: torch.nn.Module, tokens: np.ndarray) -> tuple[Tensor, Tensor]:
    pooled, starts = encoder.best_windows(tokens)  # type: ignore[operator]
    return pooled.relu(), starts


def term_place(terms: pd.Index, term: str) -> int:
    matches = np.flatnonzero(terms.str.upper() == term.strip().upper())
    if not len(matches):
        raise OntotailError(f"the model does not score {term}; its terms are in terms.parquet")
    return int(matches[0])
