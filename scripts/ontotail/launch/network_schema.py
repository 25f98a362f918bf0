"""The sections of config.yaml that set the networks and their training."""

from typing import Annotated, Literal

from pydantic import Field

from ontotail.launch.disease_schema import Activation, Layers
from ontotail.launch.fields import AnyCase, Count, Positive, Probability, Section, Several

HiddenLayers = Annotated[int, Field(ge=1, le=20)]
Decay = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Train(Section):
    device: AnyCase[Literal["auto", "cpu", "cuda"]]
    batch_size: Count
    max_epochs: Count
    patience: Count


class Esm(Section):
    residues: Annotated[int, Field(ge=16)] | None
    model: Annotated[str, Field(min_length=1)]
    shards: Annotated[int, Field(ge=1, le=10_000)]


class Dense(Section):
    learning_rate: Positive
    hidden: Count
    keep_probability: Probability


class OwnSettings(Section):
    learning_rate: Positive | None = None
    hidden: Count | None = None
    keep_probability: Probability | None = None
    hidden_layers: HiddenLayers | None = None
    input_keep_probability: Probability | None = None
    weight_decay: Decay | None = None
    batch_size: Count | None = None


class Mlp(Dense):
    hidden_layers: HiddenLayers
    input_keep_probability: Probability | None
    weight_decay: Decay
    each: dict[str, OwnSettings]


class Network(Dense):
    filters: Count


class Cnn(Section):
    label_bias: bool
    neighbour_weight: Annotated[float, Field(ge=0, le=100)]
    adam_epsilon: Positive
    flat: Network
    weighted: Network
    bayesian: Network


class Grid(Section):
    enabled: bool
    method: AnyCase[Literal["halving", "full"]]
    learning_rate: Several[Positive]
    filters: Several[Count]
    hidden: Several[Count]
    keep_probability: Several[Probability]
    embedding: Several[Count]
    layers: Several[Layers]
    activation: Several[Activation]
    shared_weights: Several[bool]
