"""The schema of config.yaml. The defaults are in that file alone."""

import re
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ontotail.launch.choices import FORMATS
from ontotail.launch.disease_schema import Cohort, Logistic, PatientNets
from ontotail.launch.fields import (
    AnyCase,
    Code,
    Count,
    Label,
    Mnemonic,
    Name,
    Path,
    Positive,
    Probability,
    Section,
    Seed,
    Several,
    Source,
    distinct,
    iso_date,
    listed,
    lower,
    one_of,
)
from ontotail.launch.network_schema import Cnn, Esm, Grid, Mlp, Train
from ontotail.launch.tasks import TASKS
from ontotail.methods.registry import BY_TASK, with_members

EVIDENCE_CODES = (
    *("EXP", "IDA", "IPI", "IMP", "IGI", "IEP"),  # experimental
    *("HTP", "HDA", "HMP", "HGI", "HEP"),  # high throughput
    *("IBA", "IBD", "IKR", "IRD"),  # phylogenetic
    *("ISS", "ISO", "ISA", "ISM", "IGC", "RCA"),  # computational
    *("TAS", "NAS", "IC", "ND", "IEA"),
)


class Reference(Section):
    """Two files, or the three names of an organism whose files are to be downloaded."""

    sequences: Source | None = None
    annotations: Source | None = None
    taxon: Count | None = None
    mnemonic: Mnemonic | None = None
    gaf_name: Name | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.sequences and self.annotations) and not (
            self.taxon and self.mnemonic and self.gaf_name
        ):
            raise ValueError("give sequences and annotations, or taxon, mnemonic and gaf_name")
        return self


class Inferred(Section):
    sequences: Source
    annotations: Source | None = None  # a Swiss-Prot flat file holds both


class Data(Section):
    columns: dict[AnyCase[str], str | Count] | None
    min_match: Annotated[float, Field(ge=0, le=1)]
    taxonomy: Source | None
    taxon_constraints: Source | None
    inferred: Inferred | None
    sequences: Source | None
    annotations: Source | None
    ontology: Source | None
    later_annotations: Source | None
    embeddings: Source | None
    references: Annotated[list[Reference], BeforeValidator(lambda v: listed(v or []))]
    features: Source | None
    train: Source | None
    valid: Source | None
    test: Source | None
    events: Path | None
    index_dates: Path | None
    hierarchies: Annotated[
        list[Path], BeforeValidator(lambda v: [v] if isinstance(v, str) else v or [])
    ]
    simulated_patients: Count | None


class Servers(Section):
    uniprot_archive: Source
    uniprot_rest: Source
    go_archive: Source
    go_current: Source
    go_ontology: Source


class Download(Section):
    all_species: bool
    taxon: Count
    mnemonic: Mnemonic
    gaf_name: Name
    uniprot_release: Annotated[str, Field(pattern=r"^(current|\d{4}_\d\d)$")]
    go_release: str
    store: str
    attempts: Count
    servers: Servers

    @field_validator("uniprot_release", mode="before")
    @classmethod
    def _year_and_number(cls, value: Any) -> Any:
        """YAML reads 2019_01 as a number."""
        return re.sub(r"^(\d{4})[-_]?(\d\d)$", r"\1_\2", lower(str(value)))

    @field_validator("go_release", mode="before")
    @classmethod
    def _day(cls, value: Any) -> str:
        return "current" if lower(value) == "current" else iso_date(value)


class Labels(Section):
    evidence: Several[Annotated[str, AfterValidator(lambda v: one_of(v.upper(), EVIDENCE_CODES))]]
    relations: Several[str]
    min_positives: Annotated[int, Field(ge=0)]
    roots: bool

    @field_validator("relations")
    @classmethod
    def _upwards(cls, relations: list[str]) -> list[str]:
        if "has_part" in relations:
            raise ValueError("has_part points from a whole to its part, so it cannot propagate")
        return relations


class Split(Section):
    method: AnyCase[Literal["random", "homology", "temporal", "species", "file"]]
    test_taxa: Annotated[list[Count], BeforeValidator(listed), AfterValidator(distinct)]
    valid_taxa: Annotated[list[Count], BeforeValidator(listed), AfterValidator(distinct)]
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
    tool: AnyCase[Literal["blast", "diamond"]]
    from_path: bool
    shards: Annotated[int, Field(ge=1, le=10_000)]
    max_evalue: Positive
    cap: Count | None
    max_hits: Count
    neighbour_evalue: Positive


class Evaluate(Section):
    bootstrap_samples: Annotated[int, Field(ge=20, le=10_000)]
    refit: bool


class TwoStage(Section):
    output: AnyCase[Literal["marginals", "map"]]
    models: Annotated[list[str], BeforeValidator(listed), AfterValidator(distinct)] | None
    threshold: Probability | None
    time_limit: Positive
    shards: Annotated[int, Field(ge=1, le=10_000)]


class Report(Section):
    names: dict[str, str]
    focus: str | None
    min_count: Annotated[int, Field(ge=0)]
    term: Code | None
    dpi: Annotated[int, Field(ge=30, le=1200)]


class Model(Section):
    method: AnyCase[str] | None
    refit: bool | AnyCase[Literal["donors"]]


class Predict(Section):
    proteomes: dict[Label, Source]
    model: Annotated[str, Field(min_length=1)] | None
    embeddings: Source | None
    shards: Annotated[int, Field(ge=1, le=10_000)]
    formats: Several[Annotated[str, AfterValidator(lambda v: one_of(v.lower(), FORMATS))]]
    min_score: Annotated[float, Field(ge=0.01, le=1)] | None
    precision: Probability | None
    all: bool
    taxa: dict[Label, Count]

    @field_validator("proteomes", mode="before")
    @classmethod
    def _named(cls, value: Any) -> Any:
        """A file that is given no name takes its own."""
        if not isinstance(value, str | list):
            return value
        files = [value] if isinstance(value, str) else distinct([str(file) for file in value])
        stems = (re.sub(r"(\.\w+)?(\.(gz|bz2|xz|zst))?$", "", PurePath(f).name) for f in files)
        named = dict(zip((re.sub(r"[^\w-]", "_", stem) for stem in stems), files, strict=True))
        if len(named) < len(files):
            raise ValueError("two files have the same name; give them as {name: file}")
        return named

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.min_score and self.precision:
            raise ValueError("set min_score or precision, not both")
        if self.model and not self.proteomes:
            raise ValueError("model is set, but there are no proteomes to annotate")
        if unknown := self.taxa.keys() - self.proteomes.keys():
            raise ValueError(f"taxa names {min(unknown)}, which is not among the proteomes")
        return self


class Config(Section):
    task: AnyCase[Literal["protein", "disease", "table"]]
    seed: Seed | Annotated[Several[Seed], Field(max_length=1000)]
    preset: str | None
    reproduce: str | None
    models: Several[AnyCase[str]]
    external: dict[str, Source]
    methods: dict[str, dict[str, Any]]
    data: Data
    download: Download
    labels: Labels
    split: Split
    search: Search
    esm: Esm
    train: Train
    cnn: Cnn
    mlp: Mlp
    cohort: Cohort
    patient_net: PatientNets
    logistic: Logistic
    grid: Grid
    evaluate: Evaluate
    two_stage: TwoStage
    report: Report
    model: Model
    predict: Predict

    @field_validator("models")
    @classmethod
    def _of_the_task(cls, models: list[str], info: ValidationInfo) -> list[str]:
        return [one_of(name, BY_TASK[info.data.get("task", "protein")]) for name in models]

    @field_validator("mlp")
    @classmethod
    def _of_networks(cls, mlp: Mlp, info: ValidationInfo) -> Mlp:
        methods = BY_TASK[info.data.get("task", "protein")]
        for name in mlp.each:
            one_of(name, [name for name in methods if methods[name].network == "mlp"])
        return mlp

    @model_validator(mode="after")
    def _task_has_what_it_needs(self) -> Self:
        """An input or a setting that the task would ignore is refused."""
        task = TASKS[self.task]
        given = {name for name, value in self.data if value} - {"columns", "min_match"}
        for key in sorted(given - {*task.data}):
            tasks = (f"`task: {name}`" for name in TASKS if key in TASKS[name].data)
            raise ValueError(f"data.{key} needs {' or '.join(tasks)}")
        choices = [{*keys} for keys in task.needs]
        if choices and given & set.union(*choices) not in choices:
            named = "; or else ".join(f"data.{', '.join(keys)}" for keys in task.needs)
            raise ValueError(f"the {self.task} task needs either {named}")
        if "index_dates" in task.data and not (self.cohort.index_date or self.data.index_dates):
            raise ValueError(f"the {self.task} task needs cohort.index_date or data.index_dates")

        able = {
            name: {*one.settings, *(f"split.method: {method}" for method in one.splits)}
            for name, one in TASKS.items()
        }
        for setting in sorted(self.used() - able[self.task]):
            tasks = (name for name in able if setting in able[name])
            raise ValueError(f"`{setting}` is for the {' or '.join(tasks)} task only")
        return self

    def used(self) -> set[str]:
        """The settings in use, among those that some task cannot honour."""
        settings = {
            f"split.method: {self.split.method}": True,
            "external": self.external,
            "model.refit: true": self.model.refit is True,
            "predict.proteomes": self.predict.proteomes,
            "download.all_species": self.download.all_species,
            "evaluate.refit": self.evaluate.refit,
            "labels.roots: false": not self.labels.roots,
            "labels.min_positives: 0": not self.labels.min_positives,
            "cohort.labels": self.cohort.labels,
        }
        return {name for name, value in settings.items() if value}

    @model_validator(mode="after")
    def _names_are_of_models(self) -> Self:
        evaluated = {*self.models, *self.external}
        fitted = with_members(self.models, BY_TASK[self.task])
        for setting, names, allowed in (
            ("two_stage.models", self.two_stage.models or (), evaluated),
            ("report.focus", [self.report.focus], {*evaluated, None}),
            ("report.names", self.report.names, {*evaluated, *fitted}),
            ("model.method", [self.model.method], {*self.models, None}),
            ("methods", self.methods, {*fitted}),
        ):
            for name in names:
                if name not in allowed:
                    raise ValueError(f"{setting} names {name}, which is not in models")
        if len({*self.report.names.values()}) < len(self.report.names):
            raise ValueError("report.names gives two models the same name")
        return self

    @field_validator("external")
    @classmethod
    def _own_names(cls, external: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        taken = BY_TASK[info.data.get("task", "protein")]
        for name in external:
            if name.lower() in taken or not re.fullmatch(r"[A-Za-z][\w-]*", name):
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
        if (self.split.test_taxa or self.split.valid_taxa) and self.split.method != "species":
            raise ValueError("split.test_taxa and valid_taxa need `split.method: species`")
        return self
