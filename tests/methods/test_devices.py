"""The choice of device, with a mock in place of the GPU."""

import os
from unittest import mock

import pytest
import torch

from ontotail.errors import OntotailError
from ontotail.methods.neural.devices import choose_device, make_repeatable

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def gpu(monkeypatch):
    """Stands for the first tensor that is made on a GPU that torch sees."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones := mock.Mock())
    return ones


def test_a_working_gpu_is_used_unless_the_cpu_is_asked_for(gpu):
    chosen = [choose_device(wanted).type for wanted in ("auto", "cuda", "cpu")]
    assert chosen == ["cuda", "cuda", "cpu"]


def test_auto_leaves_a_gpu_that_cannot_run_this_torch_and_says_so(gpu, caplog):
    gpu.side_effect = RuntimeError(f"{NO_KERNEL}\nFor debugging consider ...")
    assert choose_device("auto").type == "cpu"
    assert caplog.messages == [
        f"Using the CPU, because the GPU cannot run torch {torch.__version__} ({NO_KERNEL})"
    ]
    with pytest.raises(OntotailError, match=f"is cuda, but the GPU cannot run .*{NO_KERNEL}"):
        choose_device("cuda")


@pytest.mark.parametrize(("device", "expected"), [("cpu", False), ("cuda", True)])
def test_only_a_gpu_is_switched_to_deterministic_algorithms(monkeypatch, device, expected):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(torch, "use_deterministic_algorithms", switch := mock.Mock())
    make_repeatable(torch.device(device))
    assert (switch.called, "CUBLAS_WORKSPACE_CONFIG" in os.environ) == (expected, expected)
