"""New proteins, searched against the donors and embedded as the training proteins were."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from ontotail.donors import Donors
from ontotail.errors import InputError, OntotailError
from ontotail.formats import fasta
from ontotail.formats.embeddings import read_embeddings
from ontotail.inputs import Inputs, no_hits
from ontotail.tasks.encoder import Block, Encoder, Options
from ontotail.tasks.protein.aligner import Aligner
from ontotail.tasks.protein.aligner_options import INFERRED_SEARCH
from ontotail.tasks.protein.organism import SAMPLE, infer_clade
from ontotail.tasks.summary import Summary

if TYPE_CHECKING:
    from ontotail.tasks.protein.esm import Esm

Proteins: TypeAlias = str | os.PathLike[str] | Mapping[str, str]
_EMBEDDED_AT_ONCE = 256


class ProteinEncoder(Encoder):
    ID_COLUMN, UNIT = "protein", "proteins"
    _esm: "Esm | None" = None

    def blocks(
        self, source: Proteins | pd.DataFrame, options: Options, summary: Summary
    ) -> Iterator[Block]:
        """A DataFrame has the columns of `Block.instances`."""

        def stream(skipped: Counter[str]) -> Iterator[fasta.Protein]:
            if isinstance(source, pd.DataFrame):
                return map(fasta.Protein._make, source[[*fasta.Protein._fields[1:]]].itertuples())
            if isinstance(source, str | os.PathLike):
                return fasta.proteins(Path(source).expanduser(), skipped)
            return fasta.proteins(dict(source), skipped)

        # The whole file is checked before any work starts.
        skipped = Counter[str]()
        taxa = Counter(options.taxon or protein.taxon for protein in stream(skipped))
        if skipped:
            summary.add("records", "read", taxa.total() + skipped.total())
            summary.dropped("records", skipped)
        summary.add("proteins", "read", taxa.total())
        self._check_embeddings(options)
        unplaced = {taxon for taxon in taxa if not self.knows(taxon)}

        with tempfile.TemporaryDirectory() as scratch:
            search, search_inferred, residues = self._searches(Path(scratch), options)
            clade = None if unplaced else 0
            for proteins in fasta.protein_blocks(stream(Counter()), residues):
                hits = search(proteins["sequence"])
                if clade is None:
                    step = sum(taxa[taxon] for taxon in unplaced) // SAMPLE + 1
                    rest = (p for p in stream(Counter()) if (options.taxon or p.taxon) in unplaced)
                    sample = fasta.protein_table(islice(rest, 0, None, step))
                    if (rows := proteins.index.get_indexer(sample.index)).min() >= 0:
                        clade = infer_clade(hits[hits["query"].isin(rows)], self.donors)
                    else:
                        clade = infer_clade(search(sample["sequence"]), self.donors)
                inputs = Inputs(
                    np.arange(len(proteins)), hits, search_inferred(proteins["sequence"])
                )
                yield from self.encoded(Block(proteins, inputs), clade, options, summary)

    def _searches(
        self, scratch: Path, options: Options
    ) -> tuple[Callable[[pd.Series], pd.DataFrame], Callable[[pd.Series], pd.DataFrame], int]:
        """Against the donors and against the inferred donors; and the residues to give at once."""
        settings, inferred = self.manifest["search"], self.donors.inferred
        program, threads = os.fspath(options.aligner) if options.aligner else None, options.threads
        own = Aligner(
            settings["tool"], program, self.donors.instances["sequence"], scratch, threads
        )
        mode = "fast" if options.fast else "sensitive"
        diamond = program if program and "diamond" in Path(program).name else None
        other = inferred and Aligner(
            "diamond", diamond, inferred.instances["sequence"], scratch, threads
        )
        inferred_search = INFERRED_SEARCH.copy()
        if options.fast:
            inferred_search["mode"] = self.manifest["fast_inferred_mode"]
        return (
            lambda queries: own.search(queries, settings["max_evalue"], settings["cap"], mode),
            lambda queries: other.search(queries, **inferred_search) if other else no_hits(),
            own.block,
        )

    def knows(self, taxon: int) -> bool:
        nodes = self.donors.taxonomy.nodes
        return nodes.empty or taxon in nodes.index

    def encoded(
        self, searched: Block, clade: int, options: Options, summary: Summary
    ) -> Iterator[Block]:
        """From proteins that have their hits. `clade` stands in for a taxon that is not known."""
        proteins, hits = searched.instances, searched.inputs.hits
        stated = np.full(len(proteins), options.taxon) if options.taxon else proteins["taxon"]
        taxa = np.array([taxon if self.knows(taxon) else clade for taxon in stated], np.int64)
        self._report_taxa(np.asarray(stated), taxa, summary)
        proteins = proteins.assign(taxon=np.where(stated, stated, taxa.clip(min=0)))

        itself = None if options.own_donor else self._itself(proteins)
        if itself is not None:
            hits = hits[hits["subject"] != itself[hits["query"]]]
        inputs = replace(
            searched.inputs,
            hits=hits.groupby("query").head(self.manifest["search"]["max_hits"]),
            sequences=proteins["sequence"].to_numpy(),
            taxa=taxa,
            itself=itself,
        )
        if itself is not None and (inferred := self.donors.inferred):
            found = inputs.inferred_hits
            own = inferred.instances.index.get_indexer(proteins.index)[found["query"]]
            others = (found["subject"] != own) & (found["identity"] < 1)
            inputs = replace(inputs, inferred_hits=found[others])

        vectors: Iterator[np.ndarray] | None = None
        if options.embeddings:
            stored = self._own_vectors(options.embeddings, proteins.index)
            rows = np.flatnonzero(proteins.index.isin(stored))
            summary.add("proteins", "dropped", len(proteins) - len(rows), "has no embedding")
            proteins, inputs = proteins.iloc[rows], inputs.subset(rows)
            vectors, wanted = (stored[name] for name in proteins.index), np.ones(len(rows), bool)
        elif self.manifest["embeddings"] and not (options.fast and self.manifest["fast"]):
            wanted = self.needs_vectors(inputs)
            vectors = self._embedded(proteins["sequence"][wanted], options)
        for part in inputs.parts(_EMBEDDED_AT_ONCE):
            if vectors:
                filled = np.tile(self.scaling["mean"], (len(part), 1))
                for row, vector in zip(np.flatnonzero(wanted[part.rows]), vectors, strict=False):
                    filled[row] = vector
                part = replace(part, **self.standardised(filled))
            yield Block(proteins.iloc[part.rows], part)

    def _report_taxa(self, stated: np.ndarray, used: np.ndarray, summary: Summary) -> None:
        taxonomy = self.donors.taxonomy
        if taxonomy.nodes.empty:
            return
        for (given, taxon), count in Counter(zip(stated, used, strict=True)).items():
            if given == taxon and taxon:
                reason = "as given"
            else:
                reason = f"taxon {given} is not in the model's taxonomy; " if given else ""
                inferred = f"inferred from the hits: {taxonomy.name(taxon)}"
                reason += inferred if taxon else "the hits point to no one clade"
            summary.add("proteins", "with a taxon" if taxon else "with no taxon", count, reason)

    def with_known_facts(self, block: Block, scores: np.ndarray) -> np.ndarray:
        """A protein has the terms of an identical donor, and none that GO forbids in its taxon."""
        if block.inputs.itself is None:
            found = [self._by_sequence.get(one, []) for one in block.instances["sequence"]]
            rows = np.arange(len(found)).repeat([*map(len, found)])
            pairs, terms = self.donors.carried[[d for some in found for d in some]].nonzero()
            # Between the floor and 1, the terms keep their order.
            floor, cells = self.manifest["identical_donor_score"], (rows[pairs], terms)
            scores[cells] = floor + (1 - floor) * scores[cells]
        for taxon in np.unique(block.inputs.taxa):
            scores[np.ix_(block.inputs.taxa == taxon, self.donors.forbidden(taxon))] = 0
        return scores

    @staticmethod
    def shareable(donors: Donors, needed: Collection[str]) -> Donors:
        sequences = pd.read_parquet(donors.folder / "sequences.parquet")
        return replace(donors, instances=donors.instances.join(sequences))

    @cached_property
    def _by_sequence(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for donor, sequence in enumerate(self.donors.instances["sequence"].tolist()):
            found.setdefault(sequence, []).append(donor)
        return found

    def _itself(self, proteins: pd.DataFrame) -> np.ndarray:
        """The donor with each protein's id, or else the first with its sequence; or -1."""
        by_id = self.donors.instances.index.get_indexer(proteins.index)
        twins = [self._by_sequence.get(sequence, [-1])[0] for sequence in proteins["sequence"]]
        return np.where(by_id >= 0, by_id, twins).astype(int)

    def _check_embeddings(self, options: Options) -> None:
        if self.manifest["embeddings"] == "own" and not options.embeddings:
            raise OntotailError(
                "this model was trained on your own embeddings; give these proteins' too"
            )
        if options.embeddings and self.manifest["embeddings"] != "own":
            raise OntotailError("this model makes its own inputs; leave out the embeddings")

    def _own_vectors(self, path: Path, ids: pd.Index) -> dict[str, np.ndarray]:
        stored, width = read_embeddings(path, ids), len(self.scaling["mean"])
        if len(ids) and len(next(iter(stored.values()), ())) != width:
            raise InputError(path, f"has no vector of {width} numbers for {ids[0]}")
        return stored

    def _embedded(self, sequences: pd.Series, options: Options) -> Iterator[np.ndarray]:
        """A protein to a thread, which is faster than all threads on each small product."""
        import torch

        from ontotail.methods.neural.devices import choose_device
        from ontotail.tasks.protein.esm import Esm

        if self._esm is None:
            device = choose_device(options.device)
            self._esm = Esm(self.folder / "esm", device, self.manifest["residues"])
        pool = ThreadPoolExecutor(options.threads, "esm", torch.set_num_threads, (1,))
        try:
            yield from pool.map(self._esm.embed, sequences)
        finally:
            pool.shutdown(cancel_futures=True)
