"""Choosing between the CPU and a GPU, and making a GPU's results repeatable."""

import logging
import os

import torch

from ontotail.errors import OntotailError

_log = logging.getLogger(__name__)


def choose_device(wanted: str) -> torch.device:
    """The device for a `train.device` of cpu, cuda or auto."""
    if wanted == "cpu" or (wanted == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise OntotailError("train.device is cuda, but torch sees no GPU")
    try:
        # torch also lists a GPU for which it has no kernels, such as a V100 under CUDA 13.
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        problem = f"the GPU cannot run torch {torch.__version__} ({cause})"
        if wanted == "cuda":
            raise OntotailError(f"train.device is cuda, but {problem}") from error
        _log.warning("Using the CPU, because %s", problem)
        return torch.device("cpu")
    return torch.device("cuda")


def make_repeatable(device: torch.device) -> None:
    """Have a GPU add up in a fixed order, as the CPU does. Call it before the first matrix product.

    The gradient of C-HMCNN's maximum has no such form, so torch only warns about that one.
    """
    if device.type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)


def describe_device(device: torch.device) -> dict[str, str | int]:
    """The properties of the hardware that change how sums are rounded."""
    if device.type == "cuda":
        return {"device": torch.cuda.get_device_name(device), "threads": torch.get_num_threads()}
    instructions = torch.backends.cpu.get_cpu_capability()
    return {"device": "cpu", "instructions": instructions, "threads": torch.get_num_threads()}
