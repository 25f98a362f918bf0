import logging
from dataclasses import replace

import numpy as np
import pytest
import torch

from ontotail.errors import Diverged, OntotailError
from ontotail.methods.neural import training
from ontotail.methods.neural.heads import HEADS
from ontotail.methods.predictor import Job
from ontotail.metrics.ranking import micro
from support.fitting import fitted, scores_of

SETTINGS = {
    "neighbour_evalue": 10,
    "device": "cpu",
    "batch_size": 16,
    "max_epochs": 6,
    "patience": 3,
    "learning_rate": 0.01,
    "filters": 8,
    "hidden": 16,
    "keep_probability": 0.7,
    "label_bias": True,
    "neighbour_weight": 2.5,
    "adam_epsilon": 1e-8,
}


def job(model="bayesian", checkpoint=None, **settings):
    return Job(model, 0, SETTINGS | settings, checkpoint=checkpoint)


@pytest.mark.parametrize("model", HEADS)
def test_the_cnn_learns_families_from_sequence_alone(dataset, model):
    alone = job(model, neighbour_evalue=-1, filters=64, hidden=32, max_epochs=60, patience=20)
    scores = scores_of(dataset, alone)
    leaves = np.flatnonzero(dataset.dag.parents.sum(axis=0) == 0)
    truth = dataset.truth[dataset.rows("test")][:, leaves]
    auroc, _ = micro(scores[:, leaves], truth, np.ones((len(scores), 1), np.int32))
    assert auroc > 0.75


def test_early_stopping_keeps_the_best_epoch(dataset):
    long = job(max_epochs=500, learning_rate=0.05)
    stopped = fitted(dataset, long)
    best = stopped[0].state["best_epoch"]
    assert len(stopped[0].state["history"]) == best + SETTINGS["patience"]
    cut = fitted(dataset, job(max_epochs=best, learning_rate=0.05))
    np.testing.assert_array_equal(stopped[1]["test"].scores, cut[1]["test"].scores)
    assert stopped[0].arrays["head.embedding"].shape == (len(dataset.labels), 16)


def test_the_open_choices_reach_the_network(dataset):
    def head(**settings):
        arrays = fitted(dataset, job(max_epochs=1, **settings))[0].arrays
        return [arrays[f"head.{name}"] for name in ("bias", "shared_hint_weight", "embedding")]

    bias, weight, embedding = head()
    assert bias.any()
    assert weight == pytest.approx(2.5, abs=0.5)
    assert not head(label_bias=False)[0].any()
    assert head(neighbour_weight=0)[1] == pytest.approx(0, abs=0.5)
    assert abs(head(adam_epsilon=1000)[2]).max() < abs(embedding).max() / 100


def test_a_paused_trial_goes_on_to_the_result_of_an_unbroken_one(dataset, tmp_path, caplog):
    paused = fitted(dataset, job(checkpoint=tmp_path / "1.checkpoint", pause_at=2))[0]
    assert len(paused.state["history"]) == 2
    caplog.set_level(logging.INFO, "ontotail")
    resumed = scores_of(dataset, job(checkpoint=tmp_path / "1.paused"))
    assert "resuming after epoch 2" in caplog.text
    np.testing.assert_array_equal(resumed, scores_of(dataset, job()))


@pytest.fixture
def checkpoint(dataset, tmp_path, monkeypatch):
    """Left by a training that was interrupted after its third epoch."""
    save = training._save_checkpoint

    def save_and_stop(path, state):
        save(path, state)
        if len(state["history"]) == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "_save_checkpoint", save_and_stop)
        patch.setattr(training, "_SAVING_SHARE", np.inf)
        fitted(dataset, job(checkpoint=tmp_path / "checkpoint"))
    return tmp_path / "checkpoint"


@pytest.mark.parametrize("change", [None, "setting", "code", "labels", "damage"])
def test_only_a_fitting_checkpoint_is_resumed(dataset, checkpoint, change, caplog):
    again = job(learning_rate=0.02) if change == "setting" else job()
    if change == "code":
        again = replace(again, code="edited")
    if change == "labels":
        kept = dataset.annotations["id"].astype(str) > "P00010"
        dataset = replace(dataset, annotations=dataset.annotations[kept])
    if change == "damage":
        checkpoint.write_bytes(checkpoint.read_bytes()[:999])
    caplog.set_level(logging.INFO, "ontotail")
    resumed = fitted(dataset, replace(again, checkpoint=checkpoint))
    assert ("resuming after epoch 3" in caplog.text) == (change is None)
    np.testing.assert_array_equal(resumed[1]["test"].scores, scores_of(dataset, again))


@pytest.mark.parametrize("model", HEADS)
def test_a_loss_that_is_not_finite_stops_training(dataset, model):
    with pytest.raises(Diverged, match=f"{model}: the loss stopped being finite in epoch 1"):
        fitted(dataset, job(model, learning_rate=1e30))


@pytest.mark.skipif(torch.cuda.is_available(), reason="has a GPU")
def test_asking_for_a_gpu_that_is_not_there(dataset):
    with pytest.raises(OntotailError, match="sees no GPU"):
        fitted(dataset, job(device="cuda"))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("model", HEADS)
def test_the_gpu_agrees_with_the_cpu(dataset, model):
    cpu, gpu = (
        fitted(dataset, job(model, device=device, keep_probability=1.0, max_epochs=1))
        for device in ("cpu", "cuda")
    )
    np.testing.assert_allclose(gpu[1]["test"].scores, cpu[1]["test"].scores, atol=0.01)
