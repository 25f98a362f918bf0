"""`Predictor`: a fitted method. It gives both the evaluated scores and those of `predict`."""

import importlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from safetensors.numpy import load_file, save

from ontotail.dataset import Dataset
from ontotail.donors import Donors
from ontotail.formats.files import read_json, replacing, write_json
from ontotail.inputs import Inputs
from ontotail.methods.registry import Method
from ontotail.scores import AnyScores, PendingScores


@dataclass(frozen=True)
class Job:
    """What a method is told, beside the data set."""

    model: str
    seed: int
    settings: Mapping[str, Any]
    code: str = ""  # a hash of the method's source
    # The methods that it combines, by name and split. They were fitted by other jobs.
    members: Mapping[str, Mapping[str, AnyScores]] = field(default_factory=dict)
    checkpoint: Path | None = None  # where a network keeps its state between epochs
    earlier: "Predictor | None" = None  # in a refit, the first fit, whose choices stand

    def member_scores(self, split: str, part: Inputs) -> dict[str, np.ndarray]:
        return {name: scores[split].dense(part.rows) for name, scores in self.members.items()}


@dataclass
class Predictor:
    """A method subclasses this with `score`, and with `fit` if it learns anything.

    All that it learns goes into `state` and `arrays`, which are what is saved.
    """

    SETTINGS: ClassVar[Mapping[str, Any]] = {}  # its own, with their defaults
    DONOR_DATA: ClassVar[tuple[str, ...]] = ()  # what of the donors it reads: labels, or inputs

    name: str
    donors: Donors
    state: dict[str, Any]  # JSON values; the method's settings are under "settings"
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    members: Mapping[str, "Predictor"] = field(default_factory=dict)
    device: str = "auto"

    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        return cls(job.model, dataset.donors, {"settings": {**cls.SETTINGS, **job.settings}})

    def score(self, inputs: Inputs) -> np.ndarray:
        """Instances x the first `width` of the donors' terms, each between 0 and 1."""
        members = {name: member.score(inputs) for name, member in self.members.items()}
        return self.combine(inputs, members)

    def combine(self, inputs: Inputs, members: Mapping[str, np.ndarray]) -> np.ndarray:
        """A method with members defines this in place of `score`. It is given their scores."""
        raise NotImplementedError

    def needs_vectors(self, inputs: Inputs) -> np.ndarray:
        """Given their hits, which instances' vectors `score` reads. The rest need no embedding."""
        return np.ones(len(inputs), bool)

    @property
    def width(self) -> int:
        return len(self.donors.terms)

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.state["settings"])

    def held_out_scores(self, dataset: Dataset, job: Job, split: str) -> PendingScores:
        ids = dataset.instances.index[dataset.rows(split)].to_numpy(dtype=str)
        terms = self.donors.terms.index[: self.width].to_numpy(dtype=str)
        blocks = (self.held_out_part(job, split, part) for part in dataset.parts(split))
        return PendingScores(ids, terms, blocks)

    def held_out_part(self, job: Job, split: str, part: Inputs) -> np.ndarray:
        """`score`, but any members' scores are read from their files, and not computed again."""
        if job.members:
            return self.combine(part, job.member_scores(split, part))
        return self.score(part)

    def adopt_donors(self) -> None:
        """Update what was learnt of each donor, when there are more of them than in `fit`."""

    def with_members(self) -> Iterator["Predictor"]:
        yield self
        for member in self.members.values():
            yield from member.with_members()

    def save(self, folder: Path) -> None:
        """As NAME.json and NAME.safetensors."""
        arrays = {
            name: np.require(values, requirements="C") for name, values in self.arrays.items()
        }
        with replacing(folder / f"{self.name}.safetensors") as scratch:
            scratch.write_bytes(save(arrays, metadata={"format": "1"}))
        write_json(folder / f"{self.name}.json", self.state)

    @classmethod
    def load(cls, folder: Path, name: str, donors: Donors, **others: Any) -> Self:
        state, arrays = (
            read_json(folder / f"{name}.json"),
            load_file(folder / f"{name}.safetensors"),
        )
        return cls(name, donors, state, arrays, **others)


def predictor_class(path: str) -> type[Predictor]:
    """From `Method.predictor`. It is imported only now, since an env holds only what it needs."""
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(f"ontotail.methods.{module}"), name)


def load_predictor(
    folder: Path, name: str, methods: Mapping[str, Method], donors: Donors, device: str = "auto"
) -> Predictor:
    """With its members."""
    method = methods[name]
    members = {one: load_predictor(folder, one, methods, donors, device) for one in method.members}
    kind = predictor_class(method.predictor)
    return kind.load(folder, name, donors, members=members, device=device)
