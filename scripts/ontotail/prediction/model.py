"""`Model`: a task's `Encoder`, a `Predictor` and its thresholds, opened from a folder."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.donors import Donors
from ontotail.inputs import Inputs
from ontotail.methods.predictor import Predictor, load_predictor
from ontotail.methods.registry import BY_TASK
from ontotail.prediction.calls import Caller, Scored, from_floor
from ontotail.prediction.candidates import candidates
from ontotail.prediction.locating import model_folder
from ontotail.prediction.manifest import FORMAT, read_manifest
from ontotail.prediction.migration import migrate
from ontotail.prediction.thresholds import Selection, select
from ontotail.tasks.encoder import Block, Encoder, Options, encoder_class
from ontotail.tasks.summary import Summary


class Model:
    """A saved model of any task. `folder` may also be an archive, a URL or a Hugging Face name.

    The `source` of its methods is a FASTA file or sequences by id; a table, as a file or a
    DataFrame; or patients' events. Their further keywords are the fields of `Options`.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        aligner: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        device: str = "auto",
        embeddings: str | os.PathLike[str] | None = None,
        fast: bool = False,
    ) -> None:
        self.folder = self.stored = model_folder(os.fspath(folder))
        self.manifest = read_manifest(self.folder)
        if self.manifest["format"] < FORMAT:
            self._migrated = tempfile.TemporaryDirectory()
            self.folder = Path(self._migrated.name)
            self.manifest = migrate(self.stored, self.manifest, self.folder)
        vectors = Path(embeddings).expanduser() if embeddings else None
        self.options = Options(threads or usable_cores(), device, aligner, vectors, fast)

    @cached_property
    def donors(self) -> Donors:
        return Donors.load(self.folder)

    @cached_property
    def encoder(self) -> Encoder:
        def needs_vectors(inputs: Inputs) -> np.ndarray:
            return self.predictor.needs_vectors(inputs)  # loaded only once the input is checked

        kind = encoder_class(self.manifest["task"])
        return kind(self.folder, self.manifest, self.donors, needs_vectors)

    @cached_property
    def predictor(self) -> Predictor:
        name, methods = self.manifest["method"], BY_TASK[self.manifest["task"]]
        folder = self.folder / "predictors"
        return load_predictor(folder, name, methods, self.donors, self.options.device)

    @cached_property
    def caller(self) -> Caller:
        return Caller(self.donors, self.manifest)

    @property
    def terms(self) -> pd.DataFrame:
        """The terms that it scores, by id."""
        return self.donors.terms.copy()

    def predict(
        self,
        source: Any,
        min_score: float | None = None,
        precision: float | None = None,
        ancestors: bool = False,
        **options: Any,
    ) -> pd.DataFrame:
        """The table of `ontotail predict`. `attrs["uncalled"]` lists the ids with no row."""
        selection, tables, uncalled = self.selection(min_score, precision, ancestors), [], []
        blocks = self.scored(source, self.caller.floor(selection), Summary(), **options)
        caller, blocks = self.caller.for_proteome(blocks)
        for scored in blocks:
            tables.append(caller.calls(scored, selection, caller.evidence(scored)))
            ids = scored.instances.index
            uncalled += list(ids[~ids.isin(tables[-1].iloc[:, 0])])
        table = pd.concat(tables, ignore_index=True)
        table.attrs = {
            "threshold": selection.threshold,
            "thresholds": selection.thresholds,
            "uncalled": uncalled,
            "distant": bool(caller.distant),
        }
        return table

    def candidates(
        self,
        terms: str | Sequence[str],
        source: Any = None,
        top: int = 50,
        only_new: bool = False,
        **options: Any,
    ) -> pd.DataFrame:
        """The table of `ontotail candidates`. With no `source`, it ranks the training organism."""
        return candidates(self, terms, source, top, only_new, Summary(), **options)

    def stage_two(self, source: Any, output: str = "marginals", **options: Any) -> pd.DataFrame:
        """Stage II's labels, with their local precision rates. `output` is marginals or map."""
        tables = self.stage_two_tables(source, output, Summary(), **options)
        return pd.concat(tables, ignore_index=True)

    def stage_two_tables(
        self, source: Any, output: str, summary: Summary, **options: Any
    ) -> Iterator[pd.DataFrame]:
        from ontotail.prediction.stage_two import labels  # it loads numba

        blocks = self.blocks(source, summary, **options)
        scored = (part for block in blocks for part in self.score(block))
        return labels(self.folder, self.donors.terms, scored, self.encoder.ID_COLUMN, output)

    def scores(self, source: Any, **options: Any) -> pd.DataFrame:
        """Every score: instances x terms."""
        return pd.concat(
            pd.DataFrame(scores, part.instances.index.rename(None), self.donors.terms.index)
            for block in self.blocks(source, Summary(), **options)
            for part, scores in self.score(block)
        )

    def selection(
        self, min_score: float | None, precision: float | None, ancestors: bool
    ) -> Selection:
        return select(self.manifest, min_score, precision, ancestors)

    def blocks(self, source: Any, summary: Summary, **options: Any) -> Iterator[Block]:
        return self.encoder.blocks(source, replace(self.options, **options), summary)

    def score(self, block: Block) -> Iterator[tuple[Block, np.ndarray]]:
        """A few of the block's instances at a time, with their scores for every term."""
        parts, predictor = list(block.inputs.parts()), self.predictor
        with ThreadPoolExecutor(self.options.threads) as pool:
            scored = list(pool.map(predictor.score, parts))
        for inputs, scores in zip(parts, scored, strict=True):
            part = Block(block.instances.iloc[inputs.rows], inputs)
            scores = np.pad(scores, [(0, 0), (0, len(self.donors.terms) - scores.shape[1])])
            yield part, self.encoder.with_known_facts(part, scores)

    def scored(
        self, source: Any, floor: float, summary: Summary, **options: Any
    ) -> Iterator[Scored]:
        """Some instances at a time, with their scores from `floor` up."""
        return (
            self.scored_block(block, floor) for block in self.blocks(source, summary, **options)
        )

    def scored_block(self, block: Block, floor: float | np.ndarray) -> Scored:
        parts = [from_floor(scores, floor) for _, scores in self.score(block)]
        instances = block.instances.rename_axis(self.encoder.ID_COLUMN)
        scores = sparse.vstack(parts, format="csr")
        return Scored(instances, block.inputs.hits, scores, block.inputs.inferred_hits)


class TableModel(Model):
    """`Model`, with the arguments that concern a table."""

    def __init__(self, folder: str | os.PathLike[str], device: str = "auto") -> None:
        super().__init__(folder, device=device)


def usable_cores() -> int:
    """On a cluster, those of the job."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
