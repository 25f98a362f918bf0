"""What every method is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Job:
    model: str
    seed: int
    settings: Mapping[str, Any]
    code: str = ""  # a fingerprint of the method's source
    checkpoint: Path | None = None  # where a network keeps its state between epochs
    weights: Path | None = None  # where it leaves the weights that it kept


@dataclass(frozen=True)
class Fitted:
    scores: dict[str, np.ndarray]  # by held-out split
    details: dict[str, Any] = field(default_factory=dict)  # for training.json
