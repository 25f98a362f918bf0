"""What is known of each term that a model scores: whether it is worth calling, and its groups."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.errors import OntotailError
from ontotail.ontology import BINDING, Dag

_LEAST_BITS = 2  # a GO term on over a quarter of all proteins is uninformative
_LEAST_SLIM_BITS = 1  # GO chose the slim's terms as worth reporting, so they may be commoner
# GO groups some terms by their molecule's class or role, so that binding ATP is "drug binding".
_CHEMICAL_CLASSES = (
    *("GO:0008144", "GO:0017144", "GO:0042737"),  # drug: binding, metabolism, catabolism
    *("GO:0097159", "GO:1901363"),  # binding of an organic cyclic or a heterocyclic compound
    *("GO:0036094", "GO:0043167", "GO:0097367"),  # of a small molecule, ion or sugar derivative
)
# Each of these joins several places: the cell periphery is the plasma membrane or the cell wall.
_UNIONS_OF_PLACES = ("GO:0071944", "GO:0031975", "GO:0030312")
# Cytoplasm, cytosol, nucleus, plasma membrane and membrane: common, but each is a real place.
_PLACES = ("GO:0005737", "GO:0005829", "GO:0005634", "GO:0005886", "GO:0016020")
# Self-binding terms. GO's rule 46 forbids transferring them, or their descendants, by homology.
_SELF_BINDING = ("GO:0042803", "GO:0051260", "GO:0051289", "GO:0070207", "GO:0043621", "GO:0032840")


@dataclass(frozen=True)
class Terms:
    """Each array has an entry for each term, in the order of the scores' columns."""

    table: pd.DataFrame  # by id: name, namespace, train_positives, and perhaps subsets and ec
    dag: Dag

    @cached_property
    def namespaces(self) -> pd.Categorical:
        return pd.Categorical(self.table["namespace"])

    @cached_property
    def below_root(self) -> np.ndarray:
        """All but a namespace's only root. Several roots, as EC has, are classes like any other."""
        top, namespace = self.dag.depth == 0, self.namespaces.codes
        return ~top | (np.bincount(namespace, top)[namespace] > 1)

    @cached_property
    def information(self) -> np.ndarray:
        """Information content: -log2((term's training positives + 1) / (its namespace's + 1))."""
        # The patient models of 0.3.0 hold no counts, so theirs is NaN.
        positives = self.table.reindex(columns=["train_positives"]).to_numpy(float)[:, 0]
        namespace = self.namespaces.codes
        total = np.bincount(namespace, positives * (self.dag.depth == 0))[namespace]
        return np.log2((np.maximum(total, positives) + 1) / (positives + 1))

    @cached_property
    def functions(self) -> np.ndarray:
        """The terms that count as annotation: all but roots, "binding" and "protein binding"."""
        return self.below_root & ~self._among(BINDING)

    @cached_property
    def informative(self) -> np.ndarray:
        """Not a root, binding, a very common term, or one that GO holds to be too general."""
        least = np.where(self._subset("goslim_generic"), _LEAST_SLIM_BITS, _LEAST_BITS)
        usual = self.table.index.str.startswith("GO:") & (self.information < least)
        general = self._subset("gocheck_do_not_annotate")
        general |= self._subset("gocheck_do_not_manually_annotate") | self._among(
            _CHEMICAL_CLASSES + _UNIONS_OF_PLACES
        )
        return self.functions & ~((general | usual) & ~self._among(_PLACES))

    @cached_property
    def publishable(self) -> np.ndarray:
        """The informative terms that GO's rules let an electronic annotation use."""
        forbidden = self._subset("gocheck_do_not_annotate") | self.at_or_below(*_SELF_BINDING)
        return self.informative & ~forbidden

    @cached_property
    def slim(self) -> np.ndarray:
        """GO's generic slim; for another ontology, the top level."""
        if (slim := self._subset("goslim_generic") & self.informative).sum() > 10:
            return np.asarray(slim)
        return self.informative & ~(self.strict_ancestors @ self.informative)

    @cached_property
    def ec(self) -> np.ndarray:
        """The EC number that a term implies, as far as its cross-references agree; or ""."""

        def shared(numbers: str) -> str:
            by_level = zip(*(number.split(".") for number in numbers.split()), strict=True)
            levels = [level[0] for level in takewhile(lambda x: len({*x}) == 1, by_level)]
            return ".".join([*levels, *"----"][:4]) if levels else ""

        return np.array([*map(shared, self._text("ec"))], object)

    @cached_property
    def strict_ancestors(self) -> sparse.csr_array:
        return self.dag.ancestors > sparse.eye_array(len(self.dag), dtype=bool, format="csr")

    def most_specific(self, marked: sparse.csr_array) -> sparse.csr_array:
        """In each row of instances x terms, those that have no marked descendant."""
        return marked > marked @ self.strict_ancestors

    def at_or_below(self, *ids: str) -> np.ndarray:
        return np.asarray(self.dag.ancestors @ self._among(ids))

    def place(self, wanted: str) -> int:
        """The column number of the term with this id, former id or name, ignoring case."""
        text, ids, names = wanted.strip().lower(), self.table.index, self._text("name").str.lower()
        former = (" " + self._text("former_ids") + " ").str.lower()
        for matches in (
            ids.str.lower() == text,
            former.str.contains(f" {text} ", regex=False),
            names == text,
        ):
            if text and matches.sum() == 1:
                return int(np.argmax(matches))
        near = names.iloc[np.argsort(names.str.len().to_numpy(), kind="stable")]
        for word in text.split():
            near = near[near.str.contains(word, regex=False)]
        hints = "".join(f"\n  {term}  {self.table.at[term, 'name']}" for term in near.index[:8])
        if hints:
            raise OntotailError(f"{wanted} is not one term's id or name; is it among these?{hints}")
        raise OntotailError(f"the model does not score {wanted}; its terms are in terms.parquet")

    def _among(self, ids: tuple[str, ...] | list[str]) -> np.ndarray:
        return np.asarray(self.table.index.isin(ids))

    def _text(self, column: str) -> pd.Series:
        """A column of text, empty if it is missing, as from an edge table or a model of 0.3.0."""
        return self.table.reindex(columns=[column])[column].astype(str).fillna("")

    def _subset(self, name: str) -> np.ndarray:
        """The ontology's own subset, or if it has no such subset, that of a bundled GO release."""
        own = self._text("subsets").str.contains(rf"\b{name}\b").to_numpy(bool, copy=True)
        lines = map(str.split, Path(__file__).with_name("go_subsets.txt").read_text().splitlines())
        bundled = [term for subset, *terms in lines if subset == name for term in terms]
        return own if own.any() else self._among(bundled)


def only(marked: sparse.csr_array, kept: np.ndarray) -> sparse.csr_array:
    """A boolean matrix with those stored entries of `marked` for which `kept` is true."""
    matrix = sparse.csr_array((kept, marked.indices, marked.indptr), marked.shape, bool, copy=True)
    matrix.eliminate_zeros()
    return matrix


def entries(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """matrix[rows, columns], as an array even if there are no such cells."""
    searchable = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
    return searchable[rows, columns] if len(rows) else np.zeros(0, matrix.dtype)
