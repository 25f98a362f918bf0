"""What every method is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ontotail.scores import PendingScores, Scores


@dataclass(frozen=True)
class Job:
    model: str
    seed: int
    settings: Mapping[str, Any]
    code: str = ""  # a fingerprint of the method's source
    members: Sequence[Mapping[str, Scores]] = ()  # of the methods that it combines, by split
    checkpoint: Path | None = None  # where a network keeps its state between epochs
    weights: Path | None = None  # where it leaves the weights that it kept
    earlier: Mapping[str, Any] | None = None  # in a refit, the first fit's details, which stand


@dataclass(frozen=True)
class Fitted:
    scores: Mapping[str, Scores | PendingScores]  # by held-out split
    details: dict[str, Any] = field(default_factory=dict)  # for the training record
