"""Embeddings kept on disk by sequence, so that none is computed twice."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ontotail.formats.files import write_npz

_SAVE_EVERY = 200  # proteins
_log = logging.getLogger(__name__)


def cached_embeddings(
    sequences: Sequence[str], folder: Path, embed: Callable[[str], np.ndarray]
) -> np.ndarray:
    """One row a sequence. Those not in `folder` are embedded, and added to it as they go."""
    keys = [hashlib.sha256(sequence.encode()).hexdigest() for sequence in sequences]
    missing = dict(zip(keys, sequences, strict=True))
    vectors: dict[str, np.ndarray] = {}
    for path in sorted(folder.glob("[0-9a-f]*.npz")):
        with np.load(path) as stored:
            if not missing.keys().isdisjoint(stored["keys"]):
                pairs = zip(stored["keys"], stored["vectors"], strict=True)
                vectors |= {key: vector for key, vector in pairs if missing.pop(key, None)}
    # By length, so that the kernels made for one length serve the next protein too.
    pending = sorted(missing, key=lambda key: len(missing[key]))
    for start in range(0, len(pending), _SAVE_EVERY):
        new = {key: embed(missing[key]) for key in pending[start : start + _SAVE_EVERY]}
        name = hashlib.sha256("".join(new).encode()).hexdigest()
        write_npz(folder / f"{name}.npz", keys=list(new), vectors=list(new.values()))
        vectors |= new
        _log.info("embedded %d of %d new sequences", start + len(new), len(pending))
    return np.array([vectors[key] for key in keys])
