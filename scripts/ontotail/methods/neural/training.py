"""The one training loop: Adam, early stopping on the validation loss, and checkpoints."""

import copy
import hashlib
import io
import json
import logging
import math
import pickle
import time
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ontotail.dataset import Dataset
from ontotail.errors import Diverged
from ontotail.formats.files import replacing
from ontotail.methods.neural.devices import choose_device, describe_device, make_repeatable
from ontotail.methods.neural.network import Examples, Network
from ontotail.methods.predictor import Job

_SAVING_SHARE = 0.02  # of the time, at most, goes into checkpoints

_log = logging.getLogger(__name__)


def train(network: Network, examples: Examples, dataset: Dataset, job: Job) -> dict[str, Any]:
    """Train until the validation loss stops falling, and keep the best epoch's weights.

    Returns the learning curve. A refit has no validation set, and trains for as many epochs as
    were kept before. A trial of successive halving ends at the epoch `pause_at`, and leaves a
    checkpoint with the suffix .paused for the next round.
    """
    settings, size = job.settings, job.settings["batch_size"]
    device = choose_device(settings["device"])
    make_repeatable(device)
    network.to(device)
    optimizer = adam(network, settings)
    hardware = describe_device(device)
    key = _checkpoint_key(job, dataset, examples, hardware)
    history: list[dict[str, float]] = []
    best: dict[str, torch.Tensor] = {}
    epochs = job.earlier.state["best_epoch"] if job.earlier else settings["max_epochs"]
    epochs = settings.get("pause_at", epochs)
    if (saved := _load_checkpoint(job.checkpoint, key)) and len(saved["history"]) <= epochs:
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        history, best = saved["history"], saved["best"]
        _log.info("%s: resuming after epoch %d", job.model, len(history))

    def save(path: Path) -> None:
        state = {"network": network.state_dict(), "optimizer": optimizer.state_dict()}
        _save_checkpoint(path, state | {"key": key, "history": history, "best": best})

    save_after = 0.0
    while len(history) < min(epochs, _best_epoch(history) + settings["patience"]):
        epoch, started = len(history) + 1, time.perf_counter()
        # Each epoch is seeded by its number, so a resumed run equals an unbroken one.
        rng = np.random.default_rng([job.seed, epoch])
        torch.manual_seed(int(rng.integers(2**63)))
        shuffled = examples.shuffled(dataset.training_rows, rng)
        losses = {
            "train_loss": one_pass(network, examples, shuffled, size, optimizer),
            "valid_loss": one_pass(network, examples, dataset.rows("valid"), size),
        }
        if not math.isfinite(sum(losses.values())):
            raise Diverged(
                f"{job.model}: the loss stopped being finite in epoch {epoch}; "
                f"lower its learning_rate (now {settings['learning_rate']})"
            )
        history.append({"epoch": epoch, **losses, "seconds": time.perf_counter() - started})
        if _best_epoch(history) == epoch:
            best = copy.deepcopy(network.state_dict())
        if job.checkpoint and (saving := time.perf_counter()) >= save_after:
            save(job.checkpoint)
            save_after = saving + (time.perf_counter() - saving) / _SAVING_SHARE
        _log.info(
            "%s, seed %d, epoch %d: training loss %.2f, validation loss %.2f, %.1f s (best: %d)",
            *(job.model, job.seed, *history[-1].values(), _best_epoch(history)),
        )

    if job.checkpoint and "pause_at" in settings:
        save(job.checkpoint.with_suffix(".paused"))
    network.load_state_dict(best)
    return {
        "best_epoch": _best_epoch(history),
        "valid_loss": min(epoch["valid_loss"] for epoch in history),
        "history": history,
        "hardware": hardware,
    }


def adam(network: Network, settings: Mapping[str, Any]) -> torch.optim.Adam:
    """Any weight decay spares the biases, which hold the labels' priors."""
    groups = [
        {
            "params": [p for p in network.parameters() if (p.ndim > 1) == decays],
            "weight_decay": decay,
        }
        for decays, decay in ((True, settings.get("weight_decay", 0)), (False, 0))
    ]
    epsilon = settings.get("adam_epsilon", 1e-8)
    return torch.optim.Adam(groups, settings["learning_rate"], eps=epsilon, fused=True)


def _best_epoch(history: list[dict[str, float]]) -> int:
    """That of the lowest validation loss. Ties go to the last, as in a refit, which has no loss."""
    return int(min(history[::-1], key=lambda epoch: epoch["valid_loss"])["epoch"]) if history else 0


def one_pass(
    network: Network,
    examples: Examples,
    rows: np.ndarray,
    size: int,
    optimizer: torch.optim.Optimizer | None = None,
) -> float:
    """The mean loss over `rows`. With an optimizer, it trains."""
    network.train(optimizer is not None)
    total = torch.zeros((), dtype=torch.float64, device=network.device)
    with torch.set_grad_enabled(network.training):
        for batch in examples.batches(rows, size, network.device):
            loss = network.loss(batch)
            total += loss.detach() * len(batch.truth)
            if optimizer:
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
    return total.item() / max(len(rows), 1)


def _checkpoint_key(job: Job, dataset: Dataset, examples: Examples, hardware: object) -> str:
    """Changes with anything that would change the result, so a stale checkpoint is not resumed."""
    settings = {name: value for name, value in job.settings.items() if name != "pause_at"}
    described = [job.model, job.seed, settings, job.code, hardware, torch.__version__]
    digest = hashlib.sha256(json.dumps(described, sort_keys=True).encode())
    arrays = [dataset.training_rows, dataset.rows("valid"), *dataset.dag.parents.nonzero()]
    for content in chain((array.tobytes() for array in arrays), examples.content()):
        digest.update(len(content).to_bytes(8) + content)
    return digest.hexdigest()


def _save_checkpoint(path: Path, state: dict[str, Any]) -> None:
    buffer = io.BytesIO()  # torch reports a full disk as an internal error, Python plainly
    torch.save(state, buffer)
    with replacing(path) as scratch:
        scratch.write_bytes(buffer.getbuffer())


def _load_checkpoint(path: Path | None, key: str) -> dict[str, Any] | None:
    if path is None or not path.exists():
        return None
    try:
        saved: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
    except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
        _log.warning("%s is damaged; training from the start", path)
        return None
    return saved if saved["key"] == key else None
