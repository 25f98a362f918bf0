"""The sections of config.yaml that only the disease task reads."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from ontotail.errors import OntotailError
from ontotail.launch.fields import AnyCase, Count, Day, Positive, Probability, Section, listed

Months = Annotated[int, Field(ge=1, le=1200)]
Layers = Annotated[int, Field(ge=0, le=20)]
Activation = AnyCase[Literal["identity", "relu"]]


def _date_format(layout: str) -> str:
    from ontotail.formats.dates import check_format  # pandas loads only if a format is set

    try:
        return check_format(layout)
    except OntotailError as error:
        raise ValueError(str(error)) from None


class Cohort(Section):
    labels: Annotated[str, BeforeValidator(str), Field(pattern=r"[^\W_]")] | None
    index_date: Day | None
    date_format: Annotated[str, AfterValidator(_date_format)] | None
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
