"""From scores to rows that a biologist can read: each call, its precision and its evidence."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.donors import Donors
from ontotail.inputs import cells, no_hits
from ontotail.prediction.evidence import CLOSE, Evidence
from ontotail.prediction.terms import Terms, entries, only
from ontotail.prediction.thresholds import LOWEST, Selection, select

BANDS = 20  # of the score, in each of which validation measures the precision of calls
_CERTAIN = 0.95  # the least that an identical donor's term scores, unless the taxon rules it out
_SAMPLE = 2000  # proteins at the start of a file, by which its distance from training is judged
_USUAL_HIT_SHARE = 0.4  # stands in for that of the validation proteins, in a model of 0.3.0
_LEADING = ["term", "name", "namespace", "score", "donor", "identity", "coverage", "evalue"]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scored:
    """Some instances, with only those of their scores that reach a minimum."""

    instances: pd.DataFrame  # as in `Block`; the index is named for the first column of the calls
    hits: pd.DataFrame  # as in `Inputs`
    scores: sparse.csr_array  # instances x terms
    inferred_hits: pd.DataFrame = field(default_factory=no_hits)


def from_floor(scores: np.ndarray, floor: float | np.ndarray) -> sparse.csr_array:
    """`floor` is one number, or one for each term."""
    kept = cells((scores >= np.float32(floor)) & (scores != 0))
    return sparse.csr_array((scores[kept], kept), scores.shape)


def passing(scores: sparse.csr_array, terms: Terms, selection: Selection) -> np.ndarray:
    """Whether each stored score reaches its namespace's threshold."""
    thresholds = selection.of(terms.namespaces.categories)[terms.namespaces.codes]
    return np.asarray(scores.data.astype(float) >= thresholds[scores.indices])


def outranked(scores: sparse.csr_array, terms: Terms, default: Selection) -> sparse.csr_array:
    """Marks the ancestors of default calls. At the same score, these are right more often."""
    called = passing(scores, terms, default) & terms.informative[scores.indices]
    return only(scores, called) @ terms.strict_ancestors


def band(scores: np.ndarray) -> np.ndarray:
    return np.minimum(scores * BANDS, BANDS - 1).astype(int)


@dataclass(frozen=True)
class Caller:
    """Makes a model's calls."""

    donors: Donors
    manifest: Mapping[str, Any]
    distant: str = ""  # if the proteins are far from those of training, the sentence that says so

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.donors.terms, self.donors.dag)

    @cached_property
    def default(self) -> Selection:
        return select(self.manifest)

    def floor(self, *selections: Selection) -> float:
        """The lowest score that is needed to make these calls."""
        lowest = LOWEST if any(map(self._uses_consensus, selections)) else _CERTAIN
        return min(lowest, *(selection.threshold for selection in (self.default, *selections)))

    def _uses_consensus(self, selection: Selection) -> bool:
        return selection.consensus and self.donors.inferred is not None

    def for_proteome(self, blocks: Iterable[Scored]) -> tuple["Caller", Iterator[Scored]]:
        """The caller that suits these proteins, and all the blocks again.

        They are distant if significant hits are under half as common as in validation. Validation
        then says nothing of their calls, so those need a donor, and no precision is quoted.
        """
        blocks, read, hit = iter(blocks), [], np.zeros(0, bool)
        for scored in blocks:
            read.append(scored)
            if not (evidence := self.evidence(scored)):
                break
            if len(hit := np.append(hit, evidence.hit_counts > 0)[:_SAMPLE]) == _SAMPLE:
                break
        usual = self.manifest["validation"].get("hit_share", _USUAL_HIT_SHARE)
        if not len(hit) or hit.mean() >= usual / 2:
            return self, chain(read, blocks)
        distant = (
            f"{'Of the first' if len(hit) == _SAMPLE else 'Of'} {len(hit):,} proteins, "
            f"{hit.sum():,} had a significant hit among the annotated ones. They are far from what "
            "this model learnt, so its precision on validation does not hold for them. Unless a "
            "minimum score is set, a term is called only if such a hit carries it."
        )
        _log.warning("%s", distant)
        return replace(self, distant=distant), chain(read, blocks)

    def describe(self, selection: Selection) -> str:
        # A model of 0.3.0 counted uninformative calls in its precision.
        other_calls = "precision" not in self.manifest and not selection.ancestors
        other_calls &= bool((self.terms.informative != self.terms.below_root).any())
        if self.distant or other_calls:
            selection = replace(selection, precision=None)
        if not self._uses_consensus(selection):
            return selection.describe()
        return (
            f"{selection.describe()}. Terms that inferred donors of {CLOSE:.0%} identity or more "
            "agree on are called too, though they score low where few experiments test them"
        )

    def evidence(self, scored: Scored) -> Evidence | None:
        """Only proteins have any."""
        if "sequence" not in scored.instances:
            return None
        return Evidence(scored.instances, scored.hits, scored.inferred_hits, self.donors)

    def calls(
        self, scored: Scored, selection: Selection, evidence: Evidence | None
    ) -> pd.DataFrame:
        """By instance and namespace, best first. With no `evidence`, those columns are left out."""
        scores, terms = scored.scores, self.terms
        passed = only(scores, passing(scores, terms, selection))
        if evidence and not selection.by_score:
            passed += only(scores, scores.data >= np.float32(_CERTAIN)) * evidence.certain
        if evidence and self._uses_consensus(selection):
            passed += only(scores, scores.data >= np.float32(LOWEST)) * evidence.consensus
        if evidence and (selection.gaf or (self.distant and not selection.by_score)):
            passed = passed * (evidence.donor_counts > 0)
        allowed = terms.below_root if selection.ancestors else terms.informative
        passed = only(passed, (terms.publishable if selection.gaf else allowed)[passed.indices])
        cells = (scores * (passed if selection.ancestors else terms.most_specific(passed))).tocoo()
        order = np.lexsort((cells.col, -cells.data, terms.namespaces.codes[cells.col], cells.row))
        return self.table(scored, cells.row[order], cells.col[order], cells.data[order], evidence)

    def table(
        self,
        scored: Scored,
        rows: np.ndarray,
        columns: np.ndarray,
        scores: np.ndarray,
        evidence: Evidence | None,
    ) -> pd.DataFrame:
        """A row for each of these cells of the block's scores."""
        ids, terms = scored.instances.index, self.terms
        table = terms.table[["name", "namespace"]].iloc[columns].rename_axis("term").reset_index()
        table = table.assign(
            score=scores,
            precision=self._precision(scored, rows, columns, scores, evidence),
            information_content=terms.information[columns].round(2),
        )
        if evidence:
            own = self.donors.instances.index.get_indexer(ids)[rows]
            known = (own >= 0) & entries(self.donors.carried, own.clip(0), columns)
            table["status"] = pd.Series(np.where(known, "known", "new"), dtype=str)
            table = table.join(evidence.of_calls(rows, columns))
            first = [*_LEADING, "donors", "hits"]
            table = table[[*first, *table.columns.drop(first)]]
        table.insert(0, ids.name, ids[rows])
        return table.drop(columns="namespace") if ids.name == "patient" else table

    def _precision(
        self,
        scored: Scored,
        rows: np.ndarray,
        columns: np.ndarray,
        scores: np.ndarray,
        evidence: Evidence | None,
    ) -> np.ndarray:
        """The share of validation calls like each of these that were right: see validation.py."""
        precision, terms = np.full(len(rows), np.nan), self.terms
        if "precision" in self.manifest and not self.distant:
            measured = [self.manifest["precision"][name] for name in terms.namespaces.categories]
            donor = entries(evidence.donor_counts, rows, columns) > 0 if evidence else 0 * rows
            general = entries(outranked(scored.scores, terms, self.default), rows, columns)
            namespace = terms.namespaces.codes[columns]
            precision = np.array(measured)[namespace, 1 * donor, 1 * general, band(scores)]
        if evidence:
            precision[
                entries(evidence.certain, rows, columns) & (scores >= np.float32(_CERTAIN))
            ] = 1
        return precision
