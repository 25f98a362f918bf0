"""Why a protein got a term: the term's ancestors, the donors, and the residues."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ontotail.methods.neural.cnn import OnSequences
from ontotail.methods.neural.sequence_cnn import WINDOW, tokenize
from ontotail.prediction.evidence import Evidence
from ontotail.prediction.model import Model
from ontotail.prediction.thresholds import Selection
from ontotail.tasks.encoder import Block

_WINDOWS = 8
_TYPICAL = 128  # donors, whose mean response to each filter is the baseline


@dataclass(frozen=True)
class Explanation:
    term: str
    ancestors: pd.DataFrame  # with the term, by id: name, namespace, score, conditional
    donors: pd.DataFrame  # the significant hits that carry it, best first
    windows: pd.DataFrame | None  # start, end, residues, effect; for the CNN


class Explainer:
    """Explains the scores of a block that holds one protein."""

    def __init__(self, model: Model, block: Block) -> None:
        self._predictor, self._donors, self._inputs = model.predictor, model.donors, block.inputs
        self._sequences, self._caller = block.instances["sequence"], model.caller
        self._scored = model.scored_block(block, 0)
        self.scores = self._scored.scores.toarray()[0]
        inputs = block.inputs
        self.evidence = Evidence(block.instances, inputs.hits, inputs.inferred_hits, model.donors)

    def calls(self, selection: Selection) -> pd.DataFrame:
        return self._caller.calls(self._scored, selection, self.evidence)

    def __call__(self, place: int) -> Explanation:
        """Explain the term with this column number."""
        donors, cnn = self._donors, self._predictor
        above = donors.dag.ancestors[[place]].indices
        # P(term | parents) is estimated as its score / its least likely parent's score.
        parents = (self.scores[row.indices].min(initial=1) for row in donors.dag.parents[above])
        least = np.fromiter(parents, float).clip(min=1e-30)
        conditional, windows = np.minimum(self.scores[above] / least, 1), None
        if isinstance(cnn, OnSequences) and cnn.name == "bayesian" and place < cnn.width:
            sigmoids, found = self._from_cnn(cnn, above)
            # The CNN's own sigmoids are shown, unless a donor or the taxon overrode the score.
            if np.isclose(sigmoids.prod(), self.scores[place], rtol=0.01):
                conditional, windows = sigmoids, found
        ancestors = donors.terms.iloc[above].assign(
            score=self.scores[above], conditional=conditional
        )
        hits = self.evidence.hits.assign(rank=lambda hits: range(1, len(hits) + 1))
        carries = self.evidence.carried[:, [place]].toarray()[hits["subject"], 0]
        return Explanation(donors.terms.index[place], ancestors, hits[carries], windows)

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
