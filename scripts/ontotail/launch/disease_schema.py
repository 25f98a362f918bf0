"""The sections of config.yaml that only the disease task reads."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from ontotail.launch.fields import AnyCase, Count, Day, Positive, Probability, Section, listed

Months = Annotated[int, Field(ge=1, le=1200)]
Layers = Annotated[int, Field(ge=0, le=20)]
Activation = AnyCase[Literal["identity", "relu"]]


class Cohort(Section):
    labels: str | None
    index_date: Day | None
    date_format: Annotated[str, Field(pattern=r"^([^%]|%[dmyYbBHMS])+$")] | None
    history_months: Annotated[
        list[Months], BeforeValidator(listed), Field(min_length=1, max_length=100)
    ]
    label_months: Months
    enrolment: AnyCase[Literal["history", "covered", "any"]]
    covered_months: Annotated[int, Field(ge=0, le=1200)]
    training_share: Probability
    target_depth: AnyCase[Literal["leaf", "subcategory", "category", "section", "chapter"]]
    shards: Annotated[int, Field(ge=1, le=900)]


class PatientNet(Section):
    learning_rate: Positive
    embedding: Count
    layers: Layers
    hidden: Count
    activation: Activation
    shared_weights: bool


class PatientNets(Section):
    flat: PatientNet
    weighted: PatientNet
    bayesian: PatientNet


class Logistic(Section):
    max_positives: Annotated[int, Field(ge=3)]
