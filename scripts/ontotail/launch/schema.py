"""The schema of config.yaml. The defaults are in that file alone."""

import datetime
import re
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from ontotail.methods.registry import METHODS

EVIDENCE_CODES = (
    *("EXP", "IDA", "IPI", "IMP", "IGI", "IEP"),  # experimental
    *("HTP", "HDA", "HMP", "HGI", "HEP"),  # high throughput
    *("IBA", "IBD", "IKR", "IRD"),  # phylogenetic
    *("ISS", "ISO", "ISA", "ISM", "IGC", "RCA"),  # computational
    *("TAS", "NAS", "IC", "ND", "IEA"),
)

T = TypeVar("T")


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return re.split(r"[,\s]+", value.strip())
    return value if isinstance(value, list) else [value]


def _distinct(values: list[T]) -> list[T]:
    return list(dict.fromkeys(values))


def _one_of(value: str, allowed: Any) -> str:
    if value not in allowed:
        raise ValueError(f"must be one of {', '.join(allowed)}")
    return value


def _source(value: str) -> str:
    if "://" in value:
        url = urlsplit(value)
        _one_of(url.scheme, ("https", "http"))
        if url.username:
            raise ValueError("a login in a URL would reach logs and reports; put it in ~/.netrc")
    return value


Several = Annotated[
    list[T], BeforeValidator(_listed), AfterValidator(_distinct), Field(min_length=1)
]
Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Probability = Annotated[float, Field(gt=0, le=1)]
Source = Annotated[str, Field(min_length=1), AfterValidator(_source)]
Name = Annotated[str, Field(pattern=r"^[\w.-]+$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class Data(Section):
    sequences: Source | None
    annotations: Source | None
    ontology: Source | None
    later_annotations: Source | None
    embeddings: Source | None


class Servers(Section):
    uniprot_archive: Source
    uniprot_rest: Source
    go_archive: Source
    go_current: Source
    go_ontology: Source


class Download(Section):
    taxon: Count
    mnemonic: Annotated[Name, AfterValidator(str.upper)]
    gaf_name: Name
    uniprot_release: Annotated[str, Field(pattern=r"^(current|\d{4}_\d\d)$")]
    go_release: Annotated[str, Field(pattern=r"^(current|\d{4}-\d\d-\d\d)$")]
    store: str
    attempts: Count
    servers: Servers

    @field_validator("uniprot_release", "go_release", mode="before")
    @classmethod
    def _as_typed(cls, value: Any) -> Any:
        """YAML reads 2019_01 as a number and 2018-07-02 as a date."""
        if isinstance(value, int):
            return f"{value // 100}_{value % 100:02}"
        return value.isoformat() if isinstance(value, datetime.date) else value


class Labels(Section):
    evidence: Several[Annotated[str, AfterValidator(lambda v: _one_of(v.upper(), EVIDENCE_CODES))]]
    relations: Several[str]
    min_positives: Count

    @field_validator("relations")
    @classmethod
    def _upwards(cls, relations: list[str]) -> list[str]:
        if "has_part" in relations:
            raise ValueError("has_part points from a whole to its part, so it cannot propagate")
        return relations


class Split(Section):
    method: Literal["random", "homology", "temporal", "file"]
    file: Source | None
    valid: Probability
    test: Probability
    max_identity: Annotated[float, Field(ge=0, le=1)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.method == "file") != (self.file is not None):
            raise ValueError("set both `method: file` and `file`, or neither")
        if self.valid + self.test >= 1:
            raise ValueError("valid and test leave nothing to train on")
        return self


class Search(Section):
    tool: Literal["blast", "diamond"]
    from_path: bool
    shards: Annotated[int, Field(ge=1, le=10_000)]
    max_evalue: Positive
    max_hits: Count
    neighbour_evalue: Positive


class Train(Section):
    device: Literal["auto", "cpu", "cuda"]
    batch_size: Count
    max_epochs: Count
    patience: Count


class Esm(Section):
    model: Annotated[str, Field(min_length=1)]
    shards: Annotated[int, Field(ge=1, le=10_000)]


class Mlp(Section):
    learning_rate: Positive
    hidden: Count
    keep_probability: Probability


class Network(Mlp):
    filters: Count


class Cnn(Section):
    flat: Network
    weighted: Network
    bayesian: Network


class Grid(Section):
    enabled: bool
    learning_rate: Several[Positive]
    filters: Several[Count]
    hidden: Several[Count]
    keep_probability: Several[Probability]


class Evaluate(Section):
    bootstrap_samples: Annotated[int, Field(ge=20, le=10_000)]


class Report(Section):
    term: str | None
    dpi: Annotated[int, Field(ge=30, le=1200)]


class Config(Section):
    task: Literal["protein"]
    seed: Seed | Several[Seed]
    preset: str | None
    reproduce: str | None
    models: Several[Annotated[str, AfterValidator(lambda v: _one_of(v, METHODS))]]
    external: dict[str, Source]
    data: Data
    download: Download
    labels: Labels
    split: Split
    search: Search
    esm: Esm
    train: Train
    cnn: Cnn
    mlp: Mlp
    grid: Grid
    evaluate: Evaluate
    report: Report

    @field_validator("external")
    @classmethod
    def _own_names(cls, external: dict[str, str]) -> dict[str, str]:
        for name in external:
            if name.lower() in METHODS or not re.fullmatch(r"[A-Za-z][\w-]*", name):
                raise ValueError(f"{name!r} must be letters, digits, _ and -, and no model's name")
        return external

    @model_validator(mode="after")
    def _split_has_what_it_needs(self) -> Self:
        if (self.split.method == "temporal") != (self.data.later_annotations is not None):
            raise ValueError(
                "set both `split.method: temporal` and data.later_annotations, or neither"
            )
        if self.split.method == "homology" and self.search.max_evalue < 0.001:
            raise ValueError("a homology split needs a search.max_evalue of 0.001 or more")
        return self
