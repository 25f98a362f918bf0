"""A saved model's method, rebuilt from its folder out of the classes that were evaluated."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from ontotail.errors import InputError, OntotailError
from ontotail.formats.embeddings import read_embeddings
from ontotail.methods.donors import Queries
from ontotail.methods.neural import cnn
from ontotail.methods.neural.devices import choose_device
from ontotail.methods.neural.network import Batch
from ontotail.methods.neural.sequence_cnn import tokenize
from ontotail.methods.transfer.best_hit import best_hit_labels
from ontotail.prediction.calls import Scored, from_floor
from ontotail.prediction.on_vectors import OnVectors, trained
from ontotail.prediction.saved import SavedModel

Embed = Callable[[pd.Series], np.ndarray]  # sequences by id, to a vector each


class Scorer(ABC):
    def __init__(self, model: SavedModel, device: torch.device) -> None:
        self.model, self._device = model, device

    @abstractmethod
    def _score(self, sequences: pd.Series, queries: Queries) -> np.ndarray: ...

    def scores(self, sequences: pd.Series, hits: pd.DataFrame) -> Iterator[np.ndarray]:
        """Proteins x terms, a few proteins at a time."""
        queries = Queries(np.arange(len(sequences)), hits, np.empty((len(sequences), 0)))
        return (self._score(sequences.iloc[part.rows], part) for part in queries.parts())

    def scored(
        self,
        sequences: pd.Series,
        hits: pd.DataFrame,
        floor: float,
        progress: Callable[[int], object] = int,
    ) -> Scored:
        parts = [sparse.csr_array((0, len(self.model.donors.terms)), dtype=np.float32)]
        for part in self.scores(sequences, hits):
            parts.append(from_floor(part, floor))
            progress(len(part))
        return Scored(sequences, hits, sparse.vstack(parts, format="csr"))


class CnnScorer(Scorer):
    def __init__(self, model: SavedModel, device: torch.device) -> None:
        super().__init__(model, device)
        self._settings, donors = model.manifest["networks"]["bayesian"], model.donors
        built = cnn.build("bayesian", self._settings, donors.dag, donors.carried[:0])
        self.network = trained(built, model.folder, "bayesian", device)

    def batch(self, sequences: pd.Series, hits: pd.DataFrame) -> Batch:
        limit = self._settings["neighbour_evalue"]
        hints = best_hit_labels(hits, len(sequences), self.model.donors.carried, limit)
        given = torch.from_numpy(hints.toarray()).to(self._device).float()
        return Batch(tokenize(sequences), torch.empty(0), given)

    @torch.no_grad()
    def _score(self, sequences: pd.Series, queries: Queries) -> np.ndarray:
        return np.asarray(self.network(self.batch(sequences, queries.hits)).cpu())


class EnsembleScorer(Scorer):
    def __init__(self, model: SavedModel, device: torch.device, embed: Embed) -> None:
        super().__init__(model, device)
        self._on_vectors = OnVectors(model.folder, model.manifest, model.donors, device)
        self._embed = embed

    def _score(self, sequences: pd.Series, queries: Queries) -> np.ndarray:
        return self._on_vectors(self._embed(sequences), queries)


def load_scorer(model: SavedModel, device: str, embeddings: Path | None) -> Scorer:
    """`embeddings` holds the queries' vectors, if the model was trained on the user's own."""
    chosen, source = choose_device(device), model.manifest.get("embeddings")
    if source == "own" and not embeddings:
        raise OntotailError(
            "this model was trained on your own embeddings; give these proteins' too"
        )
    if embeddings:
        if source != "own":
            raise OntotailError("this model makes its own inputs; leave out the embeddings")
        return EnsembleScorer(model, chosen, _from_file(embeddings, model.manifest["width"]))
    if model.manifest["method"] == "bayesian":
        return CnnScorer(model, chosen)
    from ontotail.tasks.protein.esm import Esm  # `transformers` takes seconds to load

    esm = Esm(model.folder / "esm", chosen)
    return EnsembleScorer(model, chosen, lambda sequences: np.array([*map(esm.embed, sequences)]))


def _from_file(path: Path, width: int) -> Embed:
    stored = read_embeddings(path)

    def embed(sequences: pd.Series) -> np.ndarray:
        for name in sequences.index:
            if len(stored.get(name, ())) != width:
                raise InputError(path, f"has no vector of {width} numbers for {name}")
        return np.array([stored[name] for name in sequences.index])

    return embed
